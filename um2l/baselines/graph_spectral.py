"""Spectral clustering of a graph, which knows nothing of the items' features."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from um2l.baselines.inputs import Seed, check_counts, checked_positions


@dataclass(eq=False, repr=False)
class GraphSpectral(BaseEstimator):
    """K-means on the leading eigenvectors of the regularised adjacency (Qin and Rohe, 2013).

    Parameters
    ----------
    items : array of shape (n_items, n_features)
        Only their number is used.
    n_metrics : int, default=2
        The number of clusters.
    regularization : float, default=0.1
        This many times the mean degree is added to each degree, or small components would claim
        the leading eigenvectors.
    random_state : int or Generator, optional

    Attributes
    ----------
    groups_ : bool ndarray of shape (n_metrics, n_items)
    """

    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    regularization: float = 0.1
    random_state: Seed = None

    def fit(self, edges: ArrayLike) -> Self:
        check_counts(self, "n_metrics")
        size = len(self.items)
        first, second = checked_positions(edges, 2, size).T
        adjacent = np.zeros((size, size))
        adjacent[first, second] = adjacent[second, first] = 1
        degrees = adjacent.sum(axis=1)
        roots = np.sqrt(np.maximum(degrees + self.regularization * degrees.mean(), 1e-100))
        leading = (size - self.n_metrics, size - 1)
        _, vectors = linalg.eigh(adjacent / np.outer(roots, roots), subset_by_index=leading)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        k_means = KMeans(self.n_metrics, n_init=10, random_state=seed)
        self.groups_ = k_means.fit_predict(normalize(vectors)) == np.arange(self.n_metrics)[:, None]
        return self
