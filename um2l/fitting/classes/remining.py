"""The classifier's final fit, mended if it has dropped a feature that keeps the classes apart.

Only the nearest impostors are mined. Across a wide gap, as between two categories, there may be
none of them: then no constraint speaks for the gap, and the penalty closes it.
"""

from typing import NamedTuple

import numpy as np

from um2l.fitting.classes.mining import Hyperparameters, LabelledRows
from um2l.fitting.classes.tuning import Vote
from um2l.fitting.restarts import solve
from um2l.fitting.selection import clearly_lower
from um2l.kernels.arrays import Array
from um2l.model.metrics import Metrics
from um2l.model.objective import Objective
from um2l.neighbors.search import nearest, views_of
from um2l.neighbors.votes import BANDWIDTHS, soft_vote_scores
from um2l.solvers import starts
from um2l.solvers.base import Solution

_ROWS_LEFT_OUT = 400
_MOST_MENDS = 3
# A worse fit raises the Brier score by so many standard errors, and by so much.
_ERRORS, _LEAST_WORSENING = 0.5, 0.01


class Trial(NamedTuple):
    """The soft vote's best bandwidth under `metrics`, and Brier scores of rows left out in turn."""

    metrics: Metrics
    bandwidth: float
    losses: Array

    @classmethod
    def of(cls, metrics: Metrics, rows: LabelledRows, vote: Vote) -> Trial:
        metrics = rows.settings.parts.similarity.surviving(metrics)
        references, labels = views_of(rows.features, metrics), rows.labels
        asked = np.arange(0, len(labels), len(labels) // _ROWS_LEFT_OUT + 1)
        queries = [view.take(asked) for view in references]
        found = nearest(queries, references, vote.n_neighbors, asked)
        scores = soft_vote_scores(found, labels, vote.n_classes, labels[asked])
        best = scores.mean(axis=1).argmin()
        return cls(metrics, float(BANDWIDTHS[best]), scores[best])

    def is_worse_than(self, other: Trial) -> bool:
        return clearly_lower(other.losses, self.losses, _ERRORS, _LEAST_WORSENING)


class FinalFit(NamedTuple):
    objective: Objective
    solution: Solution
    trial: Trial
    was_mended: bool


def final_fit(rows: LabelledRows, candidate: Hyperparameters, vote: Vote) -> FinalFit:
    """While the fit votes worse than its guide or than no learning, add the impostors it let in."""
    settings = rows.settings
    guide, start = rows.guide_and_start(candidate)
    # Annealing from hot would merge the metrics that were just split apart.
    warm = not settings.solver.needs_full_rank

    def attempt(guide: Metrics, start: Metrics, worse_fits: list[Metrics]) -> FinalFit:
        objective = rows.objective(
            guide, candidate.n_targets, candidate.alpha, worse_fits=worse_fits
        )
        solution = solve(objective, starts.with_threshold(objective, start), settings, warm)
        return FinalFit(
            objective, solution, Trial.of(solution.metrics, rows, vote), bool(worse_fits)
        )

    fits = [attempt(guide, start, [])]
    standard, plain = Trial.of(guide, rows, vote), Trial.of(rows.euclidean, rows, vote)
    if standard.is_worse_than(plain):
        standard = plain
    for _ in range(_MOST_MENDS):
        if settings.budget.out_of_time or not fits[-1].trial.is_worse_than(standard):
            break
        # A feature that an earlier fit dropped has no gradient, so could not return.
        _, start = rows.guide_and_start(candidate._replace(mine_again=False))
        fits.append(attempt(standard.metrics, start, [fit.trial.metrics for fit in fits]))
    return min(fits, key=lambda fit: fit.trial.losses.mean())
