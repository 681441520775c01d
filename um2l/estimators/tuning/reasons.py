"""Fitting to pairs or triplets."""

from typing import NamedTuple

from um2l.estimators.settings import Settings
from um2l.estimators.tuning.restarts import solve
from um2l.model.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective
from um2l.solvers import starts
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution

AUTOMATIC_RANK = 8


class Outcome(NamedTuple):
    objective: Objective
    solution: Solution
    alpha: float
    held_out_distances: Array | None = None


def find_reasons(features: Features, judgements: Judgements, settings: Settings) -> Outcome:
    alpha = 1e-3 if settings.alpha is None else settings.alpha
    objective = Objective.build(features, judgements.constraints, settings.parts_at(alpha))
    start = starts.euclidean(features, settings.n_metrics or 3)
    if start.n_metrics > 1:
        start = starts.with_threshold(objective, starts.jittered(start, 0.5, settings.rng))
        start = starts.revived(
            Annealed()
            .solve(objective, start, settings.tuning_budget(300, 1e-4), settings.rng)
            .metrics
        )
    if settings.rank != "diagonal":
        rank = settings.rows(features.shape[1], AUTOMATIC_RANK)
        start = starts.as_factors(start, rank, features, settings.rng)
    solution = solve(objective, starts.with_threshold(objective, start), settings, False)
    return Outcome(objective, solution, alpha)
