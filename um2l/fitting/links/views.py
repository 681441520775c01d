"""Learning a view from links, cross-fitted so that it cannot flatter the pairs that taught it."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from um2l.comparisons.base import Comparer
from um2l.comparisons.views import Embedded, LearnedView, is_filled
from um2l.kernels.arrays import Array, Features, dense
from um2l.kernels.threads import in_parallel

_MOST_COMPONENTS = 512
_MOST_ROWS = 10_000
_DIRECTIONS = 64
_FOLDS = 6
# In units of the components' mean variance.
_RIDGE = 2.0


class PrincipalScores(NamedTuple):
    """The leading singular vectors of some rows, (d, r), and the rows' `scores` on them."""

    axes: Array
    scores: Array

    @classmethod
    def of(cls, rows: Features, rng: np.random.Generator) -> PrincipalScores:
        rows = rows.astype(np.float32, copy=False)
        sample = rows[:: rows.shape[0] // _MOST_ROWS + 1]
        if min(sample.shape) <= _MOST_COMPONENTS and sample.shape[1] < _MOST_ROWS:
            axes = np.linalg.svd(dense(sample), full_matrices=False)[2].T
        else:
            count = min(_MOST_COMPONENTS, *sample.shape)
            axes = randomized_svd(sample, count, n_iter=2, random_state=rng.integers(2**31))[2].T
        return cls(axes, rows @ axes)

    def leading(self) -> PrincipalScores:
        """Few enough for popularity and for groups, which gain nothing from the rest."""
        return PrincipalScores(
            self.axes[:, : _MOST_COMPONENTS // 2], self.scores[:, : _MOST_COMPONENTS // 2]
        )


def link_graph(links: Array, weights: Array, n_items: int) -> sparse.csr_array:
    graph = sparse.csr_array((weights, links.T), (n_items, n_items), np.float32)
    return graph + graph.T


def damped(graph: sparse.csr_array) -> sparse.csr_array:
    """Each link over the root of its ends' degrees, or the hubs would decide everything."""
    damping = 1 / np.sqrt(graph.sum(axis=1).clip(1e-30))
    return sparse.csr_array(graph * damping[:, None] * damping)


def learn_view(
    source: Comparer, components: PrincipalScores, graph: sparse.csr_array, rng: np.random.Generator
) -> tuple[LearnedView, Embedded]:
    graph, scores = damped(graph), components.scores
    directions, centre, embedded = cross_fitted(
        lambda kept: _agreeing_directions(scores, graph, kept), scores, rng
    )
    return LearnedView(source.columns, source, components.axes @ directions, centre), embedded


def cross_fitted(
    learn: Callable[[Array], tuple[Array, Array]], scores: Array, rng: np.random.Generator
) -> tuple[Array, Array, Embedded]:
    """The directions and the centre that all items teach, and each training pair's items under
    those that were learned without either.
    """
    directions, centre = learn(np.arange(len(scores)))
    folds = rng.permutation(len(scores)) % _FOLDS
    points = np.zeros((len(scores), _FOLDS, directions.shape[1]), np.float32)

    def leave_out(both: tuple[int, int]) -> None:
        own, middle = learn(np.flatnonzero(~np.isin(folds, both)))
        for fold, other in (both, both[::-1]):
            points[folds == fold, other] = scores[folds == fold] @ own - middle

    in_parallel(leave_out, list(combinations_with_replacement(range(_FOLDS), 2)))
    return directions, centre, Embedded(points * is_filled(scores)[:, None, None], folds)


def _agreeing_directions(
    scores: Array, graph: sparse.csr_array, kept: Array
) -> tuple[Array, Array]:
    """Directions with the most covariance across the `kept` items' links, for their variance.

    Each is weighted by that ratio. Also returns the linked items' mean along them.
    """
    is_kept = np.zeros(len(scores), np.float32)
    is_kept[kept] = 1
    rows = np.flatnonzero(is_kept * (graph @ is_kept))
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    links = sparse.csr_array(graph[rows] * is_kept)
    links /= links.sum() or 1
    shares = links.sum(axis=1)
    mean = shares @ scores[rows]
    centred = scores[rows] - mean
    across = centred.T @ (links @ scores)
    spread = (centred.T * shares) @ centred
    spread += (_RIDGE * spread.diagonal().mean() or 1) * np.eye(len(spread), dtype=spread.dtype)
    agreement, directions = eigh((across + across.T) / 2, spread, driver="gvd")
    directions = (directions * np.sqrt(agreement.clip(0)))[
        :, -min(_DIRECTIONS, len(spread) // 4 + 8) :
    ]
    return directions, mean @ directions
