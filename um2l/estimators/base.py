"""What the three estimators share while fitting: reading items, and keeping the result."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from um2l.estimators.encoding import LEFT_OUT, TableEncoder
from um2l.estimators.geometry import Geometry
from um2l.estimators.items import Items, as_constraint_array, as_numbers, locate
from um2l.fitting.scaling import FeatureSpace, is_normalised
from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings, fitting
from um2l.kernels.arrays import Array, Features, dense
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.model.objective import Objective
from um2l.model.similarities import Similarity
from um2l.neighbors.search import View
from um2l.neighbors.voters import Voters
from um2l.solvers.base import Solution
from um2l.solvers.starts import jittered


@dataclass(frozen=True)
class Fitted:
    """All that a fit leaves, but for what is particular to one estimator.

    `margin_threshold` is the objective's squared threshold. `items` is None after saving
    without them, and so are `constraints`, `labels`, `weights` and `voters`.
    """

    geometry: Geometry
    encoder: TableEncoder | None
    items: Items | None
    constraints: Array | None
    labels: Array | None
    weights: Array | None
    voters: Voters | None
    alpha: float
    margin_threshold: float
    objective: float
    history: Array
    reason_shares: Array

    @cached_property
    def item_views(self) -> list[View]:
        return self.geometry.views(self.kept_items().encoded)

    @cached_property
    def _voter_views(self) -> list[View]:
        return self.geometry.views(self._voter_rows())

    def voter_views_without(self, columns: Array) -> list[View]:
        """Blank in `columns`, like the query. Else the items at their mean would pass for near."""
        if not len(columns):
            return self._voter_views
        encoded = dense(self._voter_rows())
        encoded[:, columns] = np.nan
        return self.geometry.views(encoded)

    def _voter_rows(self) -> Features:
        encoded = self.kept_items().encoded
        assert self.voters is not None
        return encoded[self.voters.rows]

    def kept_items(self) -> Items:
        if self.items is None:
            raise ValueError(
                "This model was saved without its items (include_items=False), so it can only "
                "compare items that are passed to it."
            )
        return self.items


@dataclass(frozen=True)
class Training:
    """The items of one fit, and the internal features of those that it learns from."""

    items: Items
    encoder: TableEncoder | None
    space: FeatureSpace
    features: Features
    n_columns: int


class BaseUM2L(BaseEstimator):
    """Reading items and keeping a fit. `MultiMetric` has what users then call."""

    standardize: bool | str
    warm_start: bool
    fitted_: Fitted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_")

    @property
    def _fit(self) -> Fitted:
        check_is_fitted(self)
        return self.fitted_

    def _fitting(self, items: Any) -> AbstractContextManager[Settings]:
        return fitting(self.get_params(deep=False), sparse.issparse(items))

    def _prepare(self, table: Any, used: Array | None, settings: Settings) -> Training:
        """Encode all of `table`, learning the encoding and the scale from the `used` rows alone."""
        chosen = slice(None) if used is None else used
        if isinstance(table, pd.DataFrame):
            _check_frame(table)
            encoder = TableEncoder.fit(table.iloc[chosen])
            for note in encoder.notes:
                if note.endswith(LEFT_OUT):
                    warnings.warn(note, stacklevel=4)
            items, sources = Items(encoder.transform(table).copy(), table.index), encoder.source
        else:
            encoder, items = None, Items(as_numbers(table, "X").copy(), None)
            sources = np.arange(items.encoded.shape[1])
        rows = items.encoded if used is None or len(used) == len(items) else items.encoded[used]
        standardize = (
            not is_normalised(rows, sources) if self.standardize == "auto" else self.standardize
        )
        compact = not settings.parts.penalty.shrinks_to_zero
        space = FeatureSpace.fit(rows, sources, compact, bool(standardize))
        features = space.for_training(rows, settings.precision, settings.rng)
        n_columns = len(sources) if encoder is None else len(encoder.column_names)
        return Training(items, encoder, space, features, n_columns)

    def _read(self, table: Any) -> Items:
        """Encode new rows as the training rows were."""
        encoder, is_frame = self._fit.encoder, isinstance(table, pd.DataFrame)
        ids = table.index if is_frame else None
        if encoder is None or sparse.issparse(table):
            encoded = as_numbers(table, "X")
            validate_data(self, table if is_frame else encoded, reset=False, skip_check_array=True)
            if encoder is None:
                return Items(encoded, ids)
            table = dense(encoded)
        if is_frame:
            validate_data(self, table, reset=False, skip_check_array=True)
            names = [str(name) for name in table.columns]
            if names != encoder.column_names:  # scikit-learn only compares labels that are text
                raise ValueError(f"The columns must be {encoder.column_names}; got {names}.")
        else:
            rows = validate_data(self, table, reset=False, dtype=None, ensure_all_finite=False)
            table = pd.DataFrame(rows, columns=encoder.column_names).infer_objects()
        return Items(encoder.transform(table), ids)

    def _resolve(self, constraints: Any, width: int, items: Any) -> tuple[Features, Array]:
        """Encoded rows, and `constraints` as positions among them."""
        named = as_constraint_array(constraints, width)
        if named.ndim == 3:
            rows: Any = named.reshape(-1, named.shape[2])
            encoder = self._fit.encoder
            if encoder is not None and rows.shape[1] == len(encoder.column_names):
                names = getattr(self, "feature_names_in_", None)
                rows = rows if names is None else pd.DataFrame(rows, columns=names).infer_objects()
            return self._read(rows).encoded, np.arange(len(rows)).reshape(-1, width)
        table = self._fit.kept_items() if items is None else self._read(items)
        return table.encoded, locate(named, table.ids, len(table))

    def _warm_solution(self, training: Training, settings: Settings) -> Solution | None:
        """The last fit on the new scale, where the user asked to go on from it."""
        if not (self.warm_start and hasattr(self, "fitted_")):
            return None
        old, space = self.fitted_.geometry, training.space
        rows = settings.rows(len(space.kept), old.metrics.parameters.shape[1])
        is_diagonal = isinstance(old.metrics, Diagonal)
        same_rank = is_diagonal == (settings.rank == "diagonal") and (
            is_diagonal or rows == min(len(space.kept), old.metrics.parameters.shape[1])
        )
        for name, same in (
            ("the features", old.space.n_encoded == space.n_encoded),
            ("n_metrics", settings.n_metrics in (None, old.metrics.n_metrics)),
            ("rank", settings.rank == "auto" or same_rank),
        ):
            if not same:
                raise ValueError(f"warm_start=True needs {name} to be as in the last fit.")
        in_user_units = old.space.widen(old.metrics.parameters * old.space.factors)
        metrics = type(old.metrics)(in_user_units[..., space.kept] / space.factors)
        threshold = settings.parts.fixed_threshold or self.fitted_.margin_threshold
        # A parameter at zero has no gradient, so it could not return under a weaker alpha.
        return Solution(jittered(metrics, 0.01, settings.rng), threshold)

    def _keep(
        self,
        table: Any,
        training: Training,
        objective: Objective,
        solution: Solution,
        alpha: float,
        *,
        constraints: Array | None = None,
        labels: Array | None = None,
        weights: Array | None = None,
        voters: Voters | None = None,
    ) -> None:
        """Store a finished fit, its metrics ordered by how many close pairs they decide."""
        metrics = without_vanished(solution.metrics, objective.parts.similarity)
        metrics, shares = most_used_first(metrics, usage_of(metrics, objective))
        validate_data(self, table, skip_check_array=True)
        self.metadata_: dict[str, Any] = {}
        self.fitted_ = Fitted(
            Geometry.fit(training.space, metrics, training.features, training.n_columns),
            training.encoder,
            training.items,
            constraints,
            labels,
            weights,
            voters,
            alpha=float(alpha),
            margin_threshold=solution.threshold,
            objective=solution.objective,
            history=np.array(solution.history, float),
            reason_shares=shares,
        )


def warn_if_cut_short(solution: Solution, settings: Settings) -> None:
    if settings.alpha is not None and has_collapsed(solution.metrics) and solution.objective > 0.1:
        message = f"alpha={settings.alpha} shrinks every metric to nearly zero: lower it."
        warnings.warn(message, stacklevel=3)
    if settings.budget.out_of_time or not settings.may_tune:
        message = "max_time ran out, so the tuning or the fit was cut short."
    elif not solution.converged:
        message = f"The solver stopped at max_iter={settings.budget.max_iter} before converging."
    else:
        return
    warnings.warn(f"{message} Raise it for a better model.", ConvergenceWarning, stacklevel=3)


def _check_frame(frame: pd.DataFrame) -> None:
    if frame.empty:
        raise ValueError(f"The items are empty: the table has shape {frame.shape}.")
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"Column names must be unique, but {repeated!r} repeats.")


def usage_of(metrics: Metrics, objective: Objective) -> Array:
    """The weight of the close pairs that each metric decides."""
    deciding = metrics.squared_distances(objective.graph).argmin(axis=1)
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
            stacklevel=4,
        )
    return kept
