"""Fitting to pairs or triplets: search for the reasons, and let held-out rows pick a candidate."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from um2l.fitting.margin.holdout import Holdout
from um2l.fitting.margin.problems import Candidate, JudgedRows, trial_budget
from um2l.fitting.restarts import solve
from um2l.fitting.scaling import FeatureSpace
from um2l.fitting.search.findings import LOW_RANK, FoundReasons
from um2l.fitting.selection import clearly_lower, has_collapsed, search_alpha
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.metrics import Metrics
from um2l.model.objective import Objective
from um2l.model.similarities import SIMILARITIES
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution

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


def find_reasons(
    features: Features, space: FeatureSpace, judgements: Judgements, settings: Settings
) -> Outcome:
    def searched(features: Features, judgements: Judgements) -> JudgedRows:
        def search() -> FoundReasons:
            rank = 0 if settings.rank == "diagonal" else LOW_RANK
            wanted = not isinstance(settings.solver, Annealed) or settings.solver.search
            budget = trial_budget(settings)
            return FoundReasons.of(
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
        return _fit(rows, _confined_candidate(rows) or _free_candidate(rows))

    # The search never sees the held-out items, or it could memorise them and seem to generalise.
    used, local = judgements.take(holdout.train).renumbered()
    trials = _Trials(searched(features[used], local), holdout)
    candidate = trials.choose()
    rows = JudgedRows(
        features, judgements, settings, lambda: trials.rows.findings.extended(features, judgements)
    )
    final = _on_all_rows(candidate, trials.rows, rows) if candidate.confined else candidate
    outcome = _fit(rows, final)
    if final != candidate or candidate not in trials.fitted:
        return outcome
    flattered, honest = (
        holdout.losses(m) for m in (outcome.solution.metrics, trials.fitted[candidate])
    )
    if not clearly_lower(flattered, honest, 1.0, _NEGLIGIBLE):
        return outcome
    # The trial ranks the rows honestly; the final fit's distances say what each rank is worth.
    ranks = holdout.distances(trials.fitted[candidate]).argsort(kind="stable").argsort()
    distances = np.sqrt(np.sort(holdout.distances(outcome.solution.metrics)))[ranks]
    return outcome._replace(check=(holdout.test, distances))


def _fit(rows: JudgedRows, candidate: Candidate) -> Outcome:
    objective, weights, start, warm = rows.problem(candidate)
    return Outcome(
        objective, solve(objective, start, rows.settings, warm), candidate.alpha, weights
    )


def _on_all_rows(candidate: Candidate, tried: JudgedRows, rows: JudgedRows) -> Candidate:
    """More rows may show more reasons; they count unless the held-out rows wanted fewer."""
    count = rows.settings.n_metrics or min(candidate.n_metrics, len(rows.findings))
    if rows.settings.n_metrics is None and candidate.n_metrics == len(tried.findings):
        count = len(rows.findings)
    return candidate._replace(n_metrics=count) if len(rows.findings) else _free_candidate(rows)


def _free_candidate(rows: JudgedRows) -> Candidate:
    settings = rows.settings
    guess = _FIRST_ALPHA / np.sqrt(len(rows.judgements)) / settings.copies
    alpha = 10 ** (round(2 * np.log10(guess)) / 2) if settings.alpha is None else settings.alpha
    count = settings.n_metrics or max(1, len(rows.findings))
    return Candidate(count, settings.diagonal_options(rows.features.shape[1])[0], alpha)


def _confined_candidate(rows: JudgedRows) -> Candidate | None:
    """None unless alpha is ours to choose, the variant drops features, and reasons were found."""
    settings, parts = rows.settings, rows.settings.parts
    suits = parts.penalty.shrinks_to_zero and parts.similarity != SIMILARITIES["ovs"]
    if settings.alpha is not None or settings.solver.needs_full_rank or not suits:
        return None
    if not len(rows.findings):
        return None
    options = settings.diagonal_options(rows.features.shape[1])
    diagonal = rows.findings.reasons.rank == 0 if len(options) > 1 else options[0]
    size = np.sqrt(len(rows.judgements)) * settings.copies * rows.findings.squeeze
    alpha = float(f"{_CONFINED_ALPHA / size:.1g}")
    return Candidate(settings.n_metrics or len(rows.findings), diagonal, alpha, confined=True)


@dataclass
class _Trials:
    rows: JudgedRows
    holdout: Holdout
    fitted: dict[Candidate, Metrics] = field(default_factory=dict)
    _scored: dict[Candidate, Array] = field(default_factory=dict)

    @property
    def _may_tune(self) -> bool:
        return self.rows.settings.may_tune

    def choose(self) -> Candidate:
        free, confined = _free_candidate(self.rows), _confined_candidate(self.rows)
        if confined is None:
            return self._fewest_metrics(self._tuned(free))
        confined = self._fewest_metrics(self._best_rank(confined))
        if self._errs_below(confined, _WORTH_DENSE_METRICS):
            return confined
        free = self._tuned(free._replace(n_metrics=confined.n_metrics))
        # The free candidate is the best of several, and often two standard errors ahead by luck.
        is_plain = self.rows.findings.most_columns <= _COLUMNS_OF_PLAIN_REASONS
        errors = 3.0 if is_plain and self._errs_below(confined, _ERROR_OF_PLAIN_REASONS) else 2.0
        if self._beats(free, confined, errors, _WORTH_DENSE_METRICS):
            return self._fewest_metrics(free)
        return confined

    def _tuned(self, candidate: Candidate) -> Candidate:
        if self.rows.settings.alpha is not None:
            return candidate
        candidate = self._best_alpha(candidate)
        other = self._best_rank(candidate)
        return candidate if other == candidate else self._best_alpha(other)

    def _best_rank(self, candidate: Candidate) -> Candidate:
        if len(self.rows.settings.diagonal_options(self.rows.features.shape[1])) == 1:
            return candidate
        other = candidate._replace(diagonal=not candidate.diagonal)
        is_better = not self._errs_below(candidate, _NEGLIGIBLE) and self._beats(
            other, candidate, 0.5
        )
        return other if is_better else candidate

    def _best_alpha(self, candidate: Candidate) -> Candidate:
        def loss(alpha: float) -> float:
            losses = self._losses(tried := candidate._replace(alpha=alpha))
            return np.inf if has_collapsed(self.fitted[tried]) else float(losses.mean())

        return candidate._replace(alpha=search_alpha(loss, candidate.alpha, lambda: self._may_tune))

    def _fewest_metrics(self, candidate: Candidate) -> Candidate:
        """Drop metrics for as long as the held-out rows do not miss them."""
        # The search reads triplets as noisy pairs, so a reason of theirs has more to prove.
        best, margin = candidate, _NEGLIGIBLE if self.rows.judgements.links is None else 0.0
        while self.rows.settings.n_metrics is None and candidate.n_metrics > 1 and self._may_tune:
            fewer = candidate._replace(n_metrics=candidate.n_metrics - 1)
            if self._beats(best, fewer, 1.0, margin) or not self._may_tune:
                break
            candidate = fewer
            best = min(best, fewer, key=lambda tried: self._losses(tried).mean())
        return candidate

    def _errs_below(self, candidate: Candidate, bound: float) -> bool:
        return not self._may_tune or bool(self._losses(candidate).mean() < bound)

    def _beats(
        self, challenger: Candidate, holder: Candidate, errors: float, margin: float = 0.0
    ) -> bool:
        return self._may_tune and clearly_lower(
            self._losses(challenger), self._losses(holder), errors, margin
        )

    def _losses(self, candidate: Candidate) -> Array:
        if candidate not in self._scored:
            settings = self.rows.settings
            settings.progress.set_description(
                f"trying alpha={candidate.alpha:.2g}, K={candidate.n_metrics}"
            )
            objective, _, start, warm = self.rows.problem(candidate)
            budget = trial_budget(settings)
            if settings.solver.needs_full_rank:
                budget = replace(budget, max_iter=settings.budget.max_iter)
            trial = settings.solver.solve(objective, start, budget, settings.rng, warm)
            self.fitted[candidate] = settings.parts.similarity.surviving(trial.metrics)
            self._scored[candidate] = self.holdout.losses(self.fitted[candidate])
        return self._scored[candidate]
