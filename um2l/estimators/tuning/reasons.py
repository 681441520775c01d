"""Fitting to pairs or triplets: search for the reasons, then let held-out rows pick a plan."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from um2l.estimators.base import Training
from um2l.estimators.settings import Settings
from um2l.estimators.tuning.holdout import Holdout
from um2l.estimators.tuning.restarts import solve
from um2l.estimators.tuning.walk import clearly_lower, has_collapsed, walk_alpha
from um2l.model.arrays import Array
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal
from um2l.model.objective import Objective
from um2l.model.similarities import SIMILARITIES
from um2l.solvers import starts
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution
from um2l.solvers.pursuit.findings import Findings

AUTOMATIC_RANK = 32
_AUTOMATIC_RANK_OF_SEVERAL = 16
#: A gain in AUC or triplet accuracy below this is not worth giving up a sparse model for.
_NEGLIGIBLE = 0.003
_TRIAL_ITERATIONS, _TRIAL_TOL = 100, 1e-3
# Alphas times the root of the number of rows: the size of a useless feature's gradient.
_FIRST_ALPHA, _CONFINED_ALPHA = 0.2, 0.01
_LEAST_LINK_WEIGHT = 0.2


class Outcome(NamedTuple):
    """`weights` are the objective's. `check` has rows and their distances, as if unseen."""

    objective: Objective
    solution: Solution
    alpha: float
    weights: Array
    check: tuple[Array, Array] | None = None


class Plan(NamedTuple):
    """A `confined` plan keeps to the features that the search found, and discounts stray labels."""

    n_metrics: int
    diagonal: bool
    alpha: float
    confined: bool = False


def find_reasons(training: Training, judgements: Judgements, settings: Settings) -> Outcome:
    return _Planner(training, judgements, settings).fit()


@dataclass
class _Planner:
    training: Training
    judgements: Judgements
    settings: Settings
    _resized: dict[int, Findings] = field(default_factory=dict)
    _trials: dict[Plan, tuple[Solution, Array]] = field(default_factory=dict)

    def fit(self) -> Outcome:
        plan = self._choose()
        objective, start, warm = self._problem(plan, np.arange(len(self.judgements)))
        solution = solve(objective, start, self.settings, warm)
        outcome = Outcome(objective, solution, plan.alpha, self._weights(plan))
        if plan.confined or plan not in self._trials or self._holdout is None:
            return outcome
        unseen = np.sqrt(self._holdout.distances(self._trials[plan][0].metrics))
        seen = np.sqrt(self._holdout.distances(solution.metrics))
        rescaled = unseen * seen.mean() / max(unseen.mean(), 1e-30)
        return outcome._replace(check=(self._holdout.test, rescaled))

    def _choose(self) -> Plan:
        settings, root = self.settings, np.sqrt(len(self.judgements))
        count = settings.n_metrics or max(1, len(self._findings))
        forms = settings.forms(self.training.features.shape[1])
        if settings.alpha is not None:
            return Plan(count, forms[0], settings.alpha)
        first_alpha = 10 ** (round(2 * np.log10(_FIRST_ALPHA / root / settings.copies)) / 2)
        free, confined = Plan(count, forms[0], first_alpha), None
        may_confine = settings.parts.penalty.shrinks_to_zero and not settings.solver.needs_full_rank
        if may_confine and settings.parts.similarity != SIMILARITIES["ovs"] and len(self._findings):
            has_low_rank = self._findings.reasons.rank > 0
            diagonal = not has_low_rank if len(forms) > 1 else forms[0]
            alpha = float(f"{_CONFINED_ALPHA / root / settings.copies:.1g}")
            confined = Plan(count, diagonal, alpha, confined=True)
        if self._holdout is None or not settings.may_tune:
            return confined or free
        if confined is None:
            return self._fewest_metrics(self._best_free(free, forms))
        if self._losses(confined).mean() < _NEGLIGIBLE:
            return confined
        confined = self._fewest_metrics(confined)
        free = self._best_free(free._replace(n_metrics=confined.n_metrics), forms)
        if self._beats(free, confined, 2.0, _NEGLIGIBLE):
            return self._fewest_metrics(free)
        return confined

    def _best_free(self, plan: Plan, forms: list[bool]) -> Plan:
        plan = self._best_alpha(plan)
        for diagonal in forms[1:]:
            if self._beats(other := plan._replace(diagonal=diagonal), plan, 0.5):
                plan = self._best_alpha(other)
        return plan

    def _best_alpha(self, plan: Plan) -> Plan:
        def loss(alpha: float) -> float:
            losses = self._losses(tried := plan._replace(alpha=alpha))
            return np.inf if has_collapsed(self._trials[tried][0].metrics) else float(losses.mean())

        return plan._replace(alpha=walk_alpha(loss, plan.alpha, lambda: self.settings.may_tune))

    def _fewest_metrics(self, plan: Plan) -> Plan:
        """Drop metrics for as long as the held-out rows do not miss them."""
        best = plan
        while self.settings.n_metrics is None and plan.n_metrics > 1 and self.settings.may_tune:
            fewer = plan._replace(n_metrics=plan.n_metrics - 1)
            if self._beats(best, fewer, 1.0):
                break
            plan = fewer
            best = min(best, fewer, key=lambda tried: self._losses(tried).mean())
        return plan

    def _beats(self, challenger: Plan, holder: Plan, errors: float, margin: float = 0.0) -> bool:
        if not self.settings.may_tune:
            return False
        return clearly_lower(self._losses(challenger), self._losses(holder), errors, margin)

    def _losses(self, plan: Plan) -> Array:
        assert self._holdout is not None
        if plan not in self._trials:
            settings = self.settings
            settings.progress.set_description(f"trying alpha={plan.alpha:.2g}, K={plan.n_metrics}")
            objective, start, warm = self._problem(plan, self._holdout.train)
            budget = settings.tuning_budget(_TRIAL_ITERATIONS, _TRIAL_TOL)
            if settings.solver.needs_full_rank:
                budget = replace(budget, max_iter=settings.budget.max_iter)
            trial = settings.solver.solve(objective, start, budget, settings.rng, warm)
            self._trials[plan] = trial, self._holdout.losses(trial.metrics)
        return self._trials[plan][1]

    def _problem(self, plan: Plan, rows: Array) -> tuple[Objective, Solution, bool]:
        """The plan's objective on these rows, its start, and whether that has found its reasons."""
        used, local = replace(self.judgements, weights=self._weights(plan)).take(rows).renumbered()
        features = self.training.features
        features = features if len(used) == features.shape[0] else features[used]
        objective = Objective.build(features, local.constraints, self.settings.parts_at(plan.alpha))
        if plan.confined:
            start = self._confined_start(plan)
            return replace(objective, support=start.metrics.diagonals > 0), start, True
        searched = plan.n_metrics > 1 and not self.settings.solver.needs_full_rank
        if searched and len(self._found(plan.n_metrics)) == plan.n_metrics:
            start = self._found_start(plan, _AUTOMATIC_RANK_OF_SEVERAL)
            metrics = starts.jittered(start.metrics, 0.1, self.settings.rng)
            return objective, replace(start, metrics=metrics), True
        return objective, self._blind_start(plan, objective, anneal=searched), False

    def _found_start(self, plan: Plan, automatic_rank: int) -> Solution:
        rank = self.settings.rows(self.training.features.shape[1], automatic_rank)
        start = self._found(plan.n_metrics).start(None if plan.diagonal else rank)
        fixed = self.settings.parts.fixed_threshold
        if fixed is not None:
            return Solution(start.metrics.scaled(np.sqrt(fixed / start.threshold)), fixed)
        return start if self.judgements.links is not None else Solution(start.metrics)

    def _confined_start(self, plan: Plan) -> Solution:
        """If more metrics were asked for than there are reasons, some reasons get several."""
        found = self._found(plan.n_metrics)
        widest = int((found.reasons.weights > 0).sum(axis=1).max())
        start = self._found_start(plan, min(widest, 2 * AUTOMATIC_RANK))
        copies = start.metrics.select(np.arange(plan.n_metrics) % len(found))
        amount = 0.01 if len(found) == plan.n_metrics else 0.1
        metrics = starts.jittered(copies, amount, self.settings.rng).scaled(copies.diagonals > 0)
        return replace(start, metrics=metrics)

    def _blind_start(self, plan: Plan, objective: Objective, anneal: bool) -> Solution:
        """Equal weights; with `anneal`, the diagonal metrics that annealing makes of them."""
        settings, features = self.settings, objective.graph.features
        weights = starts.euclidean(features, plan.n_metrics)
        if plan.n_metrics > 1:
            weights = Diagonal(starts.jittered(weights, 0.5, settings.rng).parameters)
        if anneal:
            found = self._found(plan.n_metrics)
            if len(found):
                known = starts.revived(Diagonal(found.start(None).metrics.parameters))
                weights = Diagonal(np.vstack([known.parameters, weights.parameters[len(found) :]]))
            budget = settings.tuning_budget(_TRIAL_ITERATIONS, _TRIAL_TOL)
            start = starts.with_threshold(objective, weights)
            annealed = Annealed().solve(objective, start, budget, settings.rng).metrics
            if not has_collapsed(annealed):
                weights = starts.revived(Diagonal(annealed.parameters))
        if plan.diagonal:
            return starts.with_threshold(objective, weights)
        automatic = AUTOMATIC_RANK if plan.n_metrics == 1 else _AUTOMATIC_RANK_OF_SEVERAL
        rank = settings.rows(features.shape[1], automatic)
        return starts.with_threshold(
            objective, starts.as_factors(weights, rank, features, settings.rng)
        )

    def _weights(self, plan: Plan) -> Array:
        weights, links = self.judgements.weights, self.judgements.links
        if plan.confined:
            weights = weights * self._trust
        if links is None or self.settings.alpha is not None:
            return weights
        # Under a hinge, the best model for very rare links calls nothing a link.
        share = weights @ links / weights.sum()
        wanted = np.clip(share, _LEAST_LINK_WEIGHT, 1 - _LEAST_LINK_WEIGHT)
        return weights * np.where(links, wanted / share, (1 - wanted) / (1 - share))

    @cached_property
    def _trust(self) -> Array:
        found = self._found(self.settings.n_metrics or len(self._findings))
        return found.trust(self.training.features, self.judgements)

    def _found(self, count: int) -> Findings:
        if count not in self._resized:
            self._resized[count] = self._findings.resized(count)
        return self._resized[count]

    @cached_property
    def _findings(self) -> Findings:
        settings, space = self.settings, self.training.space
        settings.progress.set_description("searching for reasons")
        return Findings.of(
            self.training.features,
            space.sources,
            space.variances,
            self.judgements,
            settings.rank == "diagonal",
            settings.tuning_budget(_TRIAL_ITERATIONS, _TRIAL_TOL),
            settings.rng,
        )

    @cached_property
    def _holdout(self) -> Holdout | None:
        return Holdout.split(self.training.features, self.judgements, self.settings.rng)
