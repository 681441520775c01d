"""KM and SP: k-means and spectral clustering, of the features or of the items."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from um2l.baselines.inputs import (
    Seed,
    check_counts,
    checked_items,
    checked_links,
    checked_positions,
    feature_scales,
)
from um2l.kernels.arrays import Array
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal

_WIDTHS = (1.0, 0.5, 0.25, 2.0)


@dataclass(eq=False, repr=False)
class _Clustering(BaseEstimator, ABC):
    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    cluster: str = "features"
    random_state: Seed = None

    @abstractmethod
    def _embeddings(self, points: Array, tunable: bool) -> list[Array]:
        """The points as k-means should see them, once for each setting to choose from."""

    def fit(self, pairs: ArrayLike | None = None, y: ArrayLike | None = None) -> Self:
        """Cluster. Labelled pairs never shape the clusters; they only choose among settings."""
        if self.cluster not in ("features", "items"):
            raise ValueError(f"cluster must be 'features' or 'items', got {self.cluster!r}.")
        check_counts(self, "n_metrics")
        items = checked_items(self.items)
        self.scale_ = feature_scales(items)
        by_feature = self.cluster == "features"
        points = ((items - items.mean(axis=0)) / self.scale_).T if by_feature else items
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        k_means = KMeans(self.n_metrics, n_init=10, random_state=seed)
        candidates = [
            k_means.fit_predict(embedding) == np.arange(self.n_metrics)[:, None]
            for embedding in self._embeddings(points, tunable=y is not None)
        ]

        def link_auc(sets: Array) -> float:
            closeness = self._closeness(sets, pairs, None).max(axis=1)
            return roc_auc_score(checked_links(y, len(closeness)), closeness)

        self._sets = max(candidates, key=link_auc) if len(candidates) > 1 else candidates[0]
        setattr(self, "support_" if by_feature else "groups_", self._sets)
        return self

    def decision_function(self, pairs: ArrayLike, items: Any = None) -> Array:
        """Higher for likelier links: minus the least mean squared difference over one cluster's
        features, or, for clusters of items, whether the two share one."""
        check_is_fitted(self)
        return self._closeness(self._sets, pairs, items).max(axis=1)

    def deciding_reason(self, pairs: ArrayLike, items: Any = None) -> Array:
        """The cluster that gives each pair its `decision_function`."""
        check_is_fitted(self)
        return self._closeness(self._sets, pairs, items).argmax(axis=1)

    def _closeness(self, sets: Array, pairs: ArrayLike | None, items: Any) -> Array:
        if self.cluster == "items":
            if items is not None:
                raise ValueError("Clusters of items say nothing about unseen items.")
            return sets.T[checked_positions(pairs, 2, sets.shape[1])].all(axis=1).astype(float)
        features = checked_items(self.items if items is None else items, sets.shape[1])
        features = features / self.scale_
        graph = PairGraph(features, checked_positions(pairs, 2, len(features)))
        used = sets.any(axis=1)
        distances = Diagonal.from_weights(normalize(sets, "l1")).squared_distances(graph)
        return np.where(used, -distances, -np.inf)


class KM(_Clustering):
    """K-means, the best of ten starts. It does not use the links.

    Parameters
    ----------
    items : array of shape (n_items, n_features)
    n_metrics : int, default=2
        The number of clusters.
    cluster : {"features", "items"}, default="features"
        Cluster the standardised columns, or the rows as they are.
    random_state : int or Generator, optional

    Attributes
    ----------
    support_ : bool ndarray of shape (n_metrics, n_features)
        The clusters of features.
    groups_ : bool ndarray of shape (n_metrics, n_items)
        The clusters of items, when those were asked for.
    """

    def _embeddings(self, points: Array, tunable: bool) -> list[Array]:
        return [points]


class SP(_Clustering):
    """Spectral clustering as in Ng, Jordan and Weiss (2001). Parameters are those of `KM`.

    The Gaussian's width is the median distance. Given labelled pairs, it is whichever of a
    quarter, a half, once and twice the median gives the best link AUC on them.
    """

    def _embeddings(self, points: Array, tunable: bool) -> list[Array]:
        distances = pdist(points)
        if not distances.any():
            raise ValueError(f"All {self.cluster} are identical, so they cannot be clustered.")
        distances /= np.median(distances[distances > 0])
        return [
            _leading_eigenvectors(np.exp(-0.5 * (distances / width) ** 2), self.n_metrics)
            for width in (_WIDTHS if tunable else _WIDTHS[:1])
        ]


def _leading_eigenvectors(condensed_affinities: Array, count: int) -> Array:
    affinities = squareform(condensed_affinities)
    size = len(affinities)
    if count > size:
        raise ValueError(f"n_metrics={count}, but there are only {size} things to cluster.")
    root_degrees = np.sqrt(np.maximum(affinities.sum(axis=1), 1e-100))
    affinities /= np.outer(root_degrees, root_degrees)
    return normalize(linalg.eigh(affinities, subset_by_index=(size - count, size - 1))[1])
