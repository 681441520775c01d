"""A candidate for pairs or triplets, turned into an objective and a start."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.model.objective import Objective
from um2l.solvers import starts
from um2l.solvers.base import Budget, Solution

AUTOMATIC_RANK = 32
_AUTOMATIC_RANK_OF_SEVERAL = 16
_LEAST_LINK_WEIGHT = 0.2


class Candidate(NamedTuple):
    diagonal: bool
    alpha: float


class Problem(NamedTuple):
    """`weights` are the objective's, by row. A `warm` start already has its reasons apart."""

    objective: Objective
    weights: Array
    start: Solution
    warm: bool


def trial_budget(settings: Settings) -> Budget:
    return settings.tuning_budget(max_iter=100, tol=1e-3)


@dataclass(frozen=True)
class JudgedRows:
    """Judgements on the rows of `features`. `found` has the reasons of a search, if one ran."""

    features: Features
    judgements: Judgements
    settings: Settings
    n_metrics: int
    found: Solution | None

    def problem(self, candidate: Candidate) -> Problem:
        weights = self._weights()
        constraints = replace(self.judgements, weights=weights).constraints
        parts = self.settings.parts_at(candidate.alpha)
        objective = Objective.build(self.features, constraints, parts)
        if self.found is None:
            return Problem(objective, weights, self._blind_start(candidate, objective), warm=False)
        return Problem(objective, weights, self._found_start(candidate, self.found), warm=True)

    def _found_start(self, candidate: Candidate, found: Solution) -> Solution:
        settings, metrics = self.settings, found.metrics
        rank = settings.rows(self.features.shape[1], _AUTOMATIC_RANK_OF_SEVERAL)
        shaped: Metrics = Diagonal.from_weights(metrics.diagonals)
        if not candidate.diagonal and isinstance(metrics, Diagonal):
            shaped = starts.as_factors(metrics, rank, self.features, settings.rng)
        elif not candidate.diagonal:
            rows = metrics.parameters[:, :rank]
            shaped = Factored(np.pad(rows, [(0, 0), (0, rank - rows.shape[1]), (0, 0)]))
        threshold = settings.parts.fixed_threshold or found.threshold
        shaped = starts.jittered(
            shaped.scaled(np.sqrt(threshold / found.threshold)), 0.1, settings.rng
        )
        return Solution(shaped, 0.0 if self.judgements.links is None else threshold)

    def _blind_start(self, candidate: Candidate, objective: Objective) -> Solution:
        """Equal weights or, for several metrics, what annealing makes of random ones."""
        settings = self.settings
        weights = starts.euclidean(self.features, self.n_metrics)
        if self.n_metrics > 1:
            weights = starts.jittered(weights, 0.5, settings.rng)
        if self.n_metrics > 1 and not settings.solver.needs_full_rank:
            start = starts.with_threshold(objective, weights)
            annealed = settings.solver.solve(objective, start, trial_budget(settings), settings.rng)
            if not has_collapsed(annealed.metrics):
                weights = starts.revived(annealed.metrics)
        if candidate.diagonal:
            return starts.with_threshold(objective, weights)
        automatic = AUTOMATIC_RANK if self.n_metrics == 1 else _AUTOMATIC_RANK_OF_SEVERAL
        rank = settings.rows(self.features.shape[1], automatic)
        factors = starts.as_factors(weights, rank, self.features, settings.rng)
        return starts.with_threshold(objective, factors)

    def _weights(self) -> Array:
        weights, links = self.judgements.weights, self.judgements.links
        if links is None or self.settings.alpha is not None:
            return weights
        # Under a hinge, the best model for very rare links calls nothing a link.
        share = weights @ links / weights.sum()
        wanted = np.clip(share, _LEAST_LINK_WEIGHT, 1 - _LEAST_LINK_WEIGHT)
        return weights * np.where(links, wanted / share, (1 - wanted) / (1 - share))
