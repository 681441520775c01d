"""Two ways to propose labels that learn no metric."""

from typing import Self

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from um2l.discovery.labels import vote_shares


class LabelFrequency:
    """Every picture scores a label by how often it was given."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.label_scores_ = np.tile(np.bincount(y) / len(y), (len(y), 1))
        return self


class EuclideanVote:
    """The vote of `propose_labels`, under Euclidean distance between standardised features."""

    def __init__(self, n_neighbors: int = 50) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        _, positions = NearestNeighbors(n_neighbors=self.n_neighbors).fit(scale(X)).kneighbors()
        self.label_scores_ = vote_shares([positions], y, y.max() + 1)[0]
        return self
