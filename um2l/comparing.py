"""The one test by which a method is called better or worse than another."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_LEVEL = 0.05


def compare(ours: ArrayLike, theirs: ArrayLike) -> Literal["better", "worse", "unclear"]:
    """A two-sided paired t-test at 5%, on scores of the same seeds or folds. Higher is better.

    A pair with a missing score is left out. Fewer than two pairs decide nothing.
    """
    gains = np.asarray(ours, dtype=float) - np.asarray(theirs, dtype=float)
    gains = gains[np.isfinite(gains)]
    if len(gains) < 2:
        return "unclear"
    margin = stdtrit(len(gains) - 1, 1 - _LEVEL / 2) * gains.std(ddof=1) / np.sqrt(len(gains))
    if abs(gains.mean()) <= margin:
        return "unclear"
    return "better" if gains.mean() > 0 else "worse"
