"""Ranking, calibration and answers on unseen items; and the scores on a published split."""

import numpy as np
import pandas as pd

from um2l.experiments.links.layout import by_split, splits, summary, titled
from um2l.experiments.links.pooling import totals
from um2l.experiments.links.score import LIKELIEST
from um2l.experiments.results import Results
from um2l.experiments.table import Table

_LISTED = {"listed_auc": "AUC", "listed_average_precision": "Average precision"}


def average_precision(results: Results) -> Table:
    caption = f"Average precision, {_protocol(results)} Higher is better."
    return by_split(results, "average_precision", caption, "max")


def auc(results: Results) -> Table:
    return by_split(results, "auc", f"AUC, {_protocol(results)} Higher is better.", "max")


def fit_time(results: Results) -> Table:
    caption = (
        "Processor seconds for one fit, with the pair features and the tuning. Lower is better. "
        "Our first seed also pays for loading, or once for building, the compiled code."
    )
    return by_split(results, "fit_seconds", caption, None, digits=1)


def against_best(results: Results) -> Table:
    means = summary(results, "average_precision", "mean")
    ours = [name for name in means if results.methods[name].get("group") == "ours"]
    rivals = means.drop(columns=ours)
    if rivals.empty:
        raise ValueError(
            "The table against_best needs a rival, and a data set with no fixed split."
        )
    ratios = means[ours].div(rivals.max(axis=1), axis=0)
    best = rivals.idxmax(axis=1).map(results.label)
    rows = [(results.title(name), best[name]) for name in ratios.index] + [("Geometric mean", "")]
    cells = pd.DataFrame(
        np.vstack([ratios, np.exp(np.log(ratios.to_numpy()).mean(axis=0))]),
        pd.MultiIndex.from_tuples(rows, names=["Data set", "Best rival"]),
        list(map(results.label, ours)),
    )
    caption = (
        "Our mean average precision on unseen items, divided by that of each set's best rival. "
        f"Higher is better, and above 1 we lead. {splits(results, means.index)}"
    )
    return Table(caption, cells, cells * np.nan, digits=2)


def calibration(results: Results) -> Table:
    caption = (
        f"Among the likeliest {LIKELIEST:.0%} of each split's unseen pairs, pooled over the "
        "splits: the mean probability divided by the share that are links. Nearer to 1 is better; "
        "above 1, a method promises too many links."
    )
    expected, found = (totals(results, f"{kind}_in_{LIKELIEST}") for kind in ("expected", "found"))
    cells = titled(results, expected / found)
    return Table(caption, cells, cells * np.nan, digits=2)


def yes_answers(results: Results) -> Table:
    caption = (
        "The unseen pairs that predict calls links, pooled over the splits: the percentage that "
        "are links (precision), and the percentage of the links that they include (recall). Higher "
        "is better for both. N/A: the method never said yes."
    )
    right = totals(results, "right_yes")
    shares = {
        "Precision": right / totals(results, "yes"),
        "Recall": right / totals(results, "links").loc[right.index, right.columns],
    }
    parts = {name: titled(results, 100 * share) for name, share in shares.items()}
    cells = pd.concat(parts, names=["Measure"]).swaplevel().loc[parts["Recall"].index]
    return Table(caption, cells, cells * np.nan, digits=1)


def published_split(results: Results) -> Table:
    caption = (
        "The listed test pairs of a published split, each of which has an unseen item. Higher is "
        "better. The published figures (Hao et al., IJCAI 2020) were not rerun. They come from "
        "others' copies of their table. Seeds change only the methods' own random choices."
    )
    frames = []
    for statistic in ("mean", "std"):
        parts = {}
        for measure, name in _LISTED.items():
            cells = summary(results, measure, statistic)
            published = results.published[results.published["measure"] == measure]
            theirs = published.pivot(index="dataset", columns="method", values="mean")
            theirs = theirs.add_suffix(" (published)") * (1 if statistic == "mean" else np.nan)
            parts[name] = titled(results, cells).join(titled(results, theirs.reindex(cells.index)))
        frames.append(pd.concat(parts, names=["Measure"]).swaplevel())
    return Table(caption, frames[0], frames[1], "max")


def _protocol(results: Results) -> str:
    return f"over all pairs among the {results.cases['test_share']:.0%} of items that are held out."
