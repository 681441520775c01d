"""A candidate for pairs or triplets, turned into an objective and a start."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from um2l.fitting.search.findings import FoundReasons
from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal
from um2l.model.objective import Objective
from um2l.solvers import starts
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Budget, Solution

AUTOMATIC_RANK = 32
_AUTOMATIC_RANK_OF_SEVERAL = 16
_MOST_CONFINED_RANK = 64
_LEAST_LINK_WEIGHT = 0.2


class Candidate(NamedTuple):
    """If `confined`, it keeps to the features that the search found, and discounts stray labels."""

    n_metrics: int
    diagonal: bool
    alpha: float
    confined: bool = False


class Problem(NamedTuple):
    """`weights` are the objective's, by row. A `warm` start already has its reasons apart."""

    objective: Objective
    weights: Array
    start: Solution
    warm: bool


def trial_budget(settings: Settings) -> Budget:
    return settings.tuning_budget(max_iter=100, tol=1e-3)


@dataclass
class JudgedRows:
    """Judgements on the rows of `features`. `search` runs only if a candidate needs it."""

    features: Features
    judgements: Judgements
    settings: Settings
    search: Callable[[], FoundReasons]
    _resized: dict[int, FoundReasons] = field(default_factory=dict)

    @cached_property
    def findings(self) -> FoundReasons:
        self.settings.progress.set_description("searching for reasons")
        return self.search()

    def problem(self, candidate: Candidate) -> Problem:
        weights = self._weights(candidate)
        constraints = replace(self.judgements, weights=weights).constraints
        objective = Objective.build(
            self.features, constraints, self.settings.parts_at(candidate.alpha)
        )
        if candidate.confined:
            start = self._confined_start(candidate)
            objective = replace(objective, support=start.metrics.diagonals > 0)
            return Problem(objective, weights, start, warm=True)
        searched = candidate.n_metrics > 1 and not self.settings.solver.needs_full_rank
        if searched and len(self._found(candidate)) == candidate.n_metrics:
            start = self._found_start(candidate, _AUTOMATIC_RANK_OF_SEVERAL)
            metrics = starts.jittered(start.metrics, 0.1, self.settings.rng)
            return Problem(objective, weights, replace(start, metrics=metrics), warm=True)
        return Problem(
            objective, weights, self._blind_start(candidate, objective, searched), warm=False
        )

    def _found(self, candidate: Candidate) -> FoundReasons:
        if candidate.n_metrics not in self._resized:
            self._resized[candidate.n_metrics] = self.findings.resized(candidate.n_metrics)
        return self._resized[candidate.n_metrics]

    def _found_start(self, candidate: Candidate, automatic_rank: int) -> Solution:
        rank = self.settings.rows(self.features.shape[1], automatic_rank)
        start = self._found(candidate).start(None if candidate.diagonal else rank)
        fixed = self.settings.parts.fixed_threshold
        if fixed is not None:
            return Solution(start.metrics.scaled(np.sqrt(fixed / start.threshold)), fixed)
        return start if self.judgements.links is not None else Solution(start.metrics)

    def _confined_start(self, candidate: Candidate) -> Solution:
        """If more metrics were asked for than there are reasons, some reasons get several."""
        found = self._found(candidate)
        widest = int((found.by_feature.weights > 0).sum(axis=1).max())
        start = self._found_start(candidate, min(widest, _MOST_CONFINED_RANK))
        copies = start.metrics.select(np.arange(candidate.n_metrics) % len(found))
        amount = 0.01 if len(found) == candidate.n_metrics else 0.1
        metrics = starts.jittered(copies, amount, self.settings.rng).scaled(copies.diagonals > 0)
        return replace(start, metrics=metrics)

    def _blind_start(self, candidate: Candidate, objective: Objective, anneal: bool) -> Solution:
        """Equal weights; with `anneal`, what annealing makes of them and of any found reasons."""
        settings = self.settings
        weights = starts.euclidean(self.features, candidate.n_metrics)
        if candidate.n_metrics > 1:
            weights = starts.jittered(weights, 0.5, settings.rng)
        if anneal:
            if len(found := self._found(candidate)):
                known = starts.revived(found.start(None).metrics)
                weights = Diagonal(np.vstack([known.parameters, weights.parameters[len(found) :]]))
            start = starts.with_threshold(objective, weights)
            solver = settings.solver if isinstance(settings.solver, Annealed) else Annealed()
            annealed = solver.solve(objective, start, trial_budget(settings), settings.rng)
            if not has_collapsed(annealed.metrics):
                weights = starts.revived(annealed.metrics)
        if candidate.diagonal:
            return starts.with_threshold(objective, weights)
        automatic = AUTOMATIC_RANK if candidate.n_metrics == 1 else _AUTOMATIC_RANK_OF_SEVERAL
        rank = settings.rows(self.features.shape[1], automatic)
        factors = starts.as_factors(weights, rank, self.features, settings.rng)
        return starts.with_threshold(objective, factors)

    def _weights(self, candidate: Candidate) -> Array:
        weights, links = self.judgements.weights, self.judgements.links
        if candidate.confined:
            weights = weights * self._found(candidate).trust(self.features, self.judgements)
        if links is None or self.settings.alpha is not None:
            return weights
        # Under a hinge, the best model for very rare links calls nothing a link.
        share = weights @ links / weights.sum()
        wanted = np.clip(share, _LEAST_LINK_WEIGHT, 1 - _LEAST_LINK_WEIGHT)
        return weights * np.where(links, wanted / share, (1 - wanted) / (1 - share))
