"""Plots of a fitted model. Each returns a Matplotlib figure, which `save_figure` can write.

Reasons are numbered from 1 in the pictures, and from 0 in arguments, as elsewhere in Python.
"""

import textwrap
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from um2l.estimators.review.review import sample_links
from um2l.evaluation.maps import NO_MAP, ItemMap, item_map
from um2l.evaluation.pictures import (
    column_shares,
    held_out_of,
    held_out_rows,
    item_classes,
)
from um2l.plots.colors import GREY, PALETTE, color
from um2l.plots.style import MARKERS, styled


@styled()
def plot_reasons(model: Any, n_columns: int = 12) -> Figure:
    """What each metric needs: the shares of the `n_columns` most important columns."""
    shares = column_shares(model)
    shares = shares[shares.max().nlargest(n_columns).index]
    home = np.where(shares.max() >= 0.01, shares.to_numpy().argmax(axis=0), len(shares))
    shares = shares.iloc[:, np.argsort(home, kind="stable")]
    figure, panels = _panels(len(shares), (2.0, 0.9 + 0.24 * shares.shape[1]), share=True)
    for reason, axes in enumerate(panels):
        axes.barh(range(shares.shape[1]), shares.iloc[reason], color=color(reason))
        axes.set_yticks(range(shares.shape[1]), [name[:30] for name in shares.columns])
        axes.set(title=_title(model, reason), xlabel="share of the importance")
        axes.set_ylim(shares.shape[1] - 0.5, -0.5)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@styled()
def plot_maps(model: Any, reason: int | None = None) -> Figure:
    """The items under each metric, or under one, with some of the links that it explains.

    Categories get labelled rows. Where every flat map would mislead, the panel says so instead.
    """
    if reason is not None and not 0 <= reason < model.n_metrics_:
        raise ValueError(f"reason must be from 0 to {model.n_metrics_ - 1}, not {reason}.")
    reasons = range(model.n_metrics_) if reason is None else [reason]
    links, classes = sample_links(model.fitted_), item_classes(model)
    figure, panels = _panels(len(reasons), (3.4, 3.2), share=False)
    dots: list[Any] = []
    for shown, axes in zip(reasons, panels, strict=True):
        axes.set_title(_title(model, shown))
        if (view := item_map(model, shown, links)) is None:
            axes.text(0.5, 0.5, textwrap.fill(NO_MAP, 32), ha="center", va="center")
            axes.set_axis_off()
            continue
        _frame_map(axes, view)
        if classes is None:
            axes.scatter(*view.points.T, s=6, color=GREY, lw=0)
            ends = list(view.points[view.links])
            axes.add_collection(LineCollection(ends, color=color(shown), lw=1.4))
        else:
            codes = classes.codes[view.positions]
            dots = [
                axes.scatter(*view.points[codes == at].T, s=10, lw=0, c=PALETTE[at], marker=marker)
                for at, marker in enumerate(MARKERS[: len(classes.categories)])
            ]
    if classes is not None and dots:
        names = [name[:30] for name in classes.categories]
        figure.legend(dots, names, loc="outside lower center", ncols=3)
    return figure


def _frame_map(axes: Any, view: ItemMap) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[], yticks=[], box_aspect=view.height)
    for side, axis in (axes.xaxis, view.across), (axes.yaxis, view.up):
        if axis:
            side.set_ticks([0, 1], [axis.low, axis.high])
            side.set_label_text(axis.name[:40])
    if view.rows_by:
        edges = np.linspace(1, 0, len(view.rows) + 1)
        axes.set_yticks((edges[:-1] + edges[1:]) / 2, [name[:20] for name in view.rows])
        axes.set_ylabel(view.rows_by[:40])
        for edge in edges[1:-1]:
            axes.axhline(edge, color=GREY, lw=0.4)


@styled()
def plot_held_out(model: Any) -> Figure:
    """The held-out scores, with a dot for each fold."""
    held_out, rows = held_out_of(model), held_out_rows(model)
    if held_out is None:
        raise ValueError("This model has no held-out scores: it could not be, or was not, tested.")
    figure, (axes,) = _panels(1, (5.0, 2.0), share=False)
    for row, folds in enumerate(rows.values()):
        axes.barh(row, np.mean(folds), color=GREY if row else color(0))
        axes.plot(folds, np.full(len(folds), row), "k.", markersize=3)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set(xlim=(0, 1), xlabel=f"{held_out['measure']} on unseen items")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()
    return figure


@styled()
def plot_convergence(model: Any) -> Figure:
    """The objective at each iteration."""
    figure, (axes,) = _panels(1, (4.5, 2.8), share=False)
    axes.plot(model.history_, marker="." if len(model.history_) < 30 else None)
    axes.set(xlabel="iteration", ylabel="objective")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _panels(count: int, size: tuple[float, float], share: bool) -> tuple[Figure, list[Any]]:
    n_columns = min(count, 4)
    n_rows = -(-count // n_columns)
    figure = Figure(figsize=(size[0] * n_columns + (1.2 if share else 0), size[1] * n_rows))
    panels = figure.subplots(n_rows, n_columns, sharex=share, sharey=share, squeeze=False).ravel()
    for spare in panels[count:]:
        spare.remove()
    return figure, list(panels[:count])


def _title(model: Any, reason: int) -> str:
    return f"Reason {reason + 1}: {model.reasons_['share'][reason]:.0%} of links"
