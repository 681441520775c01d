"""Table 1 of the TPAMI supplement, and two scores that the paper does not have."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table

fit_time = Results.fit_time

_OURS = (
    'Our defaults are the search: they fit the link likelihood alone. "One metric" and the columns '
    "that name a solver fit the paper's margin objective. The latter start from the search's "
    "reasons where they say so. Their alpha, and the cut below which a light feature does not "
    "count, give the fewest features that are no worse on held-out training items."
)


def ber(results: Results) -> Table:
    caption = (
        "Balanced error rate of the features found for each reason (TPAMI supplement, Table 1). "
        f"Each method is given {results.cases['pairs_per_reason']:,} labelled pairs a reason and, "
        f"unless its name says not, the number of reasons K. {_OURS} SCA is a reconstruction."
    )
    return results.compare("ber", results.plain_methods(), caption)


def link_auc(results: Results) -> Table:
    caption = f"AUC of the links among {results.cases['test_pairs']:,} unseen pairs. {_OURS}"
    return results.compare("link_auc", results.plain_methods(), caption, best="max")


def reason_share(results: Results) -> Table:
    caption = (
        f"Share of the unseen links with exactly one reason that are given that reason. {_OURS}"
    )
    return results.compare("reason_share", results.plain_methods(), caption, best="max")
