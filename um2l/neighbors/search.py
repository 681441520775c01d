"""Exact nearest neighbours under the smallest of K Euclidean distances, tile by tile."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array, Features, aligned, spans, squared_lengths
from um2l.kernels.compiling import compiled
from um2l.kernels.packed import BEATS_BLAS, PACK, QUARTET, empty_packs
from um2l.kernels.threads import in_parallel
from um2l.model.metrics import Metrics
from um2l.model.similarities import Similarity
from um2l.neighbors.selection import Lists, Scratch, sift, sift_packs

_QUERIES_PER_TILE = 256
_REFERENCES_PER_TILE = 8192
_COMMON_SHARE = 0.15
_ROWS_PER_BLOCK = 2048
_PAIRS_AT_ONCE = 2**20
# Packs pay for being laid out from so many queries and references on.
_FEWEST_QUERIES, _FEWEST_REFERENCES, _MOST_FEATURES = 32, 1000, 64


class View(NamedTuple):
    """Items under one metric. `spreads` add to every distance, and `lengths` include them."""

    points: Features
    spreads: Array
    lengths: Array

    @classmethod
    def of(cls, points: Features, spreads: Array | None = None) -> View:
        spreads = np.zeros(points.shape[0], points.dtype) if spreads is None else spreads
        return cls(points, spreads, squared_lengths(points) + spreads)

    def take(self, rows: Array | slice) -> View:
        return View(self.points[rows], self.spreads[rows], self.lengths[rows])


class Found(NamedTuple):
    """Squared distances and positions, a row a query, nearest first; (inf, -1) pads a row."""

    distances: Array
    positions: Array

    @classmethod
    def nothing(cls, n_queries: int, count: int, dtype: np.dtype) -> Found:
        return cls(np.full((n_queries, count), np.inf, dtype), np.full((n_queries, count), -1))

    def take(self, rows: Array | slice) -> Found:
        return Found(self.distances[rows], self.positions[rows])


def views_of(features: Features, metrics: Metrics | None = None) -> list[View]:
    """`features` under each of `metrics`, or as they are."""
    if metrics is None:
        return [View.of(features)]
    return [View.of(metrics.embed(features, k)) for k in range(metrics.n_metrics)]


def nearest(
    queries: Sequence[View],
    references: Sequence[View],
    count: int,
    selves: Array | None = None,
    repeats: bool = False,
) -> Found:
    """Each query's `count` nearest references, leaving out the one that `selves` names.

    With `repeats`, a reference that is near under several metrics is listed for each.
    """
    n_queries = len(queries[0].lengths)
    selves = np.full(n_queries, -1) if selves is None else selves
    no_group = np.zeros((n_queries, 2), np.int64)
    return nearest_in_and_out(queries, references, no_group, selves, (0, count), repeats)[1]


def nearest_under(
    similarity: Similarity,
    queries: Sequence[View],
    references: Sequence[View],
    count: int,
    selves: Array | None,
) -> tuple[Array, Array, Array]:
    """As `nearest`, but exactly and for any similarity: distances, positions, deciding views."""
    # Only the minimum is found by a search, so under any other every reference is measured.
    is_searched = similarity.takes_nearest or len(references) == 1
    n_candidates = count if is_searched else len(references[0].lengths) - (selves is not None)

    def ranked(rows: slice) -> list[Array]:
        asking = [view.take(rows) for view in queries]
        if is_searched:
            positions = nearest(asking, references, count, selves).positions
        else:
            positions = np.tile(np.arange(n_candidates), (rows.stop - rows.start, 1))
            positions += 0 if selves is None else positions >= selves[rows, None]
        both = zip(asking, references, strict=True)
        squared = np.array([exact_distances(*views, positions).ravel() for views in both]).T
        found = similarity.distance(squared), positions, similarity.deciding(squared)
        order = np.argsort(found[0].reshape(positions.shape), axis=1, kind="stable")[:, :count]
        return [np.take_along_axis(part.reshape(positions.shape), order, 1) for part in found]

    n_queries = len(queries[0].lengths)
    blocks = spans(n_queries, max(1, n_queries if is_searched else _PAIRS_AT_ONCE // n_candidates))
    squared, positions, deciding = map(np.vstack, zip(*map(ranked, blocks), strict=True))
    return squared, positions, deciding


def nearest_in_and_out(
    queries: Sequence[View],
    references: Sequence[View],
    groups: Array,
    selves: Array,
    counts: tuple[int, int],
    repeats: bool = False,
) -> tuple[Found, Found]:
    """The nearest references inside each query's (start, stop) in `groups`, and outside it."""
    n_queries, dtype = len(selves), queries[0].lengths.dtype
    inside, outside = (Found.nothing(n_queries, count, dtype) for count in counts)
    groups, selves = np.ascontiguousarray(groups, np.int64), np.ascontiguousarray(selves, np.int64)
    merge = len(references) > 1 and not repeats
    tiles = [
        (k, _Tile(view.take(span), span.start, merge))
        for span in spans(len(references[0].lengths), _REFERENCES_PER_TILE)
        for k, view in enumerate(references)
    ]

    def search(rows: slice) -> None:
        block = [view.take(rows) for view in queries]
        known = (groups[rows], selves[rows], *inside.take(rows), *outside.take(rows))
        for k, tile in tiles:
            tile.offer_to(block[k].points, Lists(block[k].lengths, *known))

    in_parallel(search, spans(n_queries, _QUERIES_PER_TILE))
    return inside, outside


def exact_distances(queries: View, references: View, positions: Array) -> Array:
    """Squared distances to the references at `positions`, free of the search's cancellation."""
    count = positions.shape[1]

    def measure(rows: slice) -> Array:
        found = references.take(positions[rows].ravel())
        asking = queries.take(np.arange(rows.start, rows.stop).repeat(count))
        return squared_lengths(found.points - asking.points) + found.spreads + asking.spreads

    blocks = spans(len(positions), max(1, _ROWS_PER_BLOCK // count))
    return np.concatenate(in_parallel(measure, blocks)).reshape(positions.shape)


class _Tile:
    """References under one metric, `first` onward, laid out for their products with queries."""

    def __init__(self, references: View, first: int, merge: bool) -> None:
        self._points, self._offer = references.points, (references.lengths, first, merge)

    def offer_to(self, points: Features, lists: Lists) -> None:
        (n_references, size), dtype = self._points.shape, lists.lengths.dtype
        scratch = Scratch.of(lists, n_references)
        is_dense = isinstance(points, np.ndarray) and isinstance(self._points, np.ndarray)
        are_many = points.shape[0] >= _FEWEST_QUERIES and n_references >= _FEWEST_REFERENCES
        fits = dtype == self._points.dtype and 0 < size <= _MOST_FEATURES
        if not (BEATS_BLAS and is_dense and are_many and fits):
            products = np.ascontiguousarray(self._products(points), dtype)
            sift(products, 0, *self._offer, lists, scratch)
            return
        quartets = np.zeros((-(-len(points) // QUARTET), QUARTET, size), dtype)
        quartets.reshape(-1, size)[: len(points)] = points
        products = aligned((QUARTET, len(self._packs) * PACK), dtype)
        features = np.arange(size, dtype=np.uint32)
        sift_packs(quartets, self._packs, features, products, *self._offer, lists, scratch)

    def _products(self, points: Features) -> Array:
        if isinstance(points, np.ndarray) or isinstance(self._points, np.ndarray):
            return points @ self._points.T
        # Nearly all texts share some word, and SciPy is slow to build so full a sparse result.
        common, by_common, by_rare = self._by_feature
        out = np.ascontiguousarray(points[:, common].toarray() @ by_common)
        _add_sparse_products(*_stored(points), *_stored(by_rare), out)
        return out

    @cached_property
    def _by_feature(self) -> tuple[Array, Array, sparse.csr_array]:
        """The few features that most products are due to, dense for BLAS, and all the others."""
        by_feature = sparse.csr_array(self._points.T)
        counts = np.diff(by_feature.indptr)
        is_common = counts > _COMMON_SHARE * by_feature.shape[1]
        by_common = by_feature[is_common].toarray()
        by_feature.data[is_common.repeat(counts)] = 0
        by_feature.eliminate_zeros()
        return np.flatnonzero(is_common), by_common, by_feature

    @cached_property
    def _packs(self) -> Array:
        packs = empty_packs(len(self._points), self._points.shape[1], self._points.dtype)
        for pack, start in zip(packs, range(0, len(self._points), PACK), strict=True):
            pack[:, : len(self._points) - start] = self._points[start : start + PACK].T
        return packs


def _stored(rows: sparse.csr_array) -> tuple[Array, Array, Array]:
    """The values, their columns and where each row starts, the last two seen as unsigned."""
    return rows.data, *(part.view(f"u{part.itemsize}") for part in (rows.indices, rows.indptr))


@compiled
def _add_sparse_products(
    values: Array,
    features: Array,
    starts: Array,
    other_values: Array,
    others: Array,
    other_starts: Array,
    out: Array,
) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            value, feature = values[entry], np.int64(features[entry])
            for other in range(other_starts[feature], other_starts[feature + 1]):
                out[row, others[other]] += value * other_values[other]
