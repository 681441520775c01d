"""A reason's distance as a sum of costs, one for each set of columns that is compared as one."""

import numpy as np

from um2l.comparisons.chosen import ComparisonList
from um2l.kernels.arrays import Array
from um2l.model.reasons import Reasons

#: A cost that is this far above the bias rules a link out.
RULED_OUT = 5


def costs_of(comparisons: ComparisonList, parameters: Array, steps: Array) -> Array:
    """(column sets, pairs), under the one reason that has these `parameters`."""
    low_rank = parameters[1:]
    costs = steps * (parameters[0, :, None] ** 2 * steps + low_rank.T @ (low_rank @ steps))
    return np.asarray(comparisons.set_members @ costs)


def usual_costs(
    comparisons: ComparisonList, reasons: Reasons, steps: Array, weights: Array
) -> Array:
    """(K, column sets): the mean cost, each cut off where it rules a link out."""
    limits = reasons.biases.clip(0) + RULED_OUT
    costs = (costs_of(comparisons, parameters, steps) for parameters in reasons.parameters)
    both = zip(costs, limits, strict=True)
    return np.array([np.average(each.clip(max=limit), 1, weights) for each, limit in both])
