"""What MVTE and mmTSNE share: several maps of the items, learned from triplets alone."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from um2l.baselines.inputs import Seed, check_counts, checked_positions
from um2l.kernels.arrays import Array


class TripletMaps(BaseEstimator, ABC):
    items: Any
    random_state: Seed
    embeddings_: Array

    @abstractmethod
    def _fit(self, triplets: Array, n_items: int, rng: np.random.Generator) -> None: ...

    def fit(self, triplets: ArrayLike, y: None = None) -> Self:
        """Learn the maps from rows (anchor, closer, farther). Features are never looked at."""
        check_counts(self, "n_metrics", "n_init", "max_iter")
        n_items = (
            int(np.asarray(triplets).max()) + 1 if self.items is None else np.shape(self.items)[0]
        )
        rng = np.random.default_rng(self.random_state)
        self._fit(checked_positions(triplets, 3, n_items), n_items, rng)
        return self

    def decision_function(self, triplets: ArrayLike) -> Array:
        """Positive where some map puts the closer item closer. Chance is 1 - 2^-K, not a half."""
        return self._margins(triplets).max(axis=0)

    def deciding_reason(self, triplets: ArrayLike) -> Array:
        """The map in which each triplet holds most clearly."""
        return self._margins(triplets).argmax(axis=0)

    def _margins(self, triplets: ArrayLike) -> Array:
        check_is_fitted(self)
        points = self.embeddings_[:, checked_positions(triplets, 3, self.embeddings_.shape[1])]
        near, far = np.linalg.norm(points[:, :, 1:] - points[:, :, :1], axis=3).transpose(2, 0, 1)
        return (far - near) / np.maximum(far + near, 1e-100)
