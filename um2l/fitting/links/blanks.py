"""What a blank costs where training could not show it."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from um2l.comparisons.base import BLANK
from um2l.comparisons.chosen import ComparisonList
from um2l.kernels.arrays import Array
from um2l.model.reasons import Reasons


def with_blank_costs(
    reasons: Reasons, comparisons: ComparisonList, steps: Array, weights: Array
) -> Reasons:
    """Make a pair with a blank as likely, under each reason, as the same pair with random cells.

    `steps` and `weights` are of pairs that stand for all pairs.
    """
    parameters, owners = reasons.parameters.copy(), comparisons.owners
    blanks = np.flatnonzero([comparison == BLANK for comparison in comparisons.comparisons])
    columns = np.unique([key[1].hex() for key in comparisons.keys], return_inverse=True)[1]
    for k, used in enumerate(reasons.weights > 0):
        reason = reasons.select([k])
        level = reason.biases[0] + np.logaddexp(0, reason.miss)
        wanted = weights @ expit(level - reason.squared_distances(steps)[:, 0])
        for at in blanks:
            own = owners == owners[at]
            if not used[own].any() or used[blanks[columns[blanks] == columns[at]]].any():
                continue
            rest = level - reason.masked(~own[None]).squared_distances(steps)[:, 0]

            def excess(cost: float, rest: Array = rest, wanted: float = wanted) -> float:
                return float(weights @ expit(rest - cost) - wanted)

            most = float(max(rest.max(), 0) + 50)
            if excess(0) > 0:
                cost = brentq(excess, 0, most, xtol=1e-3) if excess(most) < 0 else most
                parameters[k, 0, at] = np.sqrt(cost)
    return replace(reasons, parameters=parameters)
