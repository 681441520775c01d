"""Learning from class labels, from the table to the fitted model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.classes.blending import Blend, opinions
from um2l.fitting.classes.mining import AUTOMATIC_RANK, Hyperparameters, LabelledRows
from um2l.fitting.classes.remining import FinalFit, Trial, final_fit
from um2l.fitting.classes.shapes import Shapes
from um2l.fitting.classes.tuning import Quarter, Vote, choose_hyperparameters, target_counts
from um2l.fitting.finishing import finish
from um2l.fitting.fitted import Fitted
from um2l.fitting.preparing import prepare, warm_start
from um2l.fitting.restarts import solve
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.metrics import Metrics
from um2l.model.objective import Objective
from um2l.neighbors.search import nearest, views_of
from um2l.neighbors.voters import Voters, without_copies
from um2l.neighbors.votes import soft_vote
from um2l.solvers.base import Solution

NEIGHBORS = {"auto": 48, "soft": 48, "pooled": 3}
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
    blend: Blend | None = None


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
        if vote.blended and last.blend and len(last.blend.offsets) == vote.n_classes:
            shapes = Shapes.fit(
                rows.features, rows.labels, vote.n_classes, learned.solution.metrics
            )
            learned = learned._replace(blend=last.blend._replace(shapes=shapes))
    voters = _in_turns(voters, training.features, labels, learned.solution.metrics)
    fitted = finish(
        training,
        learned.objective,
        learned.solution,
        learned.chosen.alpha,
        settings.n_metrics is not None,
    )
    return replace(fitted, labels=labels, voters=voters, blend=learned.blend), learned


def _in_turns(voters: Voters, features: Features, labels: Array, metrics: Metrics) -> Voters:
    used = np.flatnonzero(metrics.diagonals.any(axis=0))
    return voters.interleaved(features[:, used], labels)


def _tuned(rows: LabelledRows, mining: Mining, vote: Vote) -> Learned:
    settings, counts = rows.settings, [mining.n_targets or TARGETS[mining.constraints]]
    if mining.n_targets is None and not rows.as_pairs and not vote.pooled:
        counts = target_counts(rows.labels)
    count = settings.n_metrics or 1
    guess = _FIRST_STRENGTH / settings.copies
    strength = guess if settings.alpha is None else settings.alpha * count
    diagonal = settings.diagonal_options(rows.features.shape[1])[0]
    first = Hyperparameters(strength, counts[0], count, diagonal)
    chosen, bandwidth, folds = choose_hyperparameters(rows, first, vote, counts[1:])
    # The pooled vote's few neighbours are too noisy to tell a worse fit by.
    judge = vote._replace(n_neighbors=NEIGHBORS["soft"]) if vote.pooled else vote
    fit = final_fit(rows, chosen, judge)
    if bandwidth is None or fit.was_mended:
        bandwidth = fit.trial.bandwidth
    learned = Learned(fit.objective, fit.solution, chosen, bandwidth)
    if not (vote.blended and folds):
        return learned
    return learned._replace(blend=_blend(rows, folds, chosen, fit, bandwidth, vote))


def _blend(
    rows: LabelledRows,
    folds: list[Quarter],
    chosen: Hyperparameters,
    fit: FinalFit,
    bandwidth: float,
    vote: Vote,
) -> Blend:
    """Held-out rows are judged by what their fold learned, and all the other rows vote on them."""
    held_out, everyone = [], Voters.everyone(len(rows.labels))
    for fold in folds:
        # A fold's metrics are never mended, so they may lack what the final ones rest on.
        metrics = fit.trial.metrics if fit.was_mended else fold.tried[chosen]
        order = _in_turns(everyone, rows.features, rows.labels, metrics).rows
        queries, voters = views_of(fold.features, metrics), views_of(rows.features[order], metrics)
        found = nearest(queries, voters, vote.n_neighbors, order.argsort()[fold.held])
        votes = soft_vote(found, rows.labels[order], vote.n_classes, bandwidth)
        shapes = Shapes.fit(fold.training.features, fold.training.labels, vote.n_classes, metrics)
        held_out.append(opinions(votes, shapes.log_densities(fold.features)))
    shapes = Shapes.fit(rows.features, rows.labels, vote.n_classes, fit.trial.metrics)
    return Blend.fit(shapes, np.hstack(held_out), np.concatenate([fold.labels for fold in folds]))


def _continued(
    rows: LabelledRows, start: Solution, alpha: float, n_targets: int, vote: Vote
) -> Learned:
    count = start.metrics.n_metrics
    objective = rows.objective(start.metrics, n_targets, alpha)
    solution = solve(objective, start, rows.settings, warm=True)
    chosen = Hyperparameters(alpha * count, n_targets, count, diagonal=False)
    return Learned(objective, solution, chosen, Trial.of(solution.metrics, rows, vote).bandwidth)
