"""`partial_fit`: constraints that arrive in batches, in memory that does not grow with them."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from um2l.columns.table import TypedTable
from um2l.fitting.calibration import Calibration
from um2l.fitting.finishing import finish, most_used_first, usage_of, without_vanished
from um2l.fitting.fitted import Fitted, Progress
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.margin.problems import AUTOMATIC_RANK, Candidate
from um2l.fitting.margin.tuning import fit_candidate, fit_margins
from um2l.fitting.opening import Opening
from um2l.fitting.preparing import Training, prepare
from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements
from um2l.model.linear import entries_of
from um2l.model.metrics import Diagonal, Metrics
from um2l.model.objective import Objective
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solution, Stream
from um2l.solvers.paper.proximal import Point
from um2l.solvers.paper.sampling import Batches
from um2l.solvers.paper.stochastic import Stochastic

_MOST_IN_OPENING = 4096
# Refits at sizes that grow by a factor cost, all together, a few times the last one.
_GROWTH_FOR_REFIT = 1.25
_MOST_RECENT_PAIRS = 4096
_FEWEST_TO_CALIBRATE = 20
_MOST_HISTORY = 1000
_ROWS_FOR_VARIANCES = 1024


def for_next_batch(settings: Settings, last: Fitted | None) -> Settings:
    """A fixed random_state must not repeat its draws in every batch."""
    seen = last.progress.n_seen if last and last.progress else 0
    return replace(settings, rng=np.random.default_rng([int(settings.rng.integers(2**63)), seen]))


def open_stream(table: TypedTable, judgements: Judgements, settings: Settings) -> Fitted:
    """Fit the first batch by the default solver, which settles the scale and all that is "auto".

    Every item has a say in the scale, since later batches will name others.
    """
    training = prepare(table, None, settings, AUTOMATIC_RANK)
    outcome = fit_margins(training, judgements.normalised(), _for_opening(settings))
    fitted = finish(training, outcome.objective, outcome.solution, outcome.alpha)
    usage = np.zeros_like(fitted.reason_shares)
    opening = None
    if len(judgements) < _MOST_IN_OPENING:  # `learn_batch` adds this batch, like any other
        opening = Opening(judgements.take(np.empty(0, int)), n_fitted=len(judgements))
    return replace(fitted, progress=Progress(None, 0, 0.0, usage, np.empty((0, 3)), False, opening))


def _for_opening(settings: Settings) -> Settings:
    # The stochastic solver needs thousands of steps to part the reasons, and a batch has a few.
    rank = "diagonal" if settings.rank == "diagonal" else "full"
    return replace(settings, solver=Annealed(), rank=rank)


def learn_batch(
    fitted: Fitted, table: TypedTable, judgements: Judgements, settings: Settings
) -> Fitted:
    """Step once through `judgements`, which are positions in `table`.

    So few steps add little to what the first batch taught. A young stream therefore keeps its
    judgements, and starts again from a fit to them all whenever they have grown enough.
    """
    solver, before, rng = settings.solver, fitted.progress, settings.rng
    assert isinstance(solver, Stochastic) and before is not None
    was_likelihood = fitted.is_likelihood
    fitted = replace(fitted, geometry=fitted.metric, mahalanobis=None)
    space, similarity, own = fitted.metric.space, settings.parts.similarity, fitted.table
    _check_unchanged(fitted.metric.metrics, before.stream, settings)
    used, local = judgements.normalised().renumbered()
    features = space.for_training(table.take(used).encoded(), settings.precision, rng)
    alpha = fitted.alpha if settings.alpha is None else settings.alpha
    objective = Objective.build(features, local.constraints, settings.parts_at(alpha))
    start = Solution(fitted.metric.metrics, fitted.margin_threshold)
    if was_likelihood:
        start = _on_the_margins_scale(objective, start)
    stream = before.stream or solver.begin(
        Batches(objective), start, settings.budget, rng, is_fitted=True
    )
    opening, refit = before.opening, None
    if opening is not None:
        opening = opening.extended(own, table, _at_most(_MOST_IN_OPENING, judgements, rng))
        count = len(opening.judgements)
        if count >= min(_GROWTH_FOR_REFIT * opening.n_fitted, _MOST_IN_OPENING):
            refit = _refitted(fitted, opening, stream, alpha, settings)
            opening = replace(opening, n_fitted=count) if count < _MOST_IN_OPENING else None
    stream = refit or stream
    weight = float(judgements.weights.sum())
    n_seen, total_weight = before.n_seen + len(judgements), before.total_weight + weight
    emphasis = (weight / len(judgements)) / (total_weight / n_seen)
    solution = solver.resume(objective, stream, emphasis, settings.budget, rng)
    if not solution.converged:
        message = "max_time ran out, so part of this batch was not learned from."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    metrics = without_vanished(solution.metrics, similarity)
    if refit is not None:
        before = _measured_again(fitted, metrics, settings)
    usage = weight * usage_of(metrics, objective)
    usage += 1e-12 * weight + (before.usage if len(before.usage) == len(usage) else 0)
    # Reasons keep their numbers from batch to batch, unless one overtakes another.
    metrics, shares = most_used_first(metrics, usage)
    if len(used) < min(len(own), _ROWS_FOR_VARIANCES):
        sample = own.take(slice(None, None, len(own) // _ROWS_FOR_VARIANCES + 1))
        features = space.for_training(sample.encoded(), settings.precision, rng)
    return replace(
        fitted,
        geometry=MetricGeometry.fit(space, metrics, similarity, features, len(own.names)),
        alpha=float(alpha),
        margin_threshold=solution.threshold,
        objective=solution.objective,
        history=np.append(fitted.history, solution.history)[-_MOST_HISTORY:],
        reason_shares=shares,
        judgements=judgements.normalised() if table is own else None,
        progress=replace(
            before,
            stream=solution.stream,
            n_seen=n_seen,
            total_weight=total_weight,
            usage=usage,
            opening=opening,
        ),
    )


def _at_most(count: int, judgements: Judgements, rng: np.random.Generator) -> Judgements:
    if len(judgements) <= count:
        return judgements
    return judgements.take(rng.choice(len(judgements), count, replace=False))


def _refitted(
    fitted: Fitted, opening: Opening, stream: Stream, alpha: float, settings: Settings
) -> Stream | None:
    """`stream` moved to a fresh fit of the opening, unless it has the lower objective itself."""
    rows, judgements = opening.gathered(fitted.table)
    space, encoded, count = fitted.metric.space, rows.encoded(), len(stream.entries)
    features = space.for_training(encoded, settings.precision, settings.rng)
    is_diagonal = isinstance(fitted.metric.metrics, Diagonal)
    objective, fresh, *_ = fit_candidate(
        Training(rows, rows, encoded, space, features),
        judgements.normalised(),
        replace(_for_opening(settings), n_metrics=count),
        Candidate(is_diagonal, alpha),
    )
    current = Point(stream.mean_entries, stream.mean_threshold).solution()
    is_lower = fresh.objective < objective.value(current.metrics, current.threshold)
    if not is_lower or fresh.metrics.n_metrics != count or has_collapsed(fresh.metrics):
        return None
    entries, threshold = entries_of(fresh.metrics), fresh.threshold
    return replace(
        stream, entries=entries, threshold=threshold, mean_entries=entries, mean_threshold=threshold
    )


def _measured_again(fitted: Fitted, metrics: Metrics, settings: Settings) -> Progress:
    """What earlier batches left, under refitted `metrics`: their order and scale are new."""
    progress = fitted.progress
    assert progress is not None and progress.opening is not None
    rows, earlier = progress.opening.gathered(fitted.table)
    features = fitted.metric.space.for_training(rows.encoded(), settings.precision, settings.rng)
    objective = Objective.build(features, earlier.normalised().constraints, settings.parts)
    progress = replace(progress, usage=progress.total_weight * usage_of(metrics, objective))
    if earlier.links is None:
        return progress
    geometry = replace(fitted.metric, metrics=metrics)
    return replace(progress, recent=_for_calibration(geometry, rows, earlier))


def _for_calibration(geometry: MetricGeometry, table: TypedTable, pairs: Judgements) -> Array:
    distances, _ = geometry.closest(table, pairs.rows)
    return np.column_stack([distances, np.asarray(pairs.links), pairs.weights])


def _on_the_margins_scale(objective: Objective, start: Solution) -> Solution:
    """A link model's metrics have a scale of their own, which long and noisy steps would seek."""
    scaled = [
        Solution(start.metrics.scaled(np.sqrt(factor)), start.threshold * factor)
        for factor in np.geomspace(1 / 256, 256, 17)
    ]
    return min(scaled, key=lambda each: objective.value(each.metrics, each.threshold))


def calibrate_batch(
    fitted: Fitted, table: TypedTable, pairs: Judgements, links_only: bool, is_first: bool
) -> tuple[Fitted, Calibration | None]:
    """Keep the latest pairs, or an even sample of a batch that has more, and calibrate on them."""
    assert fitted.progress is not None
    rows = _for_calibration(fitted.metric, table, pairs)
    if len(rows) > _MOST_RECENT_PAIRS:
        rows = np.random.default_rng(0).choice(rows, _MOST_RECENT_PAIRS, replace=False)
    recent = np.vstack([fitted.progress.recent, rows])[-_MOST_RECENT_PAIRS:]
    progress = replace(fitted.progress, recent=recent, links_only=links_only)
    distances, linked, weights = recent.T
    # After `fit`, a few pairs must not replace a calibration that rests on many.
    are_all = is_first or len(recent) == progress.n_seen
    suffice = are_all or min(linked.sum(), len(linked) - linked.sum()) >= _FEWEST_TO_CALIBRATE
    calibration = Calibration.fit(distances, linked > 0, weights) if suffice else None
    return replace(fitted, progress=progress), calibration


def _check_unchanged(metrics: Metrics, stream: Stream | None, settings: Settings) -> None:
    count = metrics.n_metrics if stream is None else len(stream.entries)
    same_rank = isinstance(metrics, Diagonal) == (settings.rank == "diagonal")
    for name, same in (
        ("n_metrics", settings.n_metrics in (None, count)),
        ("rank", settings.rank == "auto" or same_rank),
    ):
        if not same:
            raise ValueError(f"partial_fit cannot change {name}: call fit to start again.")
