"""A network drawn once for each true circle, and beside it for the circle that was found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.sparse.csgraph import shortest_path
from sklearn.manifold import TSNE

from um2l.discovery.links import adjacency
from um2l.plots.colors import GREY, color
from um2l.plots.style import styled

_PAIRS_PER_ROW = 3
_KINDS = {
    "in the true circle": ("o", color(0)),
    "found, and true": ("s", color(2)),
    "found, but not true": ("x", color(1)),
}


class CirclePair(NamedTuple):
    """Two masks over the friends."""

    true: np.ndarray
    found: np.ndarray
    ber: float


@styled()
def plot_circles(friendships: np.ndarray, pairs: Sequence[CirclePair], title: str) -> Figure:
    places = _layout(friendships, len(pairs[0].true))
    n_rows = -(-len(pairs) // _PAIRS_PER_ROW)
    figure = Figure(figsize=(7.2, 0.7 + 1.45 * n_rows))
    cells = figure.add_gridspec(n_rows, _PAIRS_PER_ROW, wspace=0.08)
    members, hits, false_alarms = _KINDS
    for number, (true, found, ber) in enumerate(pairs):
        halves = cells[number].subgridspec(1, 2, wspace=0)
        left, right = figure.add_subplot(halves[0]), figure.add_subplot(halves[1])
        _draw(left, places, friendships, {members: true})
        _draw(right, places, friendships, {false_alarms: found & ~true, hits: found & true})
        left.set_title(f"Circle {number + 1}\n{true.sum()} friends", fontsize=8)
        right.set_title(f"Found: {found.sum()}\nBER {ber:.2f}", fontsize=8)
    keys = [Line2D([], [], ls="", marker=shape, color=tint) for shape, tint in _KINDS.values()]
    figure.legend(keys, list(_KINDS), loc="outside lower center", ncols=len(keys))
    figure.suptitle(title, fontsize=10)
    return figure


def _layout(friendships: np.ndarray, n_friends: int) -> np.ndarray:
    hops = shortest_path(adjacency(friendships, n_friends), unweighted=True)
    hops = np.minimum(hops, hops[np.isfinite(hops)].max() + 1)
    perplexity = min(30, n_friends / 4)
    return TSNE(perplexity=perplexity, max_iter=400, random_state=0).fit_transform(hops)


def _draw(
    axes: Axes, places: np.ndarray, friendships: np.ndarray, marked: dict[str, np.ndarray]
) -> None:
    lines = LineCollection(list(places[friendships]), colors="0.85", lw=0.2, zorder=0)
    axes.add_collection(lines).set_rasterized(True)
    x, y = places.T
    axes.scatter(x, y, s=2, color=GREY, linewidths=0)
    for kind, mask in marked.items():
        shape, tint = _KINDS[kind]
        axes.scatter(x[mask], y[mask], s=7, marker=shape, color=tint, linewidths=0.6)
    axes.set_axis_off()
