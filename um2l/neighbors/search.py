"""Exact nearest neighbours under the smallest of K Euclidean distances, tile by tile."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from um2l.model.arrays import Array, Features, spans, squared_lengths
from um2l.model.kernels import compiled
from um2l.model.lanes import WIDTH, below, count_bits, load, lowest_bit, smaller, spread, store
from um2l.model.metrics import Metrics
from um2l.model.threads import in_parallel

_QUERIES_PER_TILE = 256
_REFERENCES_PER_TILE = 4096
_ROWS_PER_BLOCK = 2048
_MOST_MINIMA = 256
_ONE = np.uint64(1)


class View(NamedTuple):
    """Items under one metric. `spreads` add to every distance, and `lengths` include them."""

    points: Features
    spreads: Array
    lengths: Array

    @classmethod
    def of(cls, points: Features, spreads: Array | None = None) -> "View":
        spreads = np.zeros(points.shape[0], points.dtype) if spreads is None else spreads
        return cls(points, spreads, squared_lengths(points) + spreads)

    def take(self, rows: Array | slice) -> "View":
        return View(self.points[rows], self.spreads[rows], self.lengths[rows])


class Found(NamedTuple):
    """Squared distances and positions, a row a query, nearest first; (inf, -1) pads a row."""

    distances: Array
    positions: Array

    @classmethod
    def nothing(cls, n_queries: int, count: int, dtype: np.dtype) -> "Found":
        return cls(np.full((n_queries, count), np.inf, dtype), np.full((n_queries, count), -1))

    def take(self, rows: Array | slice) -> "Found":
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
    tiles = [
        (k, span.start, _transposed(view.points[span]), view.lengths[span])
        for span in spans(len(references[0].lengths), _REFERENCES_PER_TILE)
        for k, view in enumerate(references)
    ]
    merge = len(references) > 1 and not repeats

    def search(rows: slice) -> None:
        block = [view.take(rows) for view in queries]
        lists = (*inside.take(rows), *outside.take(rows))
        for k, first, columns, lengths in tiles:
            products = _products(block[k].points, columns)
            own = (block[k].lengths, groups[rows], selves[rows])
            _sift(np.ascontiguousarray(products, dtype), lengths, first, merge, *own, *lists)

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


def _transposed(points: Features) -> Features:
    return points.T if isinstance(points, np.ndarray) else points.T.tocsr()


def _products(points: Features, columns: Features) -> Array:
    if isinstance(points, np.ndarray) or isinstance(columns, np.ndarray):
        return points @ columns
    # Nearly all texts share some word, and SciPy is slow to build so full a sparse result.
    out = np.zeros((points.shape[0], columns.shape[1]), points.dtype)
    _add_sparse_products(*_stored(points), *_stored(columns), out)
    return out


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


@compiled
def _sift(
    products: Array,
    lengths: Array,
    first: int,
    merge: bool,
    query_lengths: Array,
    groups: Array,
    selves: Array,
    inside_distances: Array,
    inside_positions: Array,
    outside_distances: Array,
    outside_positions: Array,
) -> None:
    """Offer a tile of references, `first` onward, to each query's two sorted lists."""
    width = products.shape[1]
    two = products.dtype.type(2)
    minima = np.empty(_MOST_MINIMA, products.dtype)
    for q in range(len(products)):
        row, own_length = products[q], query_lengths[q]
        for j in range(width):
            row[j] = lengths[j] - two * row[j] + own_length
        if 0 <= selves[q] - first < width:
            row[selves[q] - first] = np.inf
        start = min(max(groups[q, 0] - first, 0), width)
        stop = min(max(groups[q, 1] - first, 0), width)
        if start < stop:
            group = row[start:stop]
            _offer(group, first + start, merge, inside_distances[q], inside_positions[q], minima)
            group[:] = np.inf
        _offer(row, first, merge, outside_distances[q], outside_positions[q], minima)


@compiled
def _offer(
    row: Array, first: int, merge: bool, distances: Array, positions: Array, minima: Array
) -> None:
    """Insert what belongs in the sorted list. With `merge`, a position is listed only once."""
    last = len(distances) - 1
    if last < 0:
        return
    bound = distances[last]
    if bound == np.inf:
        bound = min(bound, _ceiling(row, last + 1, minima))
    for run in range(0, len(row), WIDTH):
        left = len(row) - run
        candidates = below(load(row, (run,), left), spread(bound))
        while candidates:
            j = run + lowest_bit(candidates)
            candidates &= candidates - 1
            if j >= len(row):
                break
            distance, slot = row[np.uint64(j)], np.uint64(last)
            if merge:
                for held in range(np.uint64(last)):
                    slot = np.uint64(held) if positions[held] == first + j else slot
            if distance < distances[slot]:
                while slot > 0 and distances[slot - _ONE] > distance:
                    distances[slot], positions[slot] = (
                        distances[slot - _ONE],
                        positions[slot - _ONE],
                    )
                    slot -= _ONE
                distances[slot], positions[slot] = distance, first + j
                bound = min(bound, distances[last])


@compiled
def _ceiling(row: Array, count: int, minima: Array) -> float:
    """A value that `count` of `row` are below, and few more, which spares most insertions.

    The row is dealt into piles, and the answer is just above the `count`-th of their minima.
    """
    infinity = row.dtype.type(np.inf)
    n_piles = -(-2 * count // WIDTH) * WIDTH
    if n_piles > min(len(minima), len(row)):
        return infinity
    for pile in range(0, n_piles, WIDTH):
        least = spread(infinity)
        for run in range(pile, len(row) - WIDTH + 1, n_piles):
            least = smaller(least, load(row, (run,), WIDTH))
        store(minima, (pile,), WIDTH, least)
    ceiling = -infinity
    for candidate in minima[:n_piles]:
        rank = 0
        for pile in range(0, n_piles, WIDTH):
            rank += count_bits(below(load(minima, (pile,), WIDTH), spread(candidate)))
        ceiling = max(ceiling, candidate if rank < count else -infinity)
    return np.nextafter(ceiling, infinity)
