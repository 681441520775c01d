"""What every fitted estimator answers: distances, reasons, neighbours and embeddings."""

import logging
import os
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import TransformerMixin

from um2l.checks import check_choice, check_count, check_memory
from um2l.estimators.attributes import FittedAttributes
from um2l.estimators.explaining import as_phrases, telling_columns
from um2l.estimators.items import locate
from um2l.estimators.persistence import save_model
from um2l.kernels.arrays import Array, Features, dense
from um2l.kernels.threads import use_threads
from um2l.model.metrics import Diagonal
from um2l.neighbors.search import View, exact_distances, nearest


class MultiMetric(TransformerMixin, FittedAttributes):
    """The methods of every fitted model.

    `pairs` has shape (n, 2): labels of the index if the items are a DataFrame, else positions.
    They refer to the training items, or to `items` if that is given. An array of shape
    (n, 2, d) holds the features themselves. A `reason` is the number of a metric, from 0.
    """

    n_jobs: int | None

    def metric_distances(self, pairs: Any, items: Any = None) -> Array:
        """Each pair's distance (not squared) under each metric, of shape (n, K)."""
        return self._distances(*self._resolve(pairs, 2, items))

    def pair_distance(self, pairs: Any, items: Any = None) -> Array:
        """Each pair's distance (not squared) under the metric that finds it closest."""
        return self.metric_distances(pairs, items).min(axis=1)

    def explain(
        self, pairs: Any, items: Any = None, n_features: int = 3, values: bool = False
    ) -> pd.DataFrame:
        """Say why each pair is as close as it is.

        Returns
        -------
        DataFrame with a row a pair: `reason`, the deciding metric; its `distance`; and up to
        `n_features` of the user's columns that the items are `alike_in` and `apart_in`, most
        telling first. With `values`, the two items' values follow each name.
        """
        check_count("n_features", n_features)
        encoded, positions = self._resolve(pairs, 2, items)
        distances = self._distances(encoded, positions)
        reasons, names = distances.argmin(axis=1), self._column_names()

        def describe(rows: Array, column: int) -> Array:
            if self.encoder_ is None:
                return np.char.mod("%.6g", dense(encoded[:, [column]])[rows, 0])
            return self.encoder_.describe(encoded[rows], column)

        count = min(n_features, len(names))
        with use_threads(self.n_jobs):
            chosen = telling_columns(self._fit.geometry, encoded, positions, reasons, count)
        alike, apart = (
            as_phrases(c, names, positions, describe if values else None) for c in chosen
        )
        return pd.DataFrame(
            {
                "reason": reasons,
                "distance": distances.min(axis=1),
                "alike_in": alike,
                "apart_in": apart,
            },
            index=pairs.index if isinstance(pairs, pd.DataFrame) else None,
        )

    def transform(self, X: Any, reason: int | None = None) -> Features:
        """Embed `X` so that Euclidean distance is the distance for one reason.

        Without a `reason`, all K embeddings stand side by side; squared Euclidean distance is
        then the sum over the metrics, not their minimum. A blank counts as its column's mean.
        `X=None` stands for the training items.
        """
        reasons = self._reasons(reason)
        encoded = (self._fit.kept_items() if X is None else self._read(X)).encoded
        with use_threads(self.n_jobs):
            return self._fit.geometry.embed(encoded, reasons)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Names for the columns of `transform`, such as `reason0_2`."""
        metrics = self._fit.geometry.metrics
        known = getattr(self, "feature_names_in_", input_features)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        if input_features is not None and not np.array_equal(known, input_features):
            raise ValueError("input_features is not equal to feature_names_in_.")
        width = metrics.parameters.shape[2 if isinstance(metrics, Diagonal) else 1]
        names = [f"reason{k}_{i}" for k in range(metrics.n_metrics) for i in range(width)]
        return np.array(names, dtype=object)

    def kneighbors(
        self,
        X: Any = None,
        n_neighbors: int = 5,
        reason: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """The training items nearest to each row of `X`, under any metric or for one `reason`.

        With `X=None`, each training item is a query, and is not its own neighbour.

        Returns
        -------
        distances, positions : arrays of shape (n, n_neighbors), nearest first
        """
        with use_threads(self.n_jobs):
            if X is None:
                queries, selves = self._fit.item_views, np.arange(len(self._fit.kept_items()))
            else:
                queries, selves = self._fit.geometry.views(self._read(X).encoded), None
            distances, positions, _ = self._search(
                queries, self._fit.item_views, n_neighbors, reason, selves
            )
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
        shape = (len(distances), len(self._fit.kept_items()))
        return sparse.csr_matrix((entries, positions.ravel(), starts), shape=shape)

    def neighbors_of(
        self, ids: Any, n_neighbors: int = 5, reason: int | None = None, items: Any = None
    ) -> pd.DataFrame:
        """The nearest others to one or several items, among the training items or `items`.

        Returns
        -------
        DataFrame of `item`, `neighbor`, `distance` and the deciding `reason`, nearest first.
        """
        table = self._fit.kept_items() if items is None else self._read(items)
        asked = locate(np.atleast_1d(np.asarray(ids, dtype=object)).ravel(), table.ids, len(table))
        with use_threads(self.n_jobs):
            views = (
                self._fit.item_views if items is None else self._fit.geometry.views(table.encoded)
            )
            queries = [view.take(asked) for view in views]
            distances, positions, reasons = self._search(queries, views, n_neighbors, reason, asked)
        return pd.DataFrame(
            {
                "item": table.name(asked.repeat(n_neighbors)),
                "neighbor": table.name(positions.ravel()),
                "distance": distances.ravel(),
                "reason": reasons.ravel(),
            }
        )

    def save(self, path: str | os.PathLike[str], include_items: bool = True) -> None:
        """Write the model as HDF5, for `load_model`.

        The file holds your training items, with their ids and labels, unless `include_items` is
        False. Column names, category names and each column's median and scale are always in it.
        """
        save_model(self, path, include_items)
        if include_items and self._fit.items is not None:
            logging.getLogger("um2l").warning(
                "%s holds your %d items; save with include_items=False to share it without them.",
                path,
                len(self._fit.items),
            )

    def _distances(self, encoded: Features, positions: Array) -> Array:
        with use_threads(self.n_jobs):
            return np.sqrt(self._fit.geometry.squared_distances(encoded, positions))

    def _reasons(self, reason: Any) -> list[int]:
        if reason is None:
            return list(range(self.n_metrics_))
        if not isinstance(reason, Integral) or not 0 <= int(reason) < self.n_metrics_:
            raise ValueError(f"reason must be from 0 to {self.n_metrics_ - 1}; got {reason!r}.")
        return [int(reason)]

    def _search(
        self,
        queries: list[View],
        references: list[View],
        count: int,
        reason: int | None,
        selves: Array | None,
    ) -> tuple[Array, Array, Array]:
        """Distances, positions and deciding metrics."""
        check_count("n_neighbors", count)
        available = len(references[0].lengths) - (selves is not None)
        if count > available:
            raise ValueError(f"n_neighbors={count}, but there are only {available} items to list.")
        reasons = self._reasons(reason)
        size = 8 * len(queries[0].lengths) * count * (len(reasons) + 6)
        check_memory(size, f"Listing {count:,} neighbours each", "Ask for fewer at a time.")
        queries, references = ([views[k] for k in reasons] for views in (queries, references))
        positions = nearest(queries, references, count, selves).positions
        squared = np.array(
            [exact_distances(*views, positions) for views in zip(queries, references, strict=True)]
        )
        order = np.argsort(squared.min(axis=0), axis=1, kind="stable")
        found = np.sqrt(squared.min(axis=0)), positions, np.array(reasons)[squared.argmin(axis=0)]
        distances, positions, deciding = (np.take_along_axis(part, order, axis=1) for part in found)
        return distances, positions, deciding
