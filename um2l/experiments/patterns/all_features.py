"""The floor for feature patterns."""

from typing import Self

import numpy as np

from um2l.datasets.linked_items import pair_distances


class AllFeatures:
    """One reason made of every feature: Euclidean distance between standardised items."""

    def __init__(self, items: np.ndarray) -> None:
        self.items = items

    def fit(self, pairs: np.ndarray, y: np.ndarray) -> Self:
        self.support_ = np.ones((1, self.items.shape[1]), dtype=bool)
        return self

    def decision_function(self, pairs: np.ndarray) -> np.ndarray:
        return -pair_distances(self.items / self.items.std(axis=0), pairs)

    def deciding_reason(self, pairs: np.ndarray) -> np.ndarray:
        return np.zeros(len(pairs), dtype=int)
