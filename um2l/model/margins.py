"""From the distances of a block of pairs to the loss of its constraints, and back to slopes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.simd import leading, load, spread, store, total
from um2l.model.combining import PAIRS_PER_TILE, Combine
from um2l.model.constraints import Block

_FANS_PER_SUM = 32


def margin_loss(
    distances: Array,
    block: Block,
    sides: Sequence[Combine],
    threshold: float,
    temperature: float,
    corner: float,
    slopes: Array,
) -> tuple[float, float]:
    """The weighted loss of `block` and its derivative by the threshold.

    `sides` combine the distances of a close pair and then, if that differs, of a far one.
    `slopes` receives the derivatives by `distances`, (p, K). `corner` is the width of the
    hinge's parabola.
    """
    n_pairs, n_metrics = distances.shape
    combined = np.empty((1 if n_metrics == 1 else len(sides), n_pairs + 1), slopes.dtype)
    combined[:, -1] = threshold
    shares = []
    if n_metrics == 1:
        combined[0, :-1] = distances[:, 0]
    else:
        distances = np.ascontiguousarray(distances, slopes.dtype)
        for side, combine in enumerate(sides):
            combined[side, :-1], derivatives = combine(distances, temperature)
            shares.append(np.ascontiguousarray(derivatives.T, slopes.dtype))
    forces = np.zeros(combined.shape, slopes.dtype)
    fans = (block.close, block.far, block.widths, block.weights)
    loss, by_threshold = _hinge(combined[0], combined[-1], *fans, corner, forces[0], forces[-1])
    if n_metrics == 1:
        slopes[:, 0] = forces[0, :-1]
    else:
        _share_out(shares[0], shares[-1], forces, slopes)
    return loss, by_threshold


@compiled
def _share_out(close_shares: Array, far_shares: Array, forces: Array, slopes: Array) -> None:
    """Divide the force on each pair, side by side, among the metrics."""
    row = np.empty(PAIRS_PER_TILE, slopes.dtype)
    for start in range(0, len(slopes), PAIRS_PER_TILE):
        tile = slice(start, start + PAIRS_PER_TILE)
        out, pull, push = slopes[tile], forces[0, tile], forces[-1, tile]
        for k in range(slopes.shape[1]):
            close_row, far_row = close_shares[k, tile], far_shares[k, tile]
            for p in range(len(out)):
                row[p] = close_row[p] * pull[p]
            for p in range(len(out) if len(forces) > 1 else 0):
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
