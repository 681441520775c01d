"""Learning from class labels, from the table to the fitted model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.classes.mining import AUTOMATIC_RANK, Hyperparameters, LabelledRows
from um2l.fitting.classes.remining import Trial, final_fit
from um2l.fitting.classes.tuning import Vote, choose_hyperparameters, target_counts
from um2l.fitting.finishing import finish
from um2l.fitting.fitted import Fitted
from um2l.fitting.preparing import prepare, warm_start
from um2l.fitting.restarts import solve
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.objective import Objective
from um2l.neighbors.voters import Voters, without_copies
from um2l.solvers.base import Solution

NEIGHBORS = {"soft": 48, "pooled": 3}
TARGETS = {"triplets": 3, "pairs": 10}
_FIRST_STRENGTH = 10**-1.5


class Mining(NamedTuple):
    """What constraints to make of the labels. `n_targets` is None where it is ours to choose."""

    constraints: str
    n_targets: int | None
    n_impostors: int
    most_anchors: int


class Learned(NamedTuple):
    objective: Objective
    solution: Solution
    chosen: Hyperparameters
    bandwidth: float


def fit_labels(
    table: TypedTable,
    labels: Array,
    mining: Mining,
    vote: Vote,
    settings: Settings,
    last: Fitted | None,
) -> tuple[Fitted, Learned]:
    """`labels` count from 0. Going on from `last` needs `mining.n_targets`."""
    training = prepare(table, None, settings, AUTOMATIC_RANK)
    distinct, learned_from = without_copies(training.encoded, labels)
    voters = Voters.everyone(len(labels)) if vote.pooled else distinct
    vote = vote._replace(n_neighbors=min(vote.n_neighbors, len(voters.rows)))
    rows = LabelledRows(
        training.features[learned_from],
        labels[learned_from],
        settings,
        mining.constraints == "pairs",
        mining.n_impostors,
        settings.rng,
        mining.most_anchors,
    )
    if last is None:
        learned = _tuned(rows, mining, vote)
    else:
        assert mining.n_targets is not None
        start = warm_start(last.metric, last.margin_threshold, training.space, settings)
        alpha = last.alpha if settings.alpha is None else settings.alpha
        learned = _continued(rows, start, alpha, mining.n_targets, vote)
    used = np.flatnonzero(learned.solution.metrics.diagonals.any(axis=0))
    voters = voters.interleaved(training.features[:, used], labels)
    fitted = finish(training, learned.objective, learned.solution, learned.chosen.alpha)
    return replace(fitted, labels=labels, voters=voters), learned


def _tuned(rows: LabelledRows, mining: Mining, vote: Vote) -> Learned:
    settings, counts = rows.settings, [mining.n_targets or TARGETS[mining.constraints]]
    if mining.n_targets is None and not rows.as_pairs and not vote.pooled:
        counts = target_counts(rows.labels)
    count = settings.n_metrics or 1
    guess = _FIRST_STRENGTH / settings.copies
    strength = guess if settings.alpha is None else settings.alpha * count
    diagonal = settings.diagonal_options(rows.features.shape[1])[0]
    first = Hyperparameters(strength, counts[0], count, diagonal)
    chosen, bandwidth = choose_hyperparameters(rows, first, vote, counts[1:])
    # The pooled vote's few neighbours are too noisy to tell a worse fit by.
    judge = vote._replace(n_neighbors=NEIGHBORS["soft"]) if vote.pooled else vote
    fit = final_fit(rows, chosen, judge)
    if bandwidth is None or fit.was_mended:
        bandwidth = fit.trial.bandwidth
    return Learned(fit.objective, fit.solution, chosen, bandwidth)


def _continued(
    rows: LabelledRows, start: Solution, alpha: float, n_targets: int, vote: Vote
) -> Learned:
    count = start.metrics.n_metrics
    objective = rows.objective(start.metrics, n_targets, alpha)
    solution = solve(objective, start, rows.settings, warm=True)
    chosen = Hyperparameters(alpha * count, n_targets, count, diagonal=False)
    return Learned(objective, solution, chosen, Trial.of(solution.metrics, rows, vote).bandwidth)
