"""The compiled loops of the objective.

They share one file because Numba's cache does not notice an edit to a callee in another.
Indices are unsigned, which spares the loops a test for negative positions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from um2l.model.arrays import Array
from um2l.model.lanes import WIDTH, load, spread, store, total

MIN, MAX, SUM, ASSIGNED = range(4)

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

# exp(-18) is below float32's resolution, so such a metric has no say in a soft minimum.
_NEGLIGIBLE_EXPONENT = -18.0


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the result beside the source or in the user's cache."""
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # neither place can be written to
        return njit(function, **_OPTIONS)


@compiled
def pair_distances(embedded: Array, pairs: Array, out: Array) -> None:
    """Squared distances, (p, K), between rows of `embedded`, (n, K, r)."""
    _, n_metrics, rank = embedded.shape
    last = rank - 1 - (rank - 1) % WIDTH if rank else 0
    rest = rank - last
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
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

    `slopes` receives the derivatives by `distances`, (p, K). Slot p of `close` and `far` stands
    for the threshold. `corner` is the width of the hinge's parabola.
    """
    n_pairs, n_metrics = distances.shape
    constraints = (close, far, weights, corner)
    if n_metrics == 1:
        only = np.empty(n_pairs + 1, slopes.dtype)
        only[:-1], only[-1] = distances[:, 0], threshold
        force = np.zeros(n_pairs + 1)
        loss = _hinge(only, only, *constraints, force, force)
        slopes[:, 0] = force[:-1]
        return loss, float(force[-1])
    sides = operators[:1] if operators[0] == operators[1] else operators
    combined = np.empty((len(sides), n_pairs + 1), slopes.dtype)
    combined[:, -1] = threshold
    shares = [
        _combine(distances, operator, temperature, assigned, out[:-1])
        for operator, out in zip(sides, combined, strict=True)
    ]
    forces = np.zeros(combined.shape)
    loss = _hinge(combined[0], combined[-1], *constraints, forces[0], forces[-1])
    by_pair = forces[:, :-1].astype(slopes.dtype)
    by_metric = shares[0] * by_pair[0]
    if len(sides) > 1:
        by_metric += shares[1] * by_pair[1]
    _transpose(by_metric, slopes)
    return loss, float(forces[:, -1].sum())


def _combine(
    distances: Array, operator: int, temperature: float, assigned: Array, out: Array
) -> Array:
    """Reduce each row of `distances` into `out`, and return the derivatives, (K, p).

    With a metric to a row, every step is a long vector operation, exp and log included.
    """
    n_pairs, n_metrics = distances.shape
    rows = np.empty((n_metrics, n_pairs), out.dtype)
    _transpose(distances, rows)
    if operator == SUM:
        rows.sum(axis=0, out=out)
        return np.ones_like(rows)
    if operator == ASSIGNED:
        out[:] = distances[np.arange(n_pairs), assigned]
        return (assigned == np.arange(n_metrics)[:, None]).astype(out.dtype)
    (np.maximum if operator == MAX else np.minimum).reduce(rows, out=out)
    if temperature == 0:
        wins, taken = rows == out, np.zeros(n_pairs, bool)
        for won in wins:  # a tie goes to the first
            won &= ~taken
            taken |= won
        return wins.astype(out.dtype)
    signed_temperature = temperature if operator == MAX else -temperature
    rows -= out
    rows *= 1 / signed_temperature
    has_say = rows > _NEGLIGIBLE_EXPONENT
    np.exp(rows.clip(_NEGLIGIBLE_EXPONENT, 0, out=rows), out=rows)
    rows *= has_say
    mass = rows.sum(axis=0)
    rows /= mass
    # The mean, not the sum, keeps a soft minimum of distances from going negative.
    out += signed_temperature * np.log(mass / n_metrics)
    return rows


@compiled
def _transpose(matrix: Array, out: Array) -> None:
    """Several times quicker than NumPy's copy when one side is short."""
    n_rows, n_columns = matrix.shape
    if n_rows < n_columns:
        for i in range(n_rows):
            for j in range(n_columns):
                out[j, i] = matrix[i, j]
    else:
        for j in range(n_columns):
            for i in range(n_rows):
                out[j, i] = matrix[i, j]


@compiled
def _hinge(
    as_close: Array,
    as_far: Array,
    close: Array,
    far: Array,
    weights: Array,
    corner: float,
    pull: Array,
    push: Array,
) -> float:
    """The loss; its derivatives by `as_close` and `as_far` are added to `pull` and `push`."""
    loss = 0.0
    steepness = 1 / max(corner, 1e-30)
    for t in range(len(weights)):
        near, distant = close[t], far[t]
        violation = max(1.0 + as_close[near] - as_far[distant], 0.0)
        slope = min(violation * steepness, 1.0)
        force = weights[t] * slope
        loss += force * (violation - 0.5 * corner * slope)
        pull[near] += force
        push[distant] -= force
    return loss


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
    most = 0
    for i in range(first, first + len(out)):
        most = max(most, starts[i + 1] - starts[i])
    others, pulls = np.empty(most, np.uint32), np.empty(most, embedded.dtype)
    for row in range(len(out)):
        i = first + row
        for k in range(n_metrics):
            # Most slopes are zero, in no order that a branch could predict.
            n_active = np.uint64(0)
            for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                slope = slopes[entries[entry, 0], k]
                others[n_active], pulls[n_active] = entries[entry, 1], slope
                n_active += np.uint64(slope != 0)
            for c in range(0, rank, WIDTH):
                own, force = load(embedded, (i, k, c), rank - c), load(out, (row, k, c), rank - c)
                for a in range(n_active):
                    step = own - load(embedded, (others[a], k, c), rank - c)
                    force = force + spread(pulls[a]) * step
                store(out, (row, k, c), rank - c, force)
