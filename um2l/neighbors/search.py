"""Exact nearest neighbours under the smallest of K Euclidean distances, tile by tile."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from um2l.model.arrays import Array, Features, dense, spans, squared_lengths
from um2l.model.kernels import compiled
from um2l.model.metrics import Metrics
from um2l.model.threads import in_parallel

_QUERIES_PER_TILE = 256
_REFERENCES_PER_TILE = 2048
_RUN = 32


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
            products = dense(block[k].points @ columns)
            own = (block[k].lengths, groups[rows], selves[rows])
            _sift(products, lengths, first, merge, *own, *lists)

    in_parallel(search, spans(n_queries, _QUERIES_PER_TILE))
    return inside, outside


def exact_distances(queries: View, references: View, positions: Array) -> Array:
    """Squared distances to the references at `positions`, free of the search's cancellation."""
    count = positions.shape[1]

    def measure(rows: slice) -> Array:
        found = references.take(positions[rows].ravel())
        asking = queries.take(np.arange(rows.start, rows.stop).repeat(count))
        return squared_lengths(found.points - asking.points) + found.spreads + asking.spreads

    blocks = spans(len(positions), max(1, _REFERENCES_PER_TILE // count))
    return np.concatenate(in_parallel(measure, blocks)).reshape(positions.shape)


def _transposed(points: Features) -> Features:
    return points.T if isinstance(points, np.ndarray) else points.T.tocsr()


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
    for q in range(len(products)):
        own_length = query_lengths[q]
        start = min(max(groups[q, 0] - first, 0), width)
        stop = min(max(groups[q, 1] - first, 0), width)
        for part in range(3):
            low, high = ((0, start), (start, stop), (stop, width))[part]
            distances = inside_distances if part == 1 else outside_distances
            positions = inside_positions if part == 1 else outside_positions
            last = distances.shape[1] - 1
            if last < 0:
                continue
            bound = distances[q, last]
            for run in range(low, high, _RUN):
                # Most runs hold no candidate, and a count tells so in a few vector operations.
                run_start, run_stop = np.uint64(run), np.uint64(min(run + _RUN, high))
                candidates = np.int32(0)
                for j in range(run_start, run_stop):
                    distance = lengths[j] - two * products[q, j] + own_length
                    candidates = np.int32(candidates + (distance < bound))
                if candidates == 0:
                    continue
                for j in range(run_start, run_stop):
                    distance = lengths[j] - two * products[q, j] + own_length
                    if not distance < bound:
                        continue
                    position = first + np.int64(j)
                    if position == selves[q]:
                        continue
                    slot = last
                    if merge:
                        for held in range(last):
                            slot = held if positions[q, held] == position else slot
                    if distance < distances[q, slot]:
                        while slot > 0 and distances[q, slot - 1] > distance:
                            distances[q, slot] = distances[q, slot - 1]
                            positions[q, slot] = positions[q, slot - 1]
                            slot -= 1
                        distances[q, slot], positions[q, slot] = distance, position
                        bound = distances[q, last]
