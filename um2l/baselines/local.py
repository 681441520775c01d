"""Distances under a metric that belongs to one end of the pair.

With M_i = sum_b w_ib B_b, the squared distance from x_i to any y is x_i' M_i x_i - 2 (M_i x_i)' y
+ sum_b w_ib y' B_b y. That is one inner product, so the ordinary tiled search serves.
"""

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled
from um2l.neighbors.search import View


def owner_view(points: Array, pulled: Array, weights: Array) -> View:
    """The end that owns the metric: `pulled` holds M_i x_i, and `weights` w_ib."""
    joined = np.hstack([pulled, -0.5 * weights], dtype=np.float32)
    lengths = np.einsum("ij,ij->i", points, pulled).astype(np.float32)
    return View(joined, np.zeros_like(lengths), lengths)


def other_view(points: Array, basis_lengths: Array) -> View:
    """The other end: `basis_lengths` holds y' B_b y."""
    zeros = np.zeros(len(points), np.float32)
    return View(np.hstack([points, basis_lengths], dtype=np.float32), zeros, zeros)


def mixture_views(points: Array, factors: Array, weights: Array) -> tuple[View, View]:
    """`points` as owners and as others, where the B_b are L_b' L_b for `factors`, (m, r, d)."""
    pulled, lengths = np.zeros_like(points), np.empty((len(points), len(factors)), points.dtype)
    for b, factor in enumerate(factors):
        product = points @ (factor.T @ factor).astype(points.dtype)
        pulled += weights[:, b, None] * product
        lengths[:, b] = np.einsum("ij,ij->i", points, product)
    return owner_view(points, pulled, weights), other_view(points, lengths)


@compiled
def weighted_distances(points: Array, roots: Array, pairs: Array) -> Array:
    """Squared distances, (p, 1), each coordinate scaled by the first item's row of `roots`."""
    out = np.empty((len(pairs), 1), points.dtype)
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        total = points.dtype.type(0)
        for c in range(points.shape[1]):
            step = roots[i, c] * (points[i, c] - points[j, c])
            total += step * step
        out[p, 0] = total
    return out


@compiled
def root_gradient(points: Array, roots: Array, pairs: Array, slopes: Array) -> Array:
    """The derivative by `roots`, given those by `weighted_distances`."""
    out = np.zeros_like(roots)
    for p in range(len(pairs)):
        if slopes[p, 0] != 0:
            i, j, force = pairs[p, 0], pairs[p, 1], slopes[p, 0] + slopes[p, 0]
            for c in range(points.shape[1]):
                step = points[i, c] - points[j, c]
                out[i, c] += force * roots[i, c] * step * step
    return out
