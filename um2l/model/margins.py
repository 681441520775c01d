"""From the distances of a block of pairs to the loss of its constraints, and back to slopes."""

from typing import Any

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.exponentials import exp, log
from um2l.kernels.simd import leading, load, spread, store, total
from um2l.model.constraints import Block

MIN, MAX, SUM, ASSIGNED = range(4)

# exp(-18) is below float32's resolution, so such a metric has no say in a soft minimum.
_NEGLIGIBLE_EXPONENT = -18.0
_PAIRS_PER_TILE = 256
_FANS_PER_SUM = 32


def margin_loss(
    distances: Array,
    block: Block,
    operators: tuple[int, int],
    assigned: Array,
    threshold: float,
    temperature: float,
    corner: float,
    slopes: Array,
) -> tuple[float, float]:
    """The weighted loss of `block` and its derivative by the threshold.

    `slopes` receives the derivatives by `distances`, (p, K). `corner` is the width of the
    hinge's parabola.
    """
    n_pairs, n_metrics = distances.shape
    sides = operators[:1] if operators[0] == operators[1] or n_metrics == 1 else operators
    combined = np.empty((len(sides), n_pairs + 1), slopes.dtype)
    combined[:, -1] = threshold
    shares = np.empty((len(sides), n_metrics, n_pairs), slopes.dtype)
    if n_metrics == 1:
        combined[0, :-1] = distances[:, 0]
    else:
        distances = np.ascontiguousarray(distances, slopes.dtype)
        for side, operator in enumerate(sides):
            _combine(distances, operator, temperature, assigned, combined[side], shares[side])
    forces = np.zeros(combined.shape, slopes.dtype)
    fans = (block.close, block.far, block.widths, block.weights)
    loss, by_threshold = _hinge(combined[0], combined[-1], *fans, corner, forces[0], forces[-1])
    if n_metrics == 1:
        slopes[:, 0] = forces[0, :-1]
    else:
        _share_out(shares, forces, slopes)
    return loss, by_threshold


@compiled
def _combine(
    distances: Array, operator: int, temperature: float, assigned: Array, out: Array, shares: Array
) -> None:
    """Reduce each row of `distances` into `out`, and put the derivatives in `shares`, (K, p).

    With a metric to a row, every step is a vector operation, exp and log included.
    """
    n_metrics, real = len(shares), out.dtype.type
    sign = real(-1 if operator == MAX else 1)
    masses = np.empty(_PAIRS_PER_TILE, out.dtype)
    for start in range(0, len(distances), _PAIRS_PER_TILE):
        tile = slice(start, min(start + _PAIRS_PER_TILE, len(distances)))
        given, least = distances[tile], out[tile]
        size = len(given)
        if operator in (SUM, ASSIGNED):
            for p in range(size):
                least[p] = 0
                for k in range(n_metrics):
                    shares[k, start + p] = operator == SUM or assigned[start + p] == k
                    least[p] += shares[k, start + p] * given[p, k]
            continue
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


@compiled
def _share_out(shares: Array, forces: Array, slopes: Array) -> None:
    """Divide the force on each pair, side by side, among the metrics."""
    for start in range(0, len(slopes), _PAIRS_PER_TILE):
        tile = slice(start, start + _PAIRS_PER_TILE)
        out, pull, push = slopes[tile], forces[0, tile], forces[-1, tile]
        for k in range(slopes.shape[1]):
            row, far_row = shares[0, k, tile], shares[-1, k, tile]
            for p in range(len(out)):
                row[p] *= pull[p]
            for p in range(len(out) if len(shares) > 1 else 0):
                row[p] += far_row[p] * push[p]
            for p in range(len(out)):
                out[p, k] = row[p]


@compiled
def _hinge(
    as_close: Array,
    as_far: Array,
    close: Array,
    far: Array,
    widths: Array,
    weights: Array,
    corner: float,
    pull: Array,
    push: Array,
) -> tuple[float, float]:
    """The loss and its derivative by the threshold; those by the pairs go to `pull` and `push`."""
    real, threshold = pull.dtype.type, len(pull) - 1
    steepness = 1 / max(corner, 1e-30)
    shape = (0.0, 1.0, 0.5 * corner, steepness)
    zero, one = spread(real(0)), spread(real(1))
    simd_shape = (zero, one, spread(real(0.5 * corner)), spread(real(steepness)))
    losses = zero
    loss = by_threshold = 0.0
    t = np.uint64(0)
    while t < len(weights):
        distant, width = far[t], widths[t]
        if width == 1:
            near = close[t]
            force, cost = _hinged(1.0 + as_close[near] - as_far[distant], weights[t], shape)
            loss += cost
            pull[near] += force
            push[distant] -= force
            by_threshold += force * (int(near == threshold) - int(distant == threshold))
            t += np.uint64(1)
            continue
        # An anchor's targets face the same impostors, whose forces meanwhile stay in a register.
        room, forces = one - load(as_far, (distant,), width), zero
        while t < len(weights) and far[t] == distant and widths[t] == width:
            weight = leading(real(weights[t]), width)
            on_each, costs = _hinged(spread(as_close[close[t]]) + room, weight, simd_shape)
            pull[close[t]] += total(on_each)
            forces, losses = forces + on_each, losses + costs
            t += np.uint64(1)
            if t % np.uint64(_FANS_PER_SUM) == 0:  # short sums, for their precision
                loss, losses = loss + total(losses), zero
        store(push, (distant,), width, load(push, (distant,), width) - forces)
    return loss + total(losses), by_threshold


@subroutine
def _hinged(violation: Any, weight: Any, shape: tuple[Any, Any, Any, Any]) -> tuple[Any, Any]:
    """The derivative and the value of the weighted hinge, of numbers or of SIMD vectors."""
    zero, one, half_corner, steepness = shape
    violation = max(violation, zero)
    slope = min(violation * steepness, one)
    return weight * slope, weight * slope * (violation - half_corner * slope)
