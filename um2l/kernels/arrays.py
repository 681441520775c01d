"""Type names and the few operations that dense and sparse features spell differently."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Array = NDArray[Any]
type Features = Array | sparse.csr_array

CACHE_LINE = 64

# glibc gives freed blocks back to the system unless it has once freed a larger one, and taking
# them anew costs more than the arithmetic on them. These pages are never touched.
np.empty(30 * 2**20, np.uint8)


def aligned(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """An empty array that starts on a cache line, so that a vector is read from one and not two."""
    room = np.empty(prod(shape) * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, offset=-room.ctypes.data % CACHE_LINE)


def dense(rows: Features) -> Array:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def scale_columns(rows: Features, factors: Array) -> Features:
    if isinstance(rows, np.ndarray):
        return rows * factors
    values = rows.data * factors[rows.indices]
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def squared_lengths(rows: Features) -> Array:
    if isinstance(rows, np.ndarray):
        return np.einsum("ij,ij->i", rows, rows)
    return (rows * rows).sum(axis=1)


def renumbered(positions: Array) -> tuple[Array, Array]:
    """The distinct `positions` in order, and each position's place among them."""
    size = int(positions.max(initial=0)) + 1
    if size > 16 * positions.size:  # a few among many are sorted sooner than marked
        used, places = np.unique(positions, return_inverse=True)
        return used, places.reshape(positions.shape)
    is_used = np.zeros(size, bool)
    is_used[positions] = True
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[positions]


def spans(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into nearly equal slices of at most `size`.

    Several come in an even number, so that two threads finish together.
    """
    count = min(length, 2 * -(-length // (2 * size))) if length > size else 1
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]
