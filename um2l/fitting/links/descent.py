"""Maximising the penalised likelihood: of the reasons alone, or along with popularity."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from um2l.fitting.links.popularity import Popularity
from um2l.kernels.arrays import Array
from um2l.model.likelihood import PairLikelihood, odds_of
from um2l.model.reasons import Reasons
from um2l.solvers.base import Budget, Solution
from um2l.solvers.lbfgs import Minimum, Slope, minimize

#: The leaks and misses that are tried afresh: far below their best, they have no gradient.
LEVELS = np.arange(-8.0, 3.0)
# Past this size a reason's penalty grows as its log, or a narrow tolerance could never be learned.
_LARGE_REASON = 100.0
# How far the penalty's kink slows a comparison that is near zero.
_STIFFNESS = 30.0


class Descent(NamedTuple):
    reasons: Reasons
    popularity: Popularity | None
    minimum: Minimum


def descend(
    likelihood: PairLikelihood,
    start: Reasons,
    strength: float,
    budget: Budget,
    popularity: Popularity | None = None,
    hold_levels: bool = False,
) -> Descent:
    """Minimise the loss + `strength` x the l2,1 penalty, on the comparisons that `start` uses."""
    start = start.uncombined(~likelihood.steps.signed)
    shape, size = start.parameters.shape, start.parameters.size
    levels = slice(size, size + len(start) + 2)
    total = float(likelihood.weights.sum())
    free = np.repeat(start.weights[:, None] > 0, shape[1], axis=1)
    free[:, 1:] &= likelihood.steps.signed
    popular = popularity.coordinates() if popularity and popularity.is_used else None

    def unpack(point: Array) -> Reasons:
        *biases, leak, miss = point[levels]
        return Reasons(point[:size].reshape(shape), np.array(biases), leak, miss)

    def function(point: Array) -> Slope:
        reasons, cost, by_popularity = unpack(point), 0.0, np.empty(0)
        if popular is None:
            found = likelihood.gradient(reasons)
        else:
            now = popular.popularity(point[levels.stop :])
            found = likelihood.with_popularity(now.values).gradient(reasons)
            cost, by_popularity = popular.penalised(
                now, likelihood.by_item(found.by_pairs, len(now.own))
            )
        penalty, by_rows, stiffness = _penalty(reasons)
        mobility = np.full(len(point), likelihood.noise**2)
        mobility[:size] = (free / (1 + _STIFFNESS * strength / total * stiffness)).ravel()
        mobility[levels] = not hold_levels
        by_rows = (found.by_parameters + strength * by_rows) * free
        gradient = np.concatenate([by_rows.ravel(), found.by_levels, by_popularity])
        return Slope(found.value + strength * penalty + cost, gradient, mobility)

    def keep_going(point: Array) -> bool:
        budget.on_step(lambda: Solution(unpack(point).parts[0]))
        return not budget.out_of_time

    parts = [start.parameters.ravel(), start.biases, [start.leak, start.miss]]
    first = np.concatenate([*parts, popular.start if popular else []])
    found = minimize(
        function, first, 0 if budget.out_of_time else budget.max_iter, budget.tol, keep_going
    )
    if popular:
        popularity = popular.popularity(found.point[levels.stop :])
    return Descent(unpack(found.point), popularity, found)


def with_best_levels(likelihood: PairLikelihood, reasons: Reasons) -> Reasons:
    explained = likelihood.steps.odds(reasons).sum(axis=0, keepdims=True)

    def loss(leak: float, miss: float) -> float:
        return float(likelihood.losses(explained, likelihood.settled + odds_of(leak), miss)[0])

    leak = min([reasons.leak, *LEVELS], key=lambda level: loss(level, reasons.miss))
    miss = min([reasons.miss, *LEVELS], key=lambda level: loss(leak, level))
    return replace(reasons, leak=max(float(leak), LEVELS[0]), miss=max(float(miss), LEVELS[0]))


def _penalty(reasons: Reasons) -> tuple[float, Array, Array]:
    """The penalty, its derivative by the parameters, and their curvature near its kink."""
    norms, gradient = reasons.parameters[:, 0] ** 2, 2 * reasons.parameters
    stiffness = np.zeros(gradient.shape)
    if reasons.rank:
        low_rank = reasons.parts[1]
        lengths = np.sqrt(low_rank.squared_row_norms() + 1e-12)
        norms, stiffness[:, 1:] = norms + lengths, 1 / lengths[:, None]
        gradient[:, 1:] = low_rank.row_norm_gradient(0.5 / lengths)
    sizes = norms.sum(axis=1) / _LARGE_REASON
    relief = 1 / (1 + sizes[:, None, None])
    return float(_LARGE_REASON * np.log1p(sizes).sum()), gradient * relief, stiffness * relief
