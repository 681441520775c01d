"""Limited-memory BFGS.

SciPy's costs more per iteration than our objective does, stops on float32 noise, and takes no
preconditioner, which the kinks of the l2,1 penalty need.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled

# A longer memory saves steps in a long descent, unless going through it costs more than they do.
_LONG_MEMORY, _SHORT_MEMORY, _MOST_FOR_LONG_MEMORY = 16, 8, 2**16
_PATIENCE = 5
_SUFFICIENT_DECREASE = 1e-4
_MOST_BACKTRACKS = 20


class Slope(NamedTuple):
    """A function's value and gradient. `mobility` scales each coordinate's step; 0 freezes it."""

    value: float
    gradient: Array
    mobility: Array


class Minimum(NamedTuple):
    point: Array
    values: list[float]
    converged: bool


def minimize(
    function: Callable[[Array], Slope],
    start: Array,
    max_iter: int,
    tol: float,
    keep_going: Callable[[Array], bool] = lambda point: True,
) -> Minimum:
    """Descend from `start`, a float64 vector, while `keep_going(point)` after each step.

    It has converged when the last few steps gained less than `tol` of the value each.
    """
    point, here = start, function(start)
    values = [here.value]
    is_long = max_iter > 2 * _LONG_MEMORY and len(start) <= _MOST_FOR_LONG_MEMORY
    steps = np.empty((_LONG_MEMORY if is_long else _SHORT_MEMORY, len(start)), np.float32)
    changes = np.empty_like(steps)
    stored = 0
    while len(values) <= max_iter:
        direction, descent = _direction(here.gradient, here.mobility, steps, changes, stored)
        if not stored:
            # Without curvature, try a step of a tenth of the point's length.
            reach = 0.1 * max(float(np.linalg.norm(point)), 1e-3)
            length = reach / max(float(np.linalg.norm(direction)), 1e-100)
        else:
            length = 1.0
        found = _backtrack(function, point, here.value, direction, descent, length)
        if found is None:
            if not stored:
                return Minimum(point, values[1:], True)
            stored = 0
            continue
        moved, there = found
        stored += _remember(point, moved, here.gradient, there.gradient, steps, changes, stored)
        point, here = moved, there
        values.append(here.value)
        if not keep_going(point):
            break
        gain = values[-1 - _PATIENCE] - here.value if len(values) > _PATIENCE else np.inf
        if gain <= _PATIENCE * tol * abs(here.value):
            return Minimum(point, values[1:], True)
    return Minimum(point, values[1:], False)


def _backtrack(
    function: Callable[[Array], Slope],
    point: Array,
    value: float,
    direction: Array,
    descent: float,
    length: float,
) -> tuple[Array, Slope] | None:
    for _ in range(_MOST_BACKTRACKS):
        if not -descent * length > 1e-15 * abs(value):
            break
        moved = point + length * direction
        there = function(moved)
        if there.value <= value + _SUFFICIENT_DECREASE * length * descent:
            return moved, there
        parabola_minimum = -0.5 * descent * length / (there.value - value - descent * length)
        length *= min(max(0.1, parabola_minimum), 0.5)
    return None


@compiled
def _remember(
    old: Array, new: Array, old_slope: Array, new_slope: Array, steps: Array, changes: Array, n: int
) -> bool:
    """Store a step and its change of gradient, at unit curvature, unless it has none."""
    curvature = step_size = change_size = 0.0
    for i in range(len(old)):
        step, change = new[i] - old[i], new_slope[i] - old_slope[i]
        curvature += step * change
        step_size += step * step
        change_size += change * change
    if not curvature > 1e-6 * np.sqrt(step_size * change_size):
        return False
    row, scale = n % len(steps), 1 / np.sqrt(curvature)
    for i in range(len(old)):
        steps[row, i] = (new[i] - old[i]) * scale
        changes[row, i] = (new_slope[i] - old_slope[i]) * scale
    return True


@compiled
def _direction(
    gradient: Array, mobility: Array, steps: Array, changes: Array, stored: int
) -> tuple[Array, float]:
    """The two-loop recursion; also returns the slope along the direction."""
    memory, size = steps.shape
    direction = np.empty(size)
    for i in range(size):
        direction[i] = -gradient[i]
    oldest = max(0, stored - memory)
    projections = np.empty(memory)
    for age in range(stored - 1, oldest - 1, -1):
        row, projection = age % memory, 0.0
        for i in range(size):
            projection += steps[row, i] * direction[i]
        for i in range(size):
            direction[i] -= projection * changes[row, i]
        projections[row] = projection
    curvature = 1.0
    if stored:
        row, curvature = (stored - 1) % memory, 0.0
        for i in range(size):
            curvature += mobility[i] * changes[row, i] * changes[row, i]
    for i in range(size):
        direction[i] *= mobility[i] / curvature
    for age in range(oldest, stored):
        row = age % memory
        projection = projections[row]
        for i in range(size):
            projection -= changes[row, i] * direction[i]
        for i in range(size):
            direction[i] += projection * steps[row, i]
    descent = 0.0
    for i in range(size):
        descent += gradient[i] * direction[i]
    return direction, descent
