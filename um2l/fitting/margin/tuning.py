"""The margin objective: a search gives the start, and held-out items pick alpha and rank."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from um2l.fitting.geometry.mahalanobis import as_metrics
from um2l.fitting.links.learning import learn_links
from um2l.fitting.margin.holdout import Holdout
from um2l.fitting.margin.problems import Candidate, JudgedRows, trial_budget
from um2l.fitting.preparing import Training
from um2l.fitting.restarts import solve
from um2l.fitting.selection import clearly_lower, has_collapsed, search_alpha
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.graph import PairGraph
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution

# Alpha times the root of the number of rows, which is how a useless feature's gradient falls.
_FIRST_ALPHA = 0.2


class Outcome(NamedTuple):
    """`weights` are the objective's."""

    objective: Objective
    solution: Solution
    alpha: float
    weights: Array


def fit_margins(training: Training, judgements: Judgements, settings: Settings) -> Outcome:
    rows = _searched(training, judgements, settings)
    guess = _FIRST_ALPHA / np.sqrt(len(judgements)) / settings.copies
    alpha = 10 ** (round(2 * np.log10(guess)) / 2) if settings.alpha is None else settings.alpha
    candidate = Candidate(settings.diagonal_options(training.features.shape[1])[0], alpha)
    if settings.alpha is None and (
        holdout := Holdout.split(judgements, len(training.rows), settings.rng)
    ):
        used, local = judgements.take(holdout.train).renumbered()
        candidate = _Trials(
            replace(rows, features=rows.features[used], judgements=local), rows, holdout
        ).best(candidate)
    return _solved(rows, candidate)


def fit_candidate(
    training: Training, judgements: Judgements, settings: Settings, candidate: Candidate
) -> Outcome:
    """Like `fit_margins`, where alpha and the rank are settled already."""
    return _solved(_searched(training, judgements, settings), candidate)


def _solved(rows: JudgedRows, candidate: Candidate) -> Outcome:
    objective, weights, start, warm = rows.problem(candidate)
    solution = solve(objective, start, rows.settings, warm)
    return Outcome(objective, solution, candidate.alpha, weights)


def _searched(training: Training, judgements: Judgements, settings: Settings) -> JudgedRows:
    """The link likelihood counts the reasons, and gives our own solver its start."""
    count, found, solver = settings.n_metrics, None, settings.solver
    gives_start = isinstance(solver, Annealed) and solver.search and count != 1
    if gives_start or (count is None and not isinstance(solver, Annealed)):
        brief = replace(settings, alpha=None, n_init=1, budget=trial_budget(settings))
        model = learn_links(training.rows, judgements, brief, np.ones(len(training.rows))).geometry
        count = len(model.reasons)
        if gives_start and count > 1:
            found = Solution(as_metrics(model, training.space, training.table.sources), model.reach)
    return JudgedRows(training.features, judgements, settings, count or 1, found)


@dataclass
class _Trials:
    """Fits to `rows`, judged on the held-out ones among `all_rows`."""

    rows: JudgedRows
    all_rows: JudgedRows
    holdout: Holdout
    _scored: dict[Candidate, Array] = field(default_factory=dict)

    def best(self, first: Candidate) -> Candidate:
        settings, best = self.rows.settings, self._best_alpha(first)
        other = best._replace(diagonal=not best.diagonal)
        has_choice = len(settings.diagonal_options(self.rows.features.shape[1])) > 1
        if (
            has_choice
            and settings.may_tune
            and clearly_lower(self._losses(other), self._losses(best))
        ):
            return self._best_alpha(other)
        return best

    def _best_alpha(self, candidate: Candidate) -> Candidate:
        def loss(alpha: float) -> float:
            return float(self._losses(candidate._replace(alpha=alpha)).mean())

        alpha = search_alpha(loss, candidate.alpha, lambda: self.rows.settings.may_tune)
        return candidate._replace(alpha=alpha)

    def _losses(self, candidate: Candidate) -> Array:
        if candidate not in self._scored:
            settings, test = self.rows.settings, self.holdout.judgements.take(self.holdout.test)
            settings.progress.set_description(f"trying alpha={candidate.alpha:.2g}")
            objective, _, start, warm = self.rows.problem(candidate)
            budget = trial_budget(settings)
            if settings.solver.needs_full_rank:
                budget = replace(budget, max_iter=settings.budget.max_iter)
            trial = settings.solver.solve(objective, start, budget, settings.rng, warm).metrics
            metrics, (used, pairs) = (
                settings.parts.similarity.surviving(trial),
                test.as_pairs().renumbered(),
            )
            squared = metrics.squared_distances(PairGraph(self.all_rows.features[used], pairs.rows))
            distances = settings.parts.similarity.distance(squared)
            losses = self.holdout.losses(
                np.subtract(*distances.reshape(2, -1)) if test.links is None else distances
            )
            self._scored[candidate] = (
                np.full_like(losses, np.inf) if has_collapsed(metrics) else losses
            )
        return self._scored[candidate]
