"""Fitting to pairs or triplets: search for the reasons, and let held-out rows pick a plan."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from um2l.estimators.base import Training
from um2l.estimators.settings import Settings
from um2l.estimators.tuning.holdout import Holdout
from um2l.estimators.tuning.plans import JudgedRows, Plan, trial_budget
from um2l.estimators.tuning.restarts import solve
from um2l.estimators.tuning.walk import clearly_lower, has_collapsed, walk_alpha
from um2l.model.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.metrics import Metrics
from um2l.model.objective import Objective
from um2l.model.similarities import SIMILARITIES
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution
from um2l.solvers.pursuit.findings import LOW_RANK, Findings

# Gains in AUC or triplet accuracy: too small to look for, and worth giving up sparse reasons for.
_NEGLIGIBLE, _WORTH_DENSE_METRICS = 0.003, 0.01
_COLUMNS_OF_PLAIN_REASONS, _ERROR_OF_PLAIN_REASONS = 2, 0.15
# Alpha times the root of the number of rows, which is how a useless feature's gradient falls.
_FIRST_ALPHA, _CONFINED_ALPHA = 0.2, 0.01


class Outcome(NamedTuple):
    """`weights` are the objective's. If the fit flatters its own rows, `check` has some of
    them with their distances under a fit that did not see them.
    """

    objective: Objective
    solution: Solution
    alpha: float
    weights: Array
    check: tuple[Array, Array] | None = None


def find_reasons(training: Training, judgements: Judgements, settings: Settings) -> Outcome:
    features, space = training.features, training.space

    def searched(features: Features, judgements: Judgements) -> JudgedRows:
        def search() -> Findings:
            rank = 0 if settings.rank == "diagonal" else LOW_RANK
            wanted = not isinstance(settings.solver, Annealed) or settings.solver.search
            budget = trial_budget(settings)
            return Findings.of(
                features,
                space.sources,
                space.variances,
                judgements,
                rank if wanted else None,
                budget,
                settings.rng,
            )

        return JudgedRows(features, judgements, settings, search)

    is_settled = settings.alpha is not None and settings.n_metrics is not None
    holdout = None if is_settled else Holdout.split(features, judgements, settings.rng)
    if holdout is None:
        rows = searched(features, judgements)
        return _fit(rows, _confined_plan(rows) or _free_plan(rows))

    # The search never sees the held-out items, or it could memorise them and seem to generalise.
    used, local = judgements.take(holdout.train).renumbered()
    trials = _Trials(searched(features[used], local), holdout)
    plan = trials.choose()
    rows = JudgedRows(
        features, judgements, settings, lambda: trials.rows.findings.extended(features, judgements)
    )
    final = _on_all_rows(plan, trials.rows, rows) if plan.confined else plan
    outcome = _fit(rows, final)
    if final != plan or plan not in trials.fitted:
        return outcome
    flattered, honest = (holdout.losses(m) for m in (outcome.solution.metrics, trials.fitted[plan]))
    if not clearly_lower(flattered, honest, 1.0, _NEGLIGIBLE):
        return outcome
    # The trial ranks the rows honestly; the final fit's distances say what each rank is worth.
    ranks = holdout.distances(trials.fitted[plan]).argsort(kind="stable").argsort()
    distances = np.sqrt(np.sort(holdout.distances(outcome.solution.metrics)))[ranks]
    return outcome._replace(check=(holdout.test, distances))


def _fit(rows: JudgedRows, plan: Plan) -> Outcome:
    objective, weights, start, warm = rows.problem(plan)
    return Outcome(objective, solve(objective, start, rows.settings, warm), plan.alpha, weights)


def _on_all_rows(plan: Plan, tried: JudgedRows, rows: JudgedRows) -> Plan:
    """More rows may show more reasons; they count unless the held-out rows wanted fewer."""
    count = rows.settings.n_metrics or min(plan.n_metrics, len(rows.findings))
    if rows.settings.n_metrics is None and plan.n_metrics == len(tried.findings):
        count = len(rows.findings)
    return plan._replace(n_metrics=count) if len(rows.findings) else _free_plan(rows)


def _free_plan(rows: JudgedRows) -> Plan:
    settings = rows.settings
    guess = _FIRST_ALPHA / np.sqrt(len(rows.judgements)) / settings.copies
    alpha = 10 ** (round(2 * np.log10(guess)) / 2) if settings.alpha is None else settings.alpha
    count = settings.n_metrics or max(1, len(rows.findings))
    return Plan(count, settings.forms(rows.features.shape[1])[0], alpha)


def _confined_plan(rows: JudgedRows) -> Plan | None:
    """None unless alpha is ours to choose, the variant drops features, and reasons were found."""
    settings, parts = rows.settings, rows.settings.parts
    suits = parts.penalty.shrinks_to_zero and parts.similarity != SIMILARITIES["ovs"]
    if settings.alpha is not None or settings.solver.needs_full_rank or not suits:
        return None
    if not len(rows.findings):
        return None
    forms = settings.forms(rows.features.shape[1])
    diagonal = rows.findings.reasons.rank == 0 if len(forms) > 1 else forms[0]
    size = np.sqrt(len(rows.judgements)) * settings.copies * rows.findings.squeeze
    alpha = float(f"{_CONFINED_ALPHA / size:.1g}")
    return Plan(settings.n_metrics or len(rows.findings), diagonal, alpha, confined=True)


@dataclass
class _Trials:
    rows: JudgedRows
    holdout: Holdout
    fitted: dict[Plan, Metrics] = field(default_factory=dict)
    _scored: dict[Plan, Array] = field(default_factory=dict)

    @property
    def _may_tune(self) -> bool:
        return self.rows.settings.may_tune

    def choose(self) -> Plan:
        free, confined = _free_plan(self.rows), _confined_plan(self.rows)
        if confined is None:
            return self._fewest_metrics(self._tuned(free))
        confined = self._fewest_metrics(self._best_form(confined))
        if self._errs_below(confined, _WORTH_DENSE_METRICS):
            return confined
        free = self._tuned(free._replace(n_metrics=confined.n_metrics))
        # The free plan is the best of several, and often two standard errors ahead by luck.
        is_plain = self.rows.findings.most_columns <= _COLUMNS_OF_PLAIN_REASONS
        errors = 3.0 if is_plain and self._errs_below(confined, _ERROR_OF_PLAIN_REASONS) else 2.0
        if self._beats(free, confined, errors, _WORTH_DENSE_METRICS):
            return self._fewest_metrics(free)
        return confined

    def _tuned(self, plan: Plan) -> Plan:
        if self.rows.settings.alpha is not None:
            return plan
        plan = self._best_alpha(plan)
        other = self._best_form(plan)
        return plan if other == plan else self._best_alpha(other)

    def _best_form(self, plan: Plan) -> Plan:
        if len(self.rows.settings.forms(self.rows.features.shape[1])) == 1:
            return plan
        other = plan._replace(diagonal=not plan.diagonal)
        is_better = not self._errs_below(plan, _NEGLIGIBLE) and self._beats(other, plan, 0.5)
        return other if is_better else plan

    def _best_alpha(self, plan: Plan) -> Plan:
        def loss(alpha: float) -> float:
            losses = self._losses(tried := plan._replace(alpha=alpha))
            return np.inf if has_collapsed(self.fitted[tried]) else float(losses.mean())

        return plan._replace(alpha=walk_alpha(loss, plan.alpha, lambda: self._may_tune))

    def _fewest_metrics(self, plan: Plan) -> Plan:
        """Drop metrics for as long as the held-out rows do not miss them."""
        # The search reads triplets as noisy pairs, so a reason of theirs has more to prove.
        best, margin = plan, _NEGLIGIBLE if self.rows.judgements.links is None else 0.0
        while self.rows.settings.n_metrics is None and plan.n_metrics > 1 and self._may_tune:
            fewer = plan._replace(n_metrics=plan.n_metrics - 1)
            if self._beats(best, fewer, 1.0, margin) or not self._may_tune:
                break
            plan = fewer
            best = min(best, fewer, key=lambda tried: self._losses(tried).mean())
        return plan

    def _errs_below(self, plan: Plan, bound: float) -> bool:
        return not self._may_tune or bool(self._losses(plan).mean() < bound)

    def _beats(self, challenger: Plan, holder: Plan, errors: float, margin: float = 0.0) -> bool:
        return self._may_tune and clearly_lower(
            self._losses(challenger), self._losses(holder), errors, margin
        )

    def _losses(self, plan: Plan) -> Array:
        if plan not in self._scored:
            settings = self.rows.settings
            settings.progress.set_description(f"trying alpha={plan.alpha:.2g}, K={plan.n_metrics}")
            objective, _, start, warm = self.rows.problem(plan)
            budget = trial_budget(settings)
            if settings.solver.needs_full_rank:
                budget = replace(budget, max_iter=settings.budget.max_iter)
            trial = settings.solver.solve(objective, start, budget, settings.rng, warm)
            self.fitted[plan] = settings.parts.similarity.surviving(trial.metrics)
            self._scored[plan] = self.holdout.losses(self.fitted[plan])
        return self._scored[plan]
