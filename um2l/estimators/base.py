"""What every fitted estimator has and answers: distances, reasons, neighbours and embeddings."""

import logging
import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from um2l.checks import check_choice, check_count, check_memory
from um2l.columns.reading import as_numbers, as_pandas, type_like
from um2l.columns.table import TypedTable
from um2l.columns.two_tables import type_side
from um2l.estimators.inputs import as_constraint_array, indexed_like, locate, locate_ids
from um2l.estimators.persistence import save_model
from um2l.estimators.phrases import as_phrases
from um2l.estimators.review.review import review_of
from um2l.fitting.fitted import Fitted
from um2l.fitting.geometry.link import LinkGeometry
from um2l.kernels.arrays import Array, Features, dense
from um2l.kernels.threads import use_threads
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal

NO_NEW_ITEMS = (
    "This model knows its items by their links or triplets alone, so it cannot place new ones: "
    "fit it again with theirs."
)


@dataclass(eq=False, repr=False, kw_only=True)
class MultiMetric(TransformerMixin, BaseEstimator):
    """The shared parameters, attributes and methods. K counts the metrics, and d the features.

    `pairs` has shape (n, 2): labels of the index if the items are a DataFrame, else positions.
    They refer to the training items, or to `items` if that is given. An array of shape
    (n, 2, d) holds the features themselves. Of two tables, a pair's second item is in the other,
    for which `other_items` may stand. A `reason` is the number of a metric, from 0.

    Items may also come as a `TypedTable`, and constraints as `Judgements`, which hold positions.
    """

    n_metrics: int | str = "auto"
    similarity: str = "ads"
    penalty: str = "auto"
    alpha: float | str = "auto"
    rank: int | str = "auto"
    loss: str = "auto"
    standardize: bool | str = "auto"
    column_kinds: dict[Any, str] | None = None
    solver: str = "annealed"
    solver_options: dict[str, Any] | None = None
    n_init: int = 1
    warm_start: bool = False
    max_iter: int = 1000
    tol: float = 1e-5
    max_time: float | None = None
    n_jobs: int | None = None
    verbose: bool = False
    random_state: Any = None
    fitted_: Fitted = field(init=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_")

    @property
    def n_metrics_(self) -> int:
        return len(self._fit.reason_shares)

    @property
    def components_(self) -> Array:
        """The factors L_k, (K, r, d); built on demand, with r = d, for diagonal metrics."""
        metrics = self._fit.metric.in_user_units()
        if isinstance(metrics, Diagonal):
            return np.sqrt(self.metrics_)
        return metrics.parameters

    @property
    def metrics_(self) -> Array:
        """The M_k, (K, d, d), built on demand: (x - y)' M_k (x - y) is a squared distance."""
        metrics = self._fit.metric.in_user_units()
        check_memory(
            8 * metrics.n_metrics * metrics.n_features**2,
            f"Building {metrics.n_metrics} matrices of {metrics.n_features:,} rows and columns",
            "Use diagonals_, feature_weights_ or transform.",
        )
        return metrics.matrices()

    @property
    def diagonals_(self) -> Array:
        """The diagonal of each M_k, (K, d), which is all there is to a diagonal metric."""
        return self._fit.metric.in_user_units().diagonals

    @property
    def feature_weights_(self) -> Array:
        """Each feature's variance under each metric, (K, d): comparable whatever the units."""
        geometry = self._fit.metric
        return geometry.space.widen(geometry.metrics.diagonals * geometry.space.variances)

    @property
    def column_weights_(self) -> pd.DataFrame:
        """Like `feature_weights_`, but for the user's columns, by name."""
        weights = self._fit.geometry.column_weights(len(self.table_.names))
        return pd.DataFrame(weights, columns=np.array(self.table_.names, object)).rename_axis(
            index="reason"
        )

    @property
    def support_(self) -> Array:
        """Which features each metric uses, (K, d)."""
        return self.feature_weights_ > 0

    @property
    def feature_scales_(self) -> Array:
        """What each feature is multiplied by before alpha applies; 0 for a constant one."""
        space = self._fit.metric.space
        return space.widen(space.factors)

    @property
    def reason_shares_(self) -> Array:
        """The share of the training links or close pairs that each metric decides."""
        return self._fit.reason_shares

    @property
    def reasons_(self) -> pd.DataFrame:
        """A row for each reason, metrics first: its `kind`, its `share` of the links, whether it
        is `confirmed`, and a `sentence`. The first call refits three times, on parts of the items.
        """
        review = review_of(self)
        kinds = np.where(np.arange(len(review.shares)) < self.n_metrics_, "metric", "group")
        columns = {
            "share": review.shares,
            "confirmed": review.confirmed,
            "sentence": review.sentences,
        }
        return pd.DataFrame({"kind": kinds} | columns).rename_axis(index="reason")

    @property
    def importances_(self) -> pd.DataFrame:
        """For each of `reasons_`, the held-out log-likelihood that is lost without each column."""
        importances, names = review_of(self).importances, np.array(self.table_.names, object)
        return pd.DataFrame(importances, columns=names).rename_axis(index="reason")

    @property
    def popularity_(self) -> pd.Series | None:
        """What each training item adds to the log odds of its pairs; None if that plays no part."""
        fitted = self._fit
        if not isinstance(fitted.geometry, LinkGeometry) or not fitted.geometry.terms.is_used:
            return None
        table = fitted.kept_items()
        return pd.Series(fitted.geometry.popularity_of(table), table.item_names, name="popularity")

    @property
    def alpha_(self) -> float:
        return self._fit.alpha

    @property
    def objective_(self) -> float:
        """The unsmoothed objective at the end of the fit."""
        return self._fit.objective

    @property
    def history_(self) -> Array:
        """The value that the solver minimised, after each iteration of the final fit."""
        return self._fit.history

    @property
    def n_iter_(self) -> int:
        return len(self._fit.history)

    @property
    def table_(self) -> TypedTable:
        """The training items as typed columns; it has no rows if they were not saved."""
        return self._fit.table

    @property
    def encoding_notes_(self) -> list[str]:
        """What was encoded, left out or blank in a DataFrame."""
        return self.table_.notes

    @property
    def encoded_feature_names_(self) -> Array:
        return self.table_.feature_names

    @property
    def items_(self) -> Features | None:
        """The encoded training items, built on demand; None if they were not saved."""
        return self.table_.encoded() if len(self.table_) else None

    @property
    def item_ids_(self) -> pd.Index | None:
        return self.table_.ids

    @property
    def constraints_(self) -> Array | None:
        """The training pairs or triplets, as positions in `items_`; None for the classifier."""
        return None if self._fit.judgements is None else self._fit.judgements.rows

    @property
    def constraint_weights_(self) -> Array | None:
        """The weight of each of `constraints_` in the objective, which tuning may have changed."""
        return None if self._fit.judgements is None else self._fit.judgements.weights

    def metric_distances(self, pairs: Any, items: Any = None, other_items: Any = None) -> Array:
        """Each pair's distance (not squared) under each metric, of shape (n, K)."""
        table, positions = self._resolve(pairs, 2, items, other_items)
        with use_threads(self.n_jobs):
            return np.sqrt(self._fit.geometry.squared_distances(table, positions))

    def pair_distance(self, pairs: Any, items: Any = None, other_items: Any = None) -> Array:
        """Each pair's distance (not squared) under the similarity: by default, the least."""
        return self._closest(*self._resolve(pairs, 2, items, other_items))[0]

    def explain(
        self,
        pairs: Any,
        items: Any = None,
        n_features: int = 3,
        values: bool = False,
        other_items: Any = None,
    ) -> pd.DataFrame:
        """Say why each pair is as close as it is.

        Returns
        -------
        DataFrame with a row a pair: `reason`, a row of `reasons_`; the nearest metric's
        `distance`; and up to `n_features` of the user's columns that the items are `alike_in` and
        `apart_in`, most telling first, with any shared words or tags. With `values`, the two items'
        values follow each name. If the model uses the known links, `network` says what they show.
        """
        check_count("n_features", n_features)
        table, positions = self._resolve(pairs, 2, items, other_items)
        unlinked = self._are_unlinked(table, positions)
        return indexed_like(pairs, self._explained(table, positions, unlinked, values, n_features))

    def _explained(
        self,
        table: TypedTable,
        positions: Array,
        unlinked: Array,
        values: bool,
        n_features: int = 3,
    ) -> pd.DataFrame:
        count = min(n_features, len(table.names))
        with use_threads(self.n_jobs):
            distances, metrics, reasons = self._fit.deciding(table, positions)
            chosen = self._fit.geometry.telling_columns(table, positions, metrics, count, unlinked)
        if not self._fit.context.has_features:  # learned axes mean nothing to a reader
            chosen = (np.full((len(positions), 1), -1),) * 2
        alike = as_phrases(chosen[0], table, positions, values, self.table_)
        apart = as_phrases(chosen[1], table, positions, values)
        answer = {"reason": reasons, "distance": distances, "alike_in": alike, "apart_in": apart}
        if self._fit.context.network:
            scene, local = self._fit.scene_for(table, positions)
            answer["network"] = scene.network_phrases(local)
        return pd.DataFrame(answer)

    def transform(self, X: Any, reason: int | None = None) -> Features:
        """Embed `X` so that Euclidean distance is the distance for one reason.

        Without a `reason`, all K embeddings stand side by side; squared Euclidean distance is
        then the sum over the metrics, not their minimum. A blank counts as its column's mean.
        `X=None` stands for the training items.
        """
        reasons = self._reasons(reason)
        table = self._fit.kept_items() if X is None else self._read(X)
        with use_threads(self.n_jobs):
            return self._fit.metric.embed(table, reasons)

    def get_feature_names_out(self, input_features: Any = None, reason: int | None = None) -> Array:
        """Names for the columns of `transform`, such as `reason0_2`."""
        metrics = self._fit.metric.metrics
        known = getattr(self, "feature_names_in_", input_features)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        if input_features is not None and not np.array_equal(known, input_features):
            raise ValueError("input_features is not equal to feature_names_in_.")
        width = metrics.parameters.shape[2 if isinstance(metrics, Diagonal) else 1]
        names = [f"reason{k}_{i}" for k in self._reasons(reason) for i in range(width)]
        return np.array(names, dtype=object)

    def kneighbors(
        self,
        X: Any = None,
        n_neighbors: int = 5,
        reason: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """The training items nearest to each row of `X`, under any metric or for one `reason`.

        With `X=None`, each training item is a query, and is not its own neighbour. Of two
        tables, the queries are of the first and the positions are in the other.

        Returns
        -------
        distances, positions : arrays of shape (n, n_neighbors), nearest first
        """
        table = self._fit.kept_items()
        queries = table.side(0) if X is None else self._read(X)
        distances, positions, _ = self._search(queries, table, n_neighbors, reason)
        positions = np.searchsorted(table.side(1), positions)
        return (distances, positions) if return_distance else positions

    def kneighbors_graph(
        self,
        X: Any = None,
        n_neighbors: int = 5,
        reason: int | None = None,
        mode: str = "connectivity",
    ) -> sparse.csr_matrix:
        """`kneighbors` as a sparse matrix, of ones or, with `mode="distance"`, of distances."""
        check_choice("mode", mode, ["connectivity", "distance"])
        distances, positions = self.kneighbors(X, n_neighbors, reason)
        entries = distances.ravel() if mode == "distance" else np.ones(distances.size)
        starts = np.arange(0, distances.size + 1, n_neighbors)
        shape = (len(distances), len(self._fit.kept_items().side(1)))
        return sparse.csr_matrix((entries, positions.ravel(), starts), shape=shape)

    def neighbors_of(
        self,
        ids: Any,
        n_neighbors: int = 5,
        reason: int | None = None,
        items: Any = None,
        other_items: Any = None,
    ) -> pd.DataFrame:
        """The nearest others to one or several items, among the training items or `items`.

        Returns
        -------
        DataFrame of `item`, `neighbor`, `distance` and the deciding `reason`, nearest first.
        """
        table = self._table(items, other_items)
        asked = locate_ids(ids, table)
        distances, positions, reasons = self._search(asked, table, n_neighbors, reason)
        return pd.DataFrame(
            {
                "item": np.asarray(table.item_names[asked.repeat(n_neighbors)]),
                "neighbor": np.asarray(table.item_names[positions.ravel()]),
                "distance": distances.ravel(),
                "reason": reasons.ravel(),
            }
        )

    def save(self, path: str | os.PathLike[str], include_items: bool = True) -> None:
        """Write the model as HDF5, for `load_model`.

        The file holds your training items, with their ids and labels, unless `include_items` is
        False. Column names, each column's median and scale, and the categories and words that five
        items or more hold are always in it. Without the items nothing can be refitted, so ask for
        `reasons_` first to keep them whole.
        """
        _ = self._fit.groups  # so that a reason keeps its number in every release
        save_model(self, path, include_items)
        if include_items and len(self.table_):
            logging.getLogger("um2l").warning(
                "%s holds your %d items; save with include_items=False to share it without them.",
                path,
                len(self.table_),
            )

    @property
    def _fit(self) -> Fitted:
        check_is_fitted(self)
        return self.fitted_

    def _keep(self, items: Any, fitted: Fitted) -> None:
        """Store a fresh fit, and the names and the number of the columns that `items` had."""
        if isinstance(items, TypedTable):
            names = None if items.is_matrix else items.names
            items = pd.DataFrame(np.empty((0, len(items.names))), columns=names)
        validate_data(self, as_pandas(items), skip_check_array=True)
        self.metadata_: dict[str, Any] = {}
        self.fitted_ = fitted

    def _read(self, items: Any) -> TypedTable:
        """New rows, stored as the training rows are."""
        items = as_pandas(items)
        own, is_frame = self._fit.table, isinstance(items, pd.DataFrame)
        if isinstance(items, TypedTable):
            return own.holding(items)
        self._refuse_bare(items)
        if own.is_other is not None:
            return type_side(own, 0, items)
        if own.is_matrix or sparse.issparse(items):
            matrix = as_numbers(items)
            validate_data(self, items if is_frame else matrix, reset=False, skip_check_array=True)
            if own.is_matrix:
                return own.holding(TypedTable.of_matrix(matrix, items.index if is_frame else None))
            items = dense(matrix)
        if is_frame:
            validate_data(self, items, reset=False, skip_check_array=True)
            names = [str(name) for name in items.columns.tolist()]
            if names != own.names:  # scikit-learn only compares labels that are text
                raise ValueError(f"The columns must be {own.names}; got {names}.")
            return type_like(own, items)
        rows = validate_data(self, items, reset=False, dtype=None, ensure_all_finite=False)
        return replace(type_like(own, pd.DataFrame(rows, columns=own.names)), ids=None)

    def _refuse_lost_items(self, items: Any) -> None:
        """A loaded model has no `items`, which must not pass for items with no features."""
        if items is None and hasattr(self, "fitted_") and self.fitted_.context.has_features:
            raise ValueError(
                "There are no items to look the ids up in, though this model was fitted to some: "
                "pass items=, or use a new estimator for items with no features."
            )

    def _refuse_bare(self, items: Any) -> None:
        if not self._fit.context.has_features and np.shape(items)[1:] != (self.n_features_in_,):
            raise ValueError(NO_NEW_ITEMS)

    def _table(self, items: Any, other_items: Any = None) -> TypedTable:
        """The items that a question is about. Those that are not given are the training items."""
        own = self._fit.table
        if own.is_other is None and other_items is not None:
            raise ValueError("other_items needs a model that was fitted to two tables.")
        if (items is None or items is own) and other_items is None:
            return self._fit.kept_items()
        if own.is_other is None or isinstance(items, TypedTable):
            return self._read(items)
        self._refuse_bare(other_items if items is None else items)
        first, other = (
            self._fit.kept_items().take(own.side(side))
            if rows is None
            else type_side(own, side, rows)
            for side, rows in enumerate((items, other_items))
        )
        return first.joined(other)

    def _resolve(
        self, constraints: Any, width: int, items: Any, other_items: Any = None
    ) -> tuple[TypedTable, Array]:
        """A table, and `constraints` as positions in it."""
        named = as_constraint_array(constraints, width)
        if named.ndim == 3 and self._fit.table.is_other is None:
            rows: Any = named.reshape(-1, named.shape[2])
            names = getattr(self, "feature_names_in_", None)
            if names is not None and rows.shape[1] == len(names):
                rows = pd.DataFrame(rows, columns=names)
            nameless = replace(self._read(rows), ids=pd.RangeIndex(-len(rows), 0))  # never seen
            return nameless, np.arange(len(rows)).reshape(-1, width)
        table = self._table(items, other_items)
        return table, locate(named, table, isinstance(constraints, Judgements))

    def _closest(self, table: TypedTable, pairs: Array) -> tuple[Array, Array]:
        with use_threads(self.n_jobs):
            return self._fit.geometry.closest(table, pairs)

    def _are_unlinked(self, table: TypedTable, pairs: Array) -> Array:
        """Only a model of links says no to a pair."""
        return np.zeros(len(pairs), bool)

    def _reasons(self, reason: Any) -> list[int]:
        if reason is None:
            return list(range(self.n_metrics_))
        if not isinstance(reason, Integral) or not 0 <= int(reason) < self.n_metrics_:
            raise ValueError(f"reason must be from 0 to {self.n_metrics_ - 1}; got {reason!r}.")
        return [int(reason)]

    def _search(
        self, queries: TypedTable | Array, among: TypedTable, count: int, reason: int | None
    ) -> tuple[Array, Array, Array]:
        """Distances, positions and deciding reasons."""
        check_count("n_neighbors", count)
        available = len(among.side(1)) - (
            among.is_other is None and not isinstance(queries, TypedTable)
        )
        if count > available:
            raise ValueError(f"n_neighbors={count}, but there are only {available} items to list.")
        fitted, reasons = self._fit, self._reasons(reason)
        size = 8 * len(queries) * count * (len(reasons) + 6)
        check_memory(size, f"Listing {count:,} neighbours each", "Ask for fewer at a time.")
        with use_threads(self.n_jobs):
            is_own = among is fitted.table
            search = fitted.item_search if is_own else fitted.geometry.search_among(among)
            return search.nearest(queries, count, reasons)


def _named_by_reason(framing: Callable[..., Any]) -> Callable[..., Any]:
    """`set_output` wraps `transform`, and asks for the columns' names without the `reason`."""

    @wraps(framing)
    def transform(self: Any, X: Any, reason: int | None = None) -> Any:
        twin = copy(self)
        twin.get_feature_names_out = partial(self.get_feature_names_out, reason=reason)
        return framing(twin, X, reason)

    return transform


MultiMetric.transform = _named_by_reason(MultiMetric.transform)  # type: ignore[method-assign]
