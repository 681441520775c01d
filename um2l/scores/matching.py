"""Pair what was found with what is true, one to one."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def best_match(gain: np.ndarray) -> np.ndarray:
    """For each row of `gain` its column in the assignment of greatest total, or -1 for none."""
    match = np.full(len(gain), -1)
    rows, columns = linear_sum_assignment(gain, maximize=True)
    match[rows] = columns
    return match


def matched_gains(gain: np.ndarray) -> np.ndarray:
    """What each row gains under `best_match`. A row left without a column gains nothing."""
    return np.pad(gain, [(0, 0), (0, 1)])[np.arange(len(gain)), best_match(gain)]
