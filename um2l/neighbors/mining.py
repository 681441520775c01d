"""Targets and impostors: each item's nearest neighbours in its own class and in the others."""

from collections.abc import Sequence

import numpy as np

from um2l.kernels.arrays import Array
from um2l.neighbors.search import View, nearest_in_and_out


def mine_neighbors(
    views: Sequence[View], labels: Array, anchors: Array, n_targets: int, n_impostors: int
) -> tuple[Array, Array]:
    """The anchors' targets and impostors, as positions padded with -1. `labels` count from 0."""
    by_class = np.argsort(labels, kind="stable")
    place = np.empty_like(by_class)
    place[by_class] = np.arange(len(labels))
    edges = np.append(0, np.bincount(labels).cumsum())
    own_class = np.column_stack([edges[labels[anchors]], edges[labels[anchors] + 1]])
    targets, impostors = nearest_in_and_out(
        [view.take(anchors) for view in views],
        [view.take(by_class) for view in views],
        own_class,
        place[anchors],
        (min(n_targets, len(labels)), min(n_impostors, len(labels))),
    )
    original = np.append(by_class, -1)
    return original[targets.positions], original[impostors.positions]
