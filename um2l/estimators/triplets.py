"""Metrics from triplets: this item is more like that one than like the other."""

from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from um2l.estimators.base import warn_if_cut_short
from um2l.estimators.comparisons import LearnsFromComparisons, read_weights
from um2l.estimators.parameters import documented
from um2l.estimators.streaming import is_stochastic, weight_unit
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements


@documented
class UM2LTriplets(LearnsFromComparisons):
    """Learn several metrics from (anchor, closer, farther) triplets.

    Parameters
    ----------
    items : DataFrame, array or sparse matrix, default=None
        Triplets hold labels of a DataFrame's index, and otherwise positions. Without items,
        triplets hold the features themselves, with shape (n, 3, d).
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

    def fit(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Learn from `triplets`; `y` is ignored."""
        table, judgements = self._judgements(triplets, sample_weight, items)
        with self._fitting(table) as settings:
            outcome = self._learn(table, judgements, settings)
        weights = weight_unit(sample_weight) * judgements.weights
        self._start_progress(outcome.solution.stream, weights)
        warn_if_cut_short(outcome.solution, settings)
        return self

    @available_if(is_stochastic)
    def partial_fit(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Step once through a batch of `triplets`; needs `solver="stochastic"`.

        The first batch settles the features' scale and every parameter that is "auto".
        """
        source, rows = self._batch_table(triplets, 3, items)
        judgements = Judgements(rows, None, read_weights(sample_weight, len(rows)))
        judgements = judgements.take(judgements.weights > 0)
        with self._fitting_batch(source) as settings:
            self._learn_batch(source, judgements, weight_unit(sample_weight), settings)
        return self

    def decision_function(self, triplets: Any, items: Any = None) -> Array:
        """The anchor's distance to the third item less that to the second: positive if it holds."""
        encoded, rows = self._resolve(triplets, 3, items)
        distances = self._distances(encoded, np.vstack([rows[:, :2], rows[:, ::2]])).min(axis=1)
        return distances[len(rows) :] - distances[: len(rows)]

    def predict(self, triplets: Any, items: Any = None) -> Array:
        """+1 where the anchor is nearer to the second item than to the third, and otherwise -1."""
        return np.where(self.decision_function(triplets, items) > 0, 1, -1)

    def score(
        self, triplets: Any, y: None = None, sample_weight: Any = None, items: Any = None
    ) -> float:
        """The share of `triplets` that hold."""
        holds = self.predict(triplets, items) > 0
        return float(np.average(holds, weights=read_weights(sample_weight, len(holds))))

    def _judgements(self, triplets: Any, sample_weight: Any, items: Any) -> tuple[Any, Judgements]:
        table, rows = self._training_table(triplets, 3, items)
        judgements = Judgements(rows, None, read_weights(sample_weight, len(rows)))
        return table, judgements.take(judgements.weights > 0)
