"""`partial_fit`: constraints that arrive in batches, in memory that does not grow with them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from um2l.estimators.base import most_used_first, usage_of, without_vanished
from um2l.estimators.geometry import Geometry
from um2l.estimators.progress import Progress
from um2l.estimators.queries import MultiMetric
from um2l.fitting.margin.problems import AUTOMATIC_RANK
from um2l.fitting.margin.tuning import find_reasons
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal
from um2l.model.objective import Objective
from um2l.solvers.base import Solution, Stream
from um2l.solvers.paper.sampling import Batches
from um2l.solvers.paper.stochastic import Stochastic

_OPENING_ITERATIONS = 10
_MOST_RECENT_PAIRS = 4096
_MOST_HISTORY = 1000
_ROWS_FOR_VARIANCES = 1024


def is_stochastic(model: Any) -> bool:
    if model.solver != "stochastic":
        raise AttributeError(f"partial_fit needs solver='stochastic'; got {model.solver!r}.")
    return True


def weight_unit(sample_weight: Any) -> float:
    """What `read_weights` divides by, and batches must get back to be comparable."""
    return 1.0 if sample_weight is None else float(np.max(np.asarray(sample_weight, float)))


class LearnsInBatches(MultiMetric):
    progress_: Progress

    @property
    def n_steps_(self) -> int:
        """The stochastic steps so far, from which `partial_fit` goes on."""
        stream = self.progress_.stream
        return 0 if stream is None else stream.n_steps

    def _start_progress(
        self, stream: Stream | None, weights: Array, links_only: bool = False
    ) -> None:
        """Count the constraints that were just fitted, by their `weights` as the user gave them."""
        total = float(weights.sum())
        usage = total * self.reason_shares_
        self.progress_ = Progress(stream, len(weights), total, usage, np.empty((0, 3)), links_only)

    @contextmanager
    def _fitting_batch(self, source: Any) -> Iterator[Settings]:
        """A fixed random_state must not repeat its draws in every batch."""
        seen = self.progress_.n_seen if self.__sklearn_is_fitted__() else 0
        with self._fitting(source) as settings:
            yield replace(
                settings, rng=np.random.default_rng([int(settings.rng.integers(2**63)), seen])
            )

    def _learn_batch(
        self, source: Any, judgements: Judgements, unit: float, settings: Settings
    ) -> Features:
        """`source` is the user's table at first, and then encoded rows, which are returned."""
        if not self.__sklearn_is_fitted__():
            self._open(source, judgements, settings)
            source = self.items_
        self._advance(source, judgements, unit, settings)
        return source

    def _open(self, table: Any, judgements: Judgements, settings: Settings) -> None:
        """Settle the scale and all that is "auto" on the first batch.

        Every item has a say in the scale, since later batches will name others.
        """
        training = self._prepare(table, None, settings)
        settings.check_size(training.features, AUTOMATIC_RANK)
        budget = replace(settings.budget, max_iter=_OPENING_ITERATIONS)
        outcome = find_reasons(
            training.features, training.space, judgements, replace(settings, budget=budget)
        )
        self._keep(table, training, outcome.objective, outcome.solution, outcome.alpha)
        # Counted, these steps would let the first batch outweigh all that follow.
        stream = outcome.solution.stream
        self._start_progress(stream and replace(stream, n_steps=0), np.empty(0))

    def _advance(
        self, encoded: Features, judgements: Judgements, unit: float, settings: Settings
    ) -> None:
        """Step once through `judgements`, which are positions among the `encoded` rows."""
        solver, fitted, before = settings.solver, self._fit, self.progress_
        assert isinstance(solver, Stochastic)
        self._check_unchanged(settings)
        (used, local), rng = judgements.renumbered(), settings.rng
        features = fitted.geometry.space.for_training(encoded[used], settings.precision, rng)
        alpha = fitted.alpha if settings.alpha is None else settings.alpha
        objective = Objective.build(features, local.constraints, settings.parts_at(alpha))
        stream = before.stream or solver.begin(
            Batches(objective),
            Solution(fitted.geometry.metrics, fitted.margin_threshold),
            settings.budget,
            rng,
        )
        weight = unit * float(judgements.weights.sum())
        n_seen, total_weight = before.n_seen + len(judgements), before.total_weight + weight
        emphasis = (weight / len(judgements)) / (total_weight / n_seen)
        solution = solver.resume(objective, stream, emphasis, settings.budget, rng)
        if not solution.converged:
            message = "max_time ran out, so part of this batch was not learned from."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

        metrics = without_vanished(solution.metrics, objective.parts.similarity)
        usage = weight * usage_of(metrics, objective)
        usage += 1e-12 * weight + (before.usage if len(before.usage) == len(usage) else 0)
        # Reasons keep their numbers from batch to batch, unless one overtakes another.
        metrics, shares = most_used_first(metrics, usage)
        if fitted.items is not None and len(used) < min(len(fitted.items), _ROWS_FOR_VARIANCES):
            sample = fitted.items.encoded[:: len(fitted.items) // _ROWS_FOR_VARIANCES + 1]
            features = fitted.geometry.space.for_training(sample, settings.precision, rng)
        n_columns = fitted.geometry.column_variances.shape[1]
        own = fitted.items is not None and encoded is fitted.items.encoded
        self.fitted_ = replace(
            fitted,
            geometry=Geometry.fit(fitted.geometry.space, metrics, features, n_columns),
            constraints=judgements.rows if own else None,
            labels=judgements.links if own else None,
            weights=judgements.weights if own else None,
            alpha=float(alpha),
            margin_threshold=solution.threshold,
            objective=solution.objective,
            history=np.append(fitted.history, solution.history)[-_MOST_HISTORY:],
            reason_shares=shares,
        )
        self.progress_ = replace(
            before, stream=solution.stream, n_seen=n_seen, total_weight=total_weight, usage=usage
        )

    def _remember(
        self, distances: Array, judgements: Judgements, unit: float, links_only: bool
    ) -> Array:
        """The latest pairs to calibrate on, or an even sample of a batch that has more."""
        rows = np.column_stack([distances, np.asarray(judgements.links), unit * judgements.weights])
        if len(rows) > _MOST_RECENT_PAIRS:
            rows = np.random.default_rng(0).choice(rows, _MOST_RECENT_PAIRS, replace=False)
        recent = np.vstack([self.progress_.recent, rows])[-_MOST_RECENT_PAIRS:]
        self.progress_ = replace(self.progress_, recent=recent, links_only=links_only)
        return recent

    def _check_unchanged(self, settings: Settings) -> None:
        metrics, stream = self._fit.geometry.metrics, self.progress_.stream
        count = metrics.n_metrics if stream is None else len(stream.entries)
        same_rank = isinstance(metrics, Diagonal) == (settings.rank == "diagonal")
        for name, same in (
            ("n_metrics", settings.n_metrics in (None, count)),
            ("rank", settings.rank == "auto" or same_rank),
        ):
            if not same:
                raise ValueError(f"partial_fit cannot change {name}: call fit to start again.")
