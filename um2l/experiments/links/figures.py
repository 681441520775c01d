"""Precision against recall, and probabilities against what happened."""

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from um2l.experiments.links.pooling import totals
from um2l.experiments.links.score import BANDS
from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.link_curves import plot_calibration, plot_precision_recall


def precision_recall(results: Results, first: FirstSeed) -> Figure:
    curves: dict[str, dict[str, pd.DataFrame]] = {}
    chance = {}
    for dataset in totals(results, "pairs").index:
        title, linked = results.title(dataset), first.cases[dataset].truth["linked"]
        curves[title], chance[title] = {}, linked.mean()
        for method in results.methods:
            decisions = first.runs[dataset, method]["decisions"]
            precision, recall, _ = precision_recall_curve(linked, decisions, drop_intermediate=True)
            precision[-1] = precision[-2]  # in place of the conventional 1 at no recall
            points = pd.DataFrame({"recall": recall, "precision": precision})
            curves[title][results.label(method)] = points
    return plot_precision_recall(curves, chance, list(map(results.label, results.methods)))


def calibration(results: Results, first: FirstSeed) -> Figure:
    """A point for each band of the ranking, pooled over the splits."""
    pairs = totals(results, "pairs").stack()
    shares = {}
    for kind in ("expected", "found"):
        upto = {end: totals(results, f"{kind}_in_{end}").stack() for _, end in BANDS}
        bands = {end: (upto[end] - upto.get(start, 0)) / (end - start) for start, end in BANDS}
        shares[kind] = pd.DataFrame(bands).div(pairs.reindex(upto[1].index), axis=0)
    curves: dict[str, dict[str, pd.DataFrame]] = {}
    for dataset, method in shares["found"].index:
        points = pd.DataFrame({kind: rows.loc[dataset, method] for kind, rows in shares.items()})
        curves.setdefault(results.title(dataset), {})[results.label(method)] = points
    return plot_calibration(curves, list(map(results.label, results.methods)))
