"""A grid of two-dimensional views of items that have a colour and a shape."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from um2l.plots.colors import GREY, color
from um2l.plots.style import MARKERS, styled

_SHAPES = (MARKERS[0], "x")


class ViewMap(NamedTuple):
    """`points` is None for a view that was not found. `attributes` has shape (2, n_items)."""

    points: np.ndarray | None
    attributes: np.ndarray
    note: str


@styled()
def plot_views(grid: Mapping[str, Mapping[str, list[ViewMap]]], title: str) -> Figure:
    """Draw `grid[data set][column]`, a list of two views, one above the other."""
    n_columns = len(next(iter(grid.values())))
    figure = Figure(figsize=(max(1.15 * n_columns, 5), 0.6 + 2.9 * len(grid)))
    blocks = figure.subfigures(len(grid), squeeze=False)[:, 0]
    for block, (dataset, columns) in zip(blocks, grid.items(), strict=True):
        block.suptitle(dataset, fontsize=9, fontweight="bold")
        cells = block.subplots(2, n_columns, squeeze=False)
        for column, (name, views) in zip(cells.T, columns.items(), strict=True):
            column[0].set_title(name, fontsize=9)
            for axes, view in zip(column, views, strict=True):
                _draw_view(axes, view)
        for number, axes in enumerate(cells[:, 0], start=1):
            axes.set_ylabel(f"view {number}")
    keys = [Line2D([], [], color=color(k), lw=5, label=f"colour {k + 1}") for k in (0, 1)]
    keys += [
        Line2D([], [], color="black", marker=marker, ls="", label=f"shape {number}")
        for number, marker in enumerate(_SHAPES, start=1)
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    figure.suptitle(f"{title}, each to its own scale")
    return figure


def _draw_view(axes: Axes, view: ViewMap) -> None:
    axes.set(xticks=[], yticks=[])
    axes.set_xlabel(view.note, fontsize=7.5, labelpad=2)
    axes.spines[:].set(visible=True, color=GREY, linewidth=0.5)
    if view.points is None:
        axes.text(0.5, 0.5, "merged or\nvanished", ha="center", va="center", color=GREY, size=8)
        return
    points = view.points - view.points.mean(axis=0)
    for colour, shape in product((0, 1), repeat=2):
        x, y = points[(view.attributes == [[colour], [shape]]).all(axis=0)].T
        axes.scatter(x, y, s=9, color=color(colour), marker=_SHAPES[shape], lw=0.6 * shape)
    # One scale for both directions, or a view of rank one would show its rounding errors.
    reach = 1.1 * np.abs(points).max()
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
