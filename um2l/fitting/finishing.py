"""After a fit: drop what has vanished, put the metrics in order, and say what went wrong."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from um2l.fitting.fitted import Fitted
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.preparing import Training
from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.metrics import Factored, Metrics
from um2l.model.objective import Objective
from um2l.model.similarities import Similarity
from um2l.solvers.base import Solution

#: A metric that decides a smaller share of the close pairs is no reason.
_IDLE = 0.01


def finish(
    training: Training,
    objective: Objective,
    solution: Solution,
    alpha: float,
    keep_idle: bool = True,
) -> Fitted:
    """The fit, its metrics ordered by how many close pairs they decide."""
    similarity, table = objective.parts.similarity, training.table
    metrics = without_vanished(solution.metrics, similarity)
    usage = usage_of(metrics, objective)
    if not keep_idle and (is_idle := usage < _IDLE * usage.sum()).any():
        metrics = metrics.select(np.flatnonzero(~is_idle))
        usage = usage_of(metrics, objective)
    metrics, shares = most_used_first(metrics, usage)
    geometry = MetricGeometry.fit(
        training.space, metrics, similarity, training.features, len(table.names)
    )
    history = np.array(solution.history, float)
    return Fitted(
        geometry, table, float(alpha), solution.threshold, solution.objective, history, shares
    )


def warn_of(solution: Solution, settings: Settings) -> None:
    if settings.alpha is not None and has_collapsed(solution.metrics) and solution.objective > 0.1:
        warn_of_strong_alpha(settings)
    warn_if_cut_short(solution.converged, settings)


def warn_of_strong_alpha(settings: Settings) -> None:
    message = f"alpha={settings.alpha} shrinks every metric to nearly zero: lower it."
    warnings.warn(message, stacklevel=6)


def warn_if_cut_short(converged: bool, settings: Settings) -> None:
    if settings.budget.out_of_time or not settings.may_tune:
        message = "max_time ran out, so the tuning or the fit was cut short."
    elif not converged:
        message = f"The solver stopped at max_iter={settings.budget.max_iter} before converging."
    else:
        return
    warnings.warn(f"{message} Raise it for a better model.", ConvergenceWarning, stacklevel=5)


def usage_of(metrics: Metrics, objective: Objective) -> Array:
    """The weight of the close pairs that each metric decides."""
    deciding = objective.parts.similarity.deciding(metrics.squared_distances(objective.graph))
    return np.bincount(deciding, objective.constraints.close_weights, metrics.n_metrics)


def most_used_first(metrics: Metrics, usage: Array) -> tuple[Metrics, Array]:
    """The metrics as they are shown, and their shares of `usage`. Ties keep their order."""
    order = np.argsort(-usage, kind="stable")
    metrics = metrics.select(order)
    if isinstance(metrics, Factored):
        metrics = metrics.principal()
    return metrics, usage[order] / usage.sum() if usage.any() else np.ones(1)


def without_vanished(metrics: Metrics, similarity: Similarity) -> Metrics:
    if not metrics.parameters.any():
        raise ValueError("The penalty shrank every metric to zero: lower alpha.")
    kept = similarity.surviving(metrics)
    if kept.n_metrics < metrics.n_metrics:
        warnings.warn(
            f"{metrics.n_metrics - kept.n_metrics} of {metrics.n_metrics} metrics vanished, and "
            "would call every pair close, so they are left out. Lower alpha, or use "
            "penalty='identity'.",
            stacklevel=5,
        )
    return kept
