"""Metrics from triplets: this item is more like that one than like the other."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from um2l.columns.table import TypedTable
from um2l.estimators.base import MultiMetric
from um2l.estimators.inputs import read_bare, read_training, read_weights
from um2l.estimators.parameters import documented, is_stochastic
from um2l.fitting.comparisons import fit_judgements, fit_without_features
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.settings import fitting
from um2l.fitting.streaming import for_next_batch, learn_batch, open_stream
from um2l.kernels.arrays import Array
from um2l.kernels.threads import use_threads
from um2l.model.judgements import Judgements


@documented
@dataclass(eq=False, repr=False)
class UM2LTriplets(MultiMetric):
    """Learn several metrics from (anchor, closer, farther) triplets.

    Parameters
    ----------
    items : DataFrame, array or sparse matrix, default=None
        Triplets hold labels of a DataFrame's index, and otherwise positions. Without items,
        triplets hold the features themselves, with shape (n, 3, d); or any ids, for which
        positions are then learned.
    {parameters}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> items = [[0.0, 5.0], [0.1, 1.0], [3.0, 4.9], [3.1, 1.1]]
    >>> triplets = [[0, 1, 2], [1, 0, 3], [2, 3, 0], [3, 2, 1]]
    >>> UM2LTriplets(items, random_state=0).fit(triplets).score(triplets)
    1.0
    """

    items: Any = None

    @property
    def n_steps_(self) -> int:
        """The stochastic steps so far, from which `partial_fit` goes on."""
        progress = self._fit.progress
        return progress.stream.n_steps if progress and progress.stream else 0

    def fit(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Learn from `triplets`; `y` is ignored."""
        items = self.items if items is None else items
        if bare := read_bare(triplets, 3, items):
            self._refuse_lost_items(items)
            return self._fit_without_features(triplets, *bare, sample_weight)
        items, table, rows = read_training(triplets, 3, items, self.column_kinds)
        weights = read_weights(triplets, sample_weight, len(rows))
        judgements = Judgements(rows, None, weights).counted()
        last = getattr(self, "fitted_", None) if self.warm_start else None
        with fitting(self.get_params(deep=False), table.is_sparse) as settings:
            self._keep(items, fit_judgements(table, judgements, settings, last))
        return self

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit to the constraints `X`, and embed the items: a row an item, not a constraint."""
        return self.fit(X, y, **fit_params).transform(None)

    @available_if(is_stochastic)
    def partial_fit(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Step once through a batch of `triplets`; needs `solver="stochastic"`.

        The first batch settles the features' scale and every parameter that is "auto". A stream
        that starts here also keeps its first few thousand triplets, and refits them as they grow.
        """
        last = getattr(self, "fitted_", None)
        if last is None:
            items, table, rows = read_training(
                triplets, 3, self.items if items is None else items, self.column_kinds
            )
        else:
            table, rows = self._resolve(triplets, 3, items)
        weights = read_weights(triplets, sample_weight, len(rows))
        judgements = Judgements(rows, None, weights).counted()
        with fitting(self.get_params(deep=False), table.is_sparse) as settings:
            settings = for_next_batch(settings, last)
            if last is None:
                self._keep(items, open_stream(table, judgements, settings))
                table = self.table_
            self.fitted_ = learn_batch(self.fitted_, table, judgements, settings)
        return self

    def decision_function(self, triplets: Any, items: Any = None) -> Array:
        """Positive if a triplet holds: its log odds or, under a hinge, the gap in distance."""
        (table, rows), fitted = self._resolve(triplets, 3, items), self._fit
        if isinstance(fitted.geometry, LinkGeometry):
            with use_threads(self.n_jobs):
                scene, rows = fitted.scene_for(table, rows)
                return fitted.geometry.triplet_margins(scene.items, rows, scene.own)
        distances, _ = self._closest(table, np.vstack([rows[:, :2], rows[:, ::2]]))
        return distances[len(rows) :] - distances[: len(rows)]

    def predict(self, triplets: Any, items: Any = None) -> Array:
        """+1 where the anchor is nearer to the second item than to the third, and otherwise -1."""
        return np.where(self.decision_function(triplets, items) > 0, 1, -1)

    def score(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> float:
        """The share of `triplets` that hold."""
        holds = self.predict(triplets, items) > 0
        return float(np.average(holds, weights=read_weights(triplets, sample_weight, len(holds))))

    def _fit_without_features(
        self, given: Any, bare: TypedTable, rows: Array, sample_weight: Any
    ) -> Self:
        judgements = Judgements(rows, None, read_weights(given, sample_weight, len(rows))).counted()
        with fitting(self.get_params(deep=False), is_sparse=False) as settings:
            fitted = fit_without_features(bare, judgements, settings)
        self._keep(fitted.table, fitted)
        return self
