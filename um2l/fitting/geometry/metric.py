"""Fitted metrics applied to a table's features: distances, embeddings and neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from um2l.columns.table import TypedTable
from um2l.fitting.geometry.base import Geometry
from um2l.fitting.geometry.telling import telling_columns
from um2l.fitting.scaling import FeatureSpace
from um2l.kernels.arrays import Array, Features
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal, Metrics
from um2l.model.similarities import Similarity
from um2l.neighbors.search import View, nearest_under

_LARGEST_SCALED_VALUE = 1e100


class Placed(NamedTuple):
    """Internal features with each blank at its column's mean, and what the blanks add.

    `blanks` is (n, d), or None without any. `spreads`, (n, K), is each item's expected squared
    distance from that mean, which makes two blanks as far apart as two items at random.
    """

    features: Features
    blanks: Array | None
    spreads: Array


@dataclass(frozen=True)
class MetricGeometry(Geometry):
    """`column_variances`, (K, columns), is each user's column's variance under each metric."""

    space: FeatureSpace
    metrics: Metrics
    similarity: Similarity
    column_variances: Array

    @classmethod
    def fit(
        cls,
        space: FeatureSpace,
        metrics: Metrics,
        similarity: Similarity,
        features: Features,
        n_columns: int,
    ) -> Self:
        variances = metrics.diagonals * space.variances
        by_column = np.array([np.bincount(space.sources, row, n_columns) for row in variances])
        if not isinstance(metrics, Diagonal):
            for source in np.flatnonzero(np.bincount(space.sources) > 1):
                columns = space.columns_of(int(source))
                covariance = np.cov(features[:, columns], rowvar=False, bias=True)
                factors = metrics.parameters[:, :, columns]
                by_column[:, source] = (factors @ covariance * factors).sum(axis=(1, 2)).clip(0)
        return cls(space, metrics, similarity, by_column)

    def column_weights(self, n_columns: int) -> Array:
        return self.column_variances

    def in_user_units(self) -> Metrics:
        return type(self.metrics)(self.space.widen(self.metrics.parameters * self.space.factors))

    @cached_property
    def _blank_costs(self) -> Array:
        sources = self.space.sources
        return (self.column_variances[:, sources] / np.bincount(sources)[sources]).T

    def place(self, encoded: Features) -> Placed:
        features = self.space.scale(encoded)
        values = features if isinstance(features, np.ndarray) else features.data
        # So far out only the direction matters, and squares would overflow.
        values.clip(-_LARGEST_SCALED_VALUE, _LARGEST_SCALED_VALUE, out=values)
        blanks = np.isnan(values)
        if not blanks.any():
            return Placed(features, None, np.zeros((features.shape[0], self.metrics.n_metrics)))
        np.copyto(values, self.space.means, where=blanks)
        return Placed(features, blanks, blanks @ self._blank_costs)

    def squared_distances(self, table: TypedTable, pairs: Array) -> Array:
        table, pairs = table.named_by(pairs)
        placed, (first, second) = self.place(table.encoded()), pairs.T
        squared = self.metrics.squared_distances(PairGraph(placed.features, pairs))
        if placed.blanks is not None:
            squared += (placed.spreads[first] + placed.spreads[second]) * (first != second)[:, None]
        return squared

    def closest(self, table: TypedTable, pairs: Array) -> tuple[Array, Array]:
        squared = self.squared_distances(table, pairs)
        return np.sqrt(self.similarity.distance(squared)), self.similarity.deciding(squared)

    def telling_columns(
        self, table: TypedTable, pairs: Array, reasons: Array, count: int, unlinked: Array
    ) -> tuple[Array, Array]:
        table, pairs = table.named_by(pairs)
        features, blanks, _ = self.place(table.encoded())
        fitted = self.space, self.metrics, self.column_variances
        return telling_columns(*fitted, features, blanks, pairs, reasons, count, unlinked)

    def search_among(self, table: TypedTable) -> _EmbeddedItems:
        return _EmbeddedItems(self, self.views(table.encoded()))

    def embed(self, table: TypedTable, reasons: list[int]) -> Features:
        features = self.place(table.encoded()).features
        parts = [self.metrics.embed(features, k) for k in reasons]
        return sparse.hstack(parts, "csr") if sparse.issparse(parts[0]) else np.hstack(parts)

    def views(self, encoded: Features) -> list[View]:
        """What the neighbour search needs."""
        features, _, spreads = self.place(encoded)
        return [View.of(self.coordinates(features, k), own) for k, own in enumerate(spreads.T)]

    def coordinates(self, features: Features, k: int) -> Features:
        """Internal `features` under metric k, without the coordinates that are always zero."""
        used, points = self.metrics.parameters[k] != 0, self.metrics.embed(features, k)
        kept = used[0] if isinstance(self.metrics, Diagonal) else used.any(axis=1)
        return points if kept.all() else points[:, np.flatnonzero(kept)]


class _EmbeddedItems(NamedTuple):
    geometry: MetricGeometry
    views: list[View]

    def nearest(
        self, queries: TypedTable | Array, count: int, reasons: list[int]
    ) -> tuple[Array, Array, Array]:
        if isinstance(queries, TypedTable):
            asking, selves = self.geometry.views(queries.encoded()), None
        else:
            asking, selves = [view.take(queries) for view in self.views], queries
        asking, items = ([views[k] for k in reasons] for views in (asking, self.views))
        squared, positions, deciding = nearest_under(
            self.geometry.similarity, asking, items, count, selves
        )
        return np.sqrt(squared), positions, np.array(reasons)[deciding]
