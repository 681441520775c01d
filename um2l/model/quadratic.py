"""Distances of a graph's pairs under whole matrices, as x_i'Mx_i + x_j'Mx_j - 2 (Mx_i)'x_j.

Of a pair's second item this reads the features alone, once for all the metrics, where an
embedding reads a row for each. It does not put equal items at exactly zero, so it serves fits
and not users' queries.
"""

from collections.abc import Callable

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled
from um2l.kernels.simd import WIDTH, Vectors, load, spread, store, total, vectors_for
from um2l.kernels.threads import in_parallel
from um2l.model.graph import PairGraph

# In margins. Where links are far closer than is typical, the three terms are large and cancel.
_MOST_ROUNDING = 5e-5
# So many stay in the nearest cache while each metric has its turn.
_ITEMS_PER_TILE = 6


def suits_quadratic_forms(graph: PairGraph, diagonals: Array) -> bool:
    """Whether forms are quick for this graph, and precise for metrics with these diagonals."""
    n_items, size = graph.features.shape
    is_dense_fit = graph.reused and isinstance(graph.features, np.ndarray)
    return is_dense_fit and size < n_items < len(graph.pairs) and is_precise(graph, diagonals)


def is_precise(graph: PairGraph, diagonals: Array) -> bool:
    """Whether rounding leaves a typical pair's distance alone."""
    return bool((diagonals @ graph.mean_squares).max() * np.finfo(graph.dtype).eps < _MOST_ROUNDING)


def quadratic_forms(graph: PairGraph, matrices: Array) -> Callable[[slice], Array]:
    """The squared distances, (p, K), of a block of pairs under symmetric `matrices`, (K, d, d)."""
    points, vectors = graph.padded, vectors_for(graph.features.shape[1])
    lengths = np.zeros((len(points), len(matrices)), graph.dtype)
    images = graph.embed(
        matrices, lambda rows, images: _lengths(images, points[rows], vectors, lengths[rows])
    )

    def distances(span: slice) -> Array:
        pairs = graph.pairs[span]
        out = np.empty((len(pairs), len(matrices)), graph.dtype)
        _distances(images, points, lengths, pairs, vectors, out)
        return out

    return distances


def scatter_matrices(graph: PairGraph, slopes: Array) -> Array:
    """Sum of slope x (x_i - x_j)(x_i - x_j)' over the pairs, for each metric: (K, d, d)."""
    (entries, starts), points = graph.outgoing, graph.padded
    n_metrics, size = slopes.shape[1], graph.features.shape[1]
    as_second = np.zeros((len(points), n_metrics), graph.dtype)
    _add_to_seconds(graph.pairs, slopes, as_second)

    def partial_sum(block: tuple[slice, Array]) -> Array:
        rows, features = block
        halves = np.empty((features.shape[0], n_metrics, size), graph.dtype)
        _gather_halves(
            points, slopes, as_second, entries, starts, rows.start, vectors_for(size), halves
        )
        return halves.reshape(len(halves), -1).T @ features

    first, *others = in_parallel(partial_sum, graph.row_blocks)
    return plus_transposes(sum(others, first).reshape(n_metrics, size, size))


def plus_transposes(matrices: Array) -> Array:
    return np.add(matrices, matrices.transpose(0, 2, 1), dtype=np.float64, order="C")


@compiled
def _lengths(images: Array, points: Array, vectors: Vectors, out: Array) -> None:
    size, width = images.shape[2], WIDTH * len(vectors)
    for c in range(0, size, width):
        for i in range(len(out)):
            own = load(points, (i, c), width, vectors)
            for k in range(out.shape[1]):
                out[i, k] += total(load(images, (i, k, c), size - c, vectors) * own)


@compiled
def _distances(
    images: Array, points: Array, lengths: Array, pairs: Array, vectors: Vectors, out: Array
) -> None:
    """Takes a run of pairs with the same first item at a time, and holds its image in registers."""
    (_, n_metrics, size), width = images.shape, WIDTH * len(vectors)
    minus_two, start = spread(out.dtype.type(-2), vectors), np.uint64(0)
    while start < len(pairs):
        i, stop = pairs[start, 0], start
        for k in range(n_metrics):
            image, stop = minus_two * load(images, (i, k, 0), size, vectors), start
            while stop < len(pairs) and pairs[stop, 0] == i:
                j = pairs[stop, 1]
                product = total(image * load(points, (j, 0), width, vectors))
                out[stop, k] = lengths[i, k] + lengths[j, k] + product
                stop += np.uint64(1)
        for c in range(width, size, width):
            for k in range(n_metrics):
                image = minus_two * load(images, (i, k, c), size - c, vectors)
                for p in range(start, stop):
                    out[p, k] += total(image * load(points, (pairs[p, 1], c), width, vectors))
        start = stop


@compiled
def _add_to_seconds(pairs: Array, slopes: Array, out: Array) -> None:
    """Add each pair's slopes to the row of `out` of its second item."""
    n_metrics = slopes.shape[1]
    if n_metrics == 1:
        for p in range(len(pairs)):
            out[pairs[p, 1], 0] += slopes[p, 0]
        return
    for k in range(0, n_metrics, WIDTH):
        left = n_metrics - k
        for p in range(len(pairs)):
            at = (pairs[p, 1], k)
            store(out, at, left, load(out, at, left) + load(slopes, (p, k), left))


@compiled
def _gather_halves(
    points: Array,
    slopes: Array,
    as_second: Array,
    entries: Array,
    starts: Array,
    first: int,
    vectors: Vectors,
    out: Array,
) -> None:
    """For items `first` onward: slope x x_i / 2 over all their pairs, less slope x x_j over those
    in which they come first. With its transpose, out'X is the scatter."""
    _, n_metrics, size = out.shape
    real, width = out.dtype.type, WIDTH * len(vectors)
    for tile in range(0, len(out), _ITEMS_PER_TILE):
        for c in range(0, size, width):
            for k in range(n_metrics):
                for row in range(tile, min(tile + _ITEMS_PER_TILE, len(out))):
                    i = np.uint64(first + row)
                    degree, force = as_second[i, k], spread(real(0), vectors)
                    for entry in range(starts[i], starts[i + np.uint64(1)]):
                        slope = slopes[entries[entry, 0], k]
                        other = load(points, (entries[entry, 1], c), width, vectors)
                        degree, force = degree + slope, force + spread(slope, vectors) * other
                    own = spread(real(0.5) * degree, vectors) * load(points, (i, c), width, vectors)
                    store(out, (row, k, c), size - c, own - force)
