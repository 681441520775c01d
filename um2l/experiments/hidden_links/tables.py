"""Recall among each item's suggestions, and AUC under the published protocol."""

import numpy as np

from um2l.experiments.links.layout import by_split, summary, titled, with_published
from um2l.experiments.results import Results
from um2l.experiments.table import Table


def recall(results: Results) -> Table:
    caption = (
        f"With {results.cases['test_share']:.0%} of the links hidden, the share of an item's "
        f"hidden links that are among its {results.cases['n_suggestions']} suggestions, averaged "
        "over the items that have one. Higher is better."
    )
    return by_split(results, "recall", caption, "max")


def against_rivals(results: Results) -> Table:
    means = summary(results, "recall", "mean")
    if "um2l" not in means or means.shape[1] < 2:
        raise ValueError("The table against_rivals needs the recall of um2l and of a rival.")
    cells = titled(results, means.drop(columns="um2l").rdiv(means["um2l"], axis=0))
    cells.loc["Geometric mean"] = np.exp(np.log(cells).mean())
    caption = (
        "Our mean recall among the suggestions, divided by each rival's. Higher is better, and "
        "above 1 we lead."
    )
    return Table(caption, cells, cells * np.nan, digits=2)


def published_protocol(results: Results) -> Table:
    caption = (
        "AUC on the test links and as many non-links. No method here uses the validation links. "
        "Higher is better. The published figures (Kipf and Welling, 2016; Li et al., KDD 2023) "
        "come from other random splits, and were read from others' copies of their tables."
    )
    return with_published(results, "auc", by_split(results, "auc", caption, "max", digits=4))


def fit_time(results: Results) -> Table:
    caption = "Processor seconds for one fit, without the suggestions. Lower is better."
    return by_split(results, "fit_seconds", caption, None, digits=1)
