"""Comparing candidates by their held-out losses."""

from collections.abc import Callable

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.metrics import Metrics

_STEPS_PER_DECADE = 2
_LEAST_GAIN = 0.001
_WEAKEST, _STRONGEST = 1e-6, 10.0


def search_alpha(
    loss: Callable[[float], float], first: float, keep_going: Callable[[], bool]
) -> float:
    """Step from `first` by half decades while `loss` falls. Infinity means far too strong."""
    best, lowest = first, loss(first) if keep_going() else np.inf
    for direction in (-1, 1):
        while keep_going():
            alpha = float(f"{best * 10 ** (direction / _STEPS_PER_DECADE):.12g}")
            if not _WEAKEST <= alpha <= _STRONGEST:
                break
            value = loss(alpha)
            if np.isfinite(lowest) and value >= (1 - _LEAST_GAIN) * lowest:
                break
            best, lowest = alpha, value
        if best != first:
            break
    return best


def clearly_lower(losses: Array, rival: Array, errors: float = 1.0, margin: float = 0.0) -> bool:
    """Whether paired `losses` are below `rival`'s by this many standard errors, and by `margin`."""
    gains = rival - losses
    return bool(gains.mean() > max(margin, errors * gains.std() / np.sqrt(len(gains))))


def has_collapsed(metrics: Metrics) -> bool:
    """Whether the penalty has shrunk every distance far below the margin."""
    return bool(metrics.diagonals.sum(axis=1).max() < 1e-2)
