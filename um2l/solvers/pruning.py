"""Exact zeros for a solver that only approaches them."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from um2l.model.metrics import Metrics
from um2l.model.objective import Objective
from um2l.solvers.base import Solution


def drop_features(objective: Objective, solution: Solution, tol: float) -> Solution:
    """Zero the shortest rows of the metrics, as many as raise the objective by at most `tol`."""
    metrics = solution.metrics
    norms = metrics.squared_row_norms()
    # The longest row always stays, so that some metric is left to measure with.
    cuts = np.unique(norms[norms > 0])[:-1]

    def without_rows_up_to(cut: float) -> Metrics:
        return metrics.scaled(norms > cut)

    allowed = objective.value(metrics, solution.threshold) * (1 + tol)
    count = bisect_left(
        range(len(cuts)),
        True,
        key=lambda i: objective.value(without_rows_up_to(cuts[i]), solution.threshold) > allowed,
    )
    return replace(solution, metrics=without_rows_up_to(cuts[count - 1] if count else 0.0))
