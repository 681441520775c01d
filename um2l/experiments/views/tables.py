"""Table 3 of the TPAMI supplement."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table

fit_time = Results.fit_time

_NOTE = (
    "The paper does not define PSNMI; ours pairs the views with colour and shape, and takes the "
    "NMI of 2-means in each. N/A: on some seed there were not two distinct views. RGS has one "
    "metric at its optimum. SCA is a reconstruction. ADS, OVS and RGS fit the paper's margin "
    "objective, the first two from the reasons that the link likelihood finds. Our defaults fit "
    "that likelihood alone, and like the others are asked for two views."
)


def psnmi(results: Results) -> Table:
    caption = f"PSNMI, mean of the two views (TPAMI supplement, Table 3). {_NOTE}"
    return results.compare("psnmi", results.plain_methods(), caption, best="max")


def weaker_view(results: Results) -> Table:
    caption = f"PSNMI of the weaker view (TPAMI supplement, Table 3). {_NOTE}"
    return results.compare("psnmi_weaker", results.plain_methods(), caption, best="max")


def view_count(results: Results) -> Table:
    caption = (
        "Number of distinct views found, out of two. A metric whose mean squared distance is under "
        "a hundredth of the margin has vanished."
    )
    return results.compare("view_count", results.plain_methods(), caption, best=None, digits=1)
