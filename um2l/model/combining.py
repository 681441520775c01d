"""Compiled ways to combine each pair's K squared distances, for similarities to build on."""

from collections.abc import Callable

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.exponentials import exp, log

#: A value for each pair, (p,), and its derivatives by the pair's squared distances, (p, K).
Combined = tuple[Array, Array]
Combine = Callable[[Array, float], Combined]

PAIRS_PER_TILE = 256
# exp(-18) is below float32's resolution, so such a metric has no say in a soft minimum.
_NEGLIGIBLE_EXPONENT = -18.0


def soft_minimum(squared: Array, temperature: float) -> Combined:
    return _filled(_extreme, squared, 1.0, float(temperature))


def soft_maximum(squared: Array, temperature: float) -> Combined:
    return _filled(_extreme, squared, -1.0, float(temperature))


def assigned_to(metrics: Array) -> Combine:
    """Each pair's distance under the one metric that it is assigned to."""
    return lambda squared, _: _filled(_pick, squared, metrics)


def _filled(kernel: Callable[..., None], squared: Array, *settings: object) -> Combined:
    # With a metric to a row, every step is a vector operation, exp and log included.
    out, shares = np.empty_like(squared[:, 0]), np.empty(squared.shape[::-1], squared.dtype)
    kernel(np.ascontiguousarray(squared), *settings, out, shares)
    return out, shares.T


@compiled
def _pick(squared: Array, metrics: Array, out: Array, shares: Array) -> None:
    shares[:] = 0
    for p, k in enumerate(metrics):
        out[p], shares[k, p] = squared[p, k], 1


@compiled
def _extreme(
    squared: Array, direction: float, temperature: float, out: Array, shares: Array
) -> None:
    n_metrics, real = len(shares), out.dtype.type
    sign, masses = real(direction), np.empty(PAIRS_PER_TILE, out.dtype)
    for start in range(0, len(squared), PAIRS_PER_TILE):
        tile = slice(start, min(start + PAIRS_PER_TILE, len(squared)))
        given, least = squared[tile], out[tile]
        size = len(given)
        for p in range(size):
            least[p], masses[p] = np.inf, 0
        for k in range(n_metrics):
            row = shares[k, tile]
            for p in range(size):
                row[p] = sign * given[p, k]
            for p in range(size):
                least[p] = min(least[p], row[p])
        if temperature == 0:
            for k in range(n_metrics):
                row = shares[k, tile]
                for p in range(size):  # a tie goes to the first
                    row[p] = (row[p] == least[p]) & (masses[p] == 0)
                    masses[p] += row[p]
        else:
            _soften(shares, tile, least, masses, real(temperature))
        for p in range(size):
            least[p] *= sign


@subroutine
def _soften(rows: Array, tile: slice, least: Array, masses: Array, temperature: float) -> None:
    """Turn `least`, the minimum of the `rows`, into a soft one, and the rows into their shares."""
    real = least.dtype.type
    floor, sharpness = real(_NEGLIGIBLE_EXPONENT), real(1 / temperature)
    for k in range(len(rows)):
        row = rows[k, tile]
        for p in range(len(least)):
            exponent = (least[p] - row[p]) * sharpness
            row[p] = exp(max(exponent, floor)) * real(exponent > floor)
            masses[p] += row[p]
    for p in range(len(least)):
        # The mean, not the sum, keeps a soft minimum of distances from going negative.
        least[p] -= temperature * log(masses[p] / real(len(rows)))
        masses[p] = real(1) / masses[p]
    for k in range(len(rows)):
        row = rows[k, tile]
        for p in range(len(least)):
            row[p] *= masses[p]
