"""The compiled loops of the objective.

They share one file because Numba's cache does not notice an edit to a callee in another.
Indices are unsigned, which spares the loops a test for negative positions.
"""

import numpy as np
from numba import njit

from um2l.model.arrays import Array

MIN, MAX, SUM, ASSIGNED = range(4)

compiled = njit(
    cache=True, nogil=True, fastmath={"reassoc", "contract", "arcp", "nsz"}, error_model="numpy"
)

# exp(-18) is below float32's resolution, so such a metric has no say in a soft minimum.
_NEGLIGIBLE_EXPONENT = -18.0


@compiled
def pair_distances(embedded: Array, pairs: Array, out: Array) -> None:
    """Squared distances, (p, K), between rows of `embedded`, (n, K, r)."""
    _, n_metrics, rank = embedded.shape
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        for k in range(n_metrics):
            total = embedded.dtype.type(0)
            for c in range(rank):
                step = embedded[i, k, c] - embedded[j, k, c]
                total += step * step
            out[p, k] = total


@compiled
def _combine(
    distances: Array, operator: int, temperature: float, assigned: Array, shares: Array, out: Array
) -> None:
    """Reduce each row of `distances` into `out`; `shares` gets the derivatives."""
    n_pairs, n_metrics = distances.shape
    real = distances.dtype.type
    sign = real(1 if operator == MAX else -1)
    sharpness = real(1 / temperature if temperature > 0 else 0)
    for p in range(n_pairs):
        if operator == SUM:
            out[p] = 0
            for k in range(n_metrics):
                out[p] += distances[p, k]
                shares[p, k] = 1
            continue
        extreme, winner = sign * distances[p, 0], 0
        for k in range(1, n_metrics):
            signed = sign * distances[p, k]
            winner = k if signed > extreme else winner
            extreme = max(signed, extreme)
        if operator == ASSIGNED or temperature == 0:
            winner = assigned[p] if operator == ASSIGNED else winner
            out[p] = distances[p, winner]
            for k in range(n_metrics):
                shares[p, k] = k == winner
            continue
        total = real(0)
        for k in range(n_metrics):
            exponent = (sign * distances[p, k] - extreme) * sharpness
            share = np.exp(exponent) if exponent > _NEGLIGIBLE_EXPONENT else real(0)
            shares[p, k] = share
            total += share
        for k in range(n_metrics):
            shares[p, k] /= total
        # The mean, not the sum, keeps a soft minimum of distances from going negative.
        out[p] = sign * (extreme + temperature * np.log(total / real(n_metrics)))


@compiled
def margin_loss(
    distances: Array,
    close: Array,
    far: Array,
    weights: Array,
    operators: tuple[int, int],
    assigned: Array,
    threshold: float,
    temperature: float,
    corner: float,
    slopes: Array,
) -> tuple[float, float]:
    """The weighted loss of a block of constraints and its derivative by the threshold.

    `slopes` receives the derivatives by `distances`, (p, K), which is overwritten. Slot p of
    `close` and `far` stands for the threshold. `corner` is the width of the hinge's parabola.
    """
    n_pairs, n_metrics = distances.shape
    as_close = np.empty(n_pairs + 1, distances.dtype)
    as_far = as_close
    pull = np.zeros(n_pairs + 1)
    push = pull
    two_operators = n_metrics > 1 and operators[0] != operators[1]
    if n_metrics == 1:
        for p in range(n_pairs):
            as_close[p] = distances[p, 0]
            slopes[p, 0] = 1
    else:
        _combine(distances, operators[0], temperature, assigned, slopes, as_close)
    if two_operators:
        as_far = np.empty(n_pairs + 1, distances.dtype)
        push = np.zeros(n_pairs + 1)
        _combine(distances, operators[1], temperature, assigned, distances, as_far)
    as_close[n_pairs] = as_far[n_pairs] = threshold

    loss = 0.0
    steepness = 1 / max(corner, 1e-30)
    for t in range(len(weights)):
        violation = max(1.0 + as_close[close[t]] - as_far[far[t]], 0.0)
        slope = min(violation * steepness, 1.0)
        force = weights[t] * slope
        loss += force * (violation - 0.5 * corner * slope)
        pull[close[t]] += force
        push[far[t]] -= force

    for p in range(n_pairs):
        for k in range(n_metrics):
            slopes[p, k] *= pull[p]
            if two_operators:
                slopes[p, k] += push[p] * distances[p, k]
    return loss, float(pull[n_pairs] + (push[n_pairs] if two_operators else 0.0))


@compiled
def incidence(pairs: Array, n_items: int) -> tuple[Array, Array]:
    """For each item its (pair, other item) entries, and where each item's entries start."""
    starts = np.zeros(n_items + 2, np.int64)
    for p in range(len(pairs)):
        starts[pairs[p, 0] + 2] += 1
        starts[pairs[p, 1] + 2] += 1
    for i in range(2, n_items + 2):
        starts[i] += starts[i - 1]
    entries = np.empty((2 * len(pairs), 2), np.uint32)
    for p in range(len(pairs)):
        for side in range(2):
            item = pairs[p, side]
            entries[starts[item + 1], 0] = p
            entries[starts[item + 1], 1] = pairs[p, 1 - side]
            starts[item + 1] += 1
    return entries, starts[: n_items + 1]


@compiled
def gather_forces(
    embedded: Array, slopes: Array, entries: Array, starts: Array, first: int, out: Array
) -> None:
    """Add to `out` the sum of slope x (z_i - z_j) over the pairs of items `first` onward.

    Each item gathers from its own pairs, so threads never write to the same row.
    """
    _, n_metrics, rank = embedded.shape
    for row in range(len(out)):
        i = np.uint64(first + row)
        for entry in range(np.uint64(starts[first + row]), np.uint64(starts[first + row + 1])):
            p, j = entries[entry, 0], entries[entry, 1]
            for k in range(n_metrics):
                slope = slopes[p, k]
                if slope != 0:
                    for c in range(rank):
                        out[row, k, c] += slope * (embedded[i, k, c] - embedded[j, k, c])
