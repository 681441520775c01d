"""The compiled loops over pairs of rows.

Indices are unsigned, here and in other compiled loops, which spares a test for negative positions.
"""

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import CACHE_LINE, Array
from um2l.kernels.compiling import compiled
from um2l.kernels.simd import WIDTH, load, prefetch, spread, store, total

# Rows of a larger array are asked for ahead of their turn.
_CACHED_BYTES, _PAIRS_AHEAD = 2**21, 8


@compiled
def pair_distances(embedded: Array, pairs: Array, out: Array) -> None:
    """Squared distances, (p, K), between rows of `embedded`, (n, K, r)."""
    _, n_metrics, rank = embedded.shape
    last = rank - 1 - (rank - 1) % WIDTH if rank else 0
    rest, is_large = rank - last, embedded.nbytes > _CACHED_BYTES
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        if is_large and p + _PAIRS_AHEAD < len(pairs):
            prefetch(embedded, pairs[p + _PAIRS_AHEAD, 0])
            prefetch(embedded, pairs[p + _PAIRS_AHEAD, 1])
        for k in range(n_metrics):
            step = load(embedded, (i, k, last), rest) - load(embedded, (j, k, last), rest)
            squares = step * step
            for c in range(0, last, WIDTH):
                step = load(embedded, (i, k, c), WIDTH) - load(embedded, (j, k, c), WIDTH)
                squares = squares + step * step
            out[p, k] = total(squares)


@compiled
def squared_differences(features: Array, pairs: Array, out: Array) -> None:
    """(x_i - x_j)^2, (p, d), between rows of `features`."""
    size = features.shape[1]
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        for c in range(0, size, WIDTH):
            step = load(features, (i, c), size - c) - load(features, (j, c), size - c)
            store(out, (p, c), size - c, step * step)


@compiled
def incidence(pairs: Array, n_items: int, n_sides: int) -> tuple[Array, Array]:
    """For each item its (pair, other item) entries, and where each item's entries start.

    With one side, a pair is listed for its first item alone.
    """
    starts = np.zeros(n_items + 2, np.uint32)
    for side in range(n_sides):
        for p in range(len(pairs)):
            starts[pairs[p, side] + 2] += 1
    for i in range(2, n_items + 2):
        starts[i] += starts[i - 1]
    entries = np.empty((n_sides * len(pairs), 2), np.uint32)
    for side in range(n_sides):
        for p in range(len(pairs)):
            slot = pairs[p, side] + 1
            entries[starts[slot], 0] = p
            entries[starts[slot], 1] = pairs[p, 1 - side]
            starts[slot] += 1
    return entries, starts[:-1]


@compiled
def gather_forces(
    embedded: Array, slopes: Array, entries: Array, starts: Array, first: int, out: Array
) -> None:
    """Add to `out` the sum of slope x (z_i - z_j) over the pairs of items `first` onward.

    Each item gathers from its own pairs, so threads never write to the same row.
    """
    _, n_metrics, rank = embedded.shape
    most = starts[first + len(out)] - starts[first]
    others, pulls = np.empty(most, np.uint32), np.empty(most, embedded.dtype)
    for row in range(len(out)):
        i = first + row
        if row + 1 < len(out) and slopes.nbytes > _CACHED_BYTES:
            for entry in range(starts[i + 1], starts[i + 2]):
                prefetch(slopes, entries[entry, 0])
        for k in range(n_metrics):
            # Most slopes are zero, in no order that a branch could predict.
            n_active = np.uint64(0)
            for entry in range(starts[i], starts[i + 1]):
                slope = slopes[entries[entry, 0], k]
                others[n_active], pulls[n_active] = entries[entry, 1], slope
                n_active += np.uint64(slope != 0)
            for c in range(0, rank, WIDTH):
                own, force = load(embedded, (i, k, c), rank - c), load(out, (row, k, c), rank - c)
                for a in range(n_active):
                    step = own - load(embedded, (others[a], k, c), rank - c)
                    force = force + spread(pulls[a]) * step
                store(out, (row, k, c), rank - c, force)


def sparse_overlaps(rows: sparse.csr_array, pairs: Array) -> Array:
    """(2, p), between sorted rows: the product, and the larger squared length on shared columns."""
    out = np.empty((2, len(pairs)), np.float32)
    stored = (np.asarray(rows.data, np.float32), np.asarray(rows.indices, np.int32))
    _overlaps(
        *stored, np.asarray(rows.indptr, np.int32), np.ascontiguousarray(pairs, np.uint32), out
    )
    return out


@compiled
def _overlaps(values: Array, columns: Array, starts: Array, pairs: Array, out: Array) -> None:
    for p in range(len(pairs)):
        if p + 2 * _PAIRS_AHEAD < len(pairs):  # the second items lie all over a large table
            prefetch(starts, pairs[p + 2 * _PAIRS_AHEAD, 1])
            ahead = pairs[p + _PAIRS_AHEAD, 1]
            for at in range(starts[ahead], starts[ahead + 1], CACHE_LINE // 4):
                prefetch(columns, at)
                prefetch(values, at)
        a, a_stop = np.uint64(starts[pairs[p, 0]]), np.uint64(starts[pairs[p, 0] + 1])
        b, b_stop = np.uint64(starts[pairs[p, 1]]), np.uint64(starts[pairs[p, 1] + 1])
        product = first = second = 0.0
        while a < a_stop and b < b_stop:
            left, right = columns[a], columns[b]
            if left == right:
                product += values[a] * values[b]
                first += values[a] ** 2
                second += values[b] ** 2
            a += np.uint64(left <= right)
            b += np.uint64(right <= left)
        out[0, p], out[1, p] = product, max(first, second)
