"""Learning a view from links, cross-fitted so that it cannot flatter the pairs that taught it."""

from collections.abc import Callable
from itertools import combinations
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
    def of(cls, rows: Features, seed: int) -> PrincipalScores:
        rows = rows.astype(np.float32, copy=False)
        sample = rows[:: rows.shape[0] // _MOST_ROWS + 1]
        if sample.shape[1] <= min(_MOST_COMPONENTS, sample.shape[0]):
            precise = sample.astype(float)
            axes = np.linalg.eigh(dense(precise.T @ precise))[1][:, ::-1].astype(np.float32)
        elif min(sample.shape) <= _MOST_COMPONENTS and sample.shape[1] < _MOST_ROWS:
            axes = np.linalg.svd(dense(sample), full_matrices=False)[2].T
        else:
            count = min(_MOST_COMPONENTS, *sample.shape)
            axes = randomized_svd(sample, count, n_iter=2, random_state=seed)[2].T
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
    scores, folds = components.scores, deal(len(components.scores), rng)
    moments = _Moments.of(scores, damped(graph), folds)
    directions, centre, embedded = cross_fitted(moments.agreeing_directions, scores, folds)
    return LearnedView(source.columns, source, components.axes @ directions, centre), embedded


def deal(n_items: int, rng: np.random.Generator) -> Array:
    """Each item's fold."""
    return rng.permutation(n_items) % _FOLDS


def cross_fitted(
    learn: Callable[[Array], tuple[Array, Array]], scores: Array, folds: Array
) -> tuple[Array, Array, Embedded]:
    """The directions and the centre that all items teach, and each training pair's items under
    those that were learned without either. `learn` is told which folds are kept.
    """
    left_out = list(combinations(range(_FOLDS), 2))
    whole, *lessons = in_parallel(
        lambda both: learn(~np.isin(range(_FOLDS), both)), [(), *left_out]
    )
    lesson_without = dict(zip(left_out, lessons, strict=True))
    points = np.zeros((len(scores), _FOLDS, whole[0].shape[1]), np.float32)

    def embed(fold: int) -> None:
        others = [other if other != fold else (fold + 1) % _FOLDS for other in range(_FOLDS)]
        own = [lesson_without[min(fold, other), max(fold, other)] for other in others]
        directions, middles = (np.concatenate(each, axis=-1) for each in zip(*own, strict=True))
        rows = scores[folds == fold]
        embedded = (rows @ directions - middles) * is_filled(rows)[:, None]
        points[folds == fold] = embedded.reshape(len(rows), *points.shape[1:])

    in_parallel(embed, range(_FOLDS))
    return *whole, Embedded(points, folds)


class _Moments(NamedTuple):
    """Sums over the links from each fold to each, about the `origin`, so that none is read twice.

    They are of the links' `weights`, their first `ends`, those ends' `squares`, and the `products`
    of both ends.
    """

    origin: Array
    weights: Array
    ends: Array
    squares: Array
    products: Array

    @classmethod
    def of(cls, scores: Array, graph: sparse.csr_array, folds: Array) -> _Moments:
        linked = np.flatnonzero(np.diff(graph.indptr))
        linked = linked[:: len(linked) // _MOST_ROWS + 1]
        origin = scores[linked].mean(axis=0)
        centred = scores - origin

        def sums(both: tuple[int, ...]) -> tuple[Array, ...]:
            rows = linked[folds[linked] == both[0]]
            links = sparse.csr_array(graph[rows] * (folds == both[1]))
            links.eliminate_zeros()
            has_any = np.diff(links.indptr) > 0
            links, own = links[has_any], centred[rows[has_any]]
            shares = links.sum(axis=1)
            scaled = own * np.sqrt(shares)[:, None]
            return shares.sum(), shares @ own, scaled.T @ scaled, own.T @ (links @ centred)

        blocks = in_parallel(sums, list(np.ndindex(_FOLDS, _FOLDS)))
        return cls(origin, *map(np.array, zip(*blocks, strict=True)))

    def agreeing_directions(self, is_kept: Array) -> tuple[Array, Array]:
        """Directions with the most covariance across the kept folds' links, for their variance.

        Each is weighted by that ratio. Also returns the linked items' mean along them.
        """
        kept = np.outer(is_kept, is_kept).ravel().astype(np.float32)
        kept /= kept @ self.weights or 1
        mean, squares, products = (np.tensordot(kept, each, 1) for each in self[2:])
        spread, across = (each - np.outer(mean, mean) for each in (squares, products))
        size = len(spread)
        # Where all rows are the same, the spread is only what rounding left of their squares.
        spread += (
            _RIDGE * spread.diagonal().mean() + 1e-3 * squares.diagonal().mean() or 1
        ) * np.eye(size, dtype=spread.dtype)
        leading = max(0, size - min(_DIRECTIONS, size // 4 + 8)), size - 1
        agreement, directions = eigh((across + across.T) / 2, spread, subset_by_index=leading)
        directions = directions * np.sqrt(agreement.clip(0))
        return directions, (self.origin + mean) @ directions
