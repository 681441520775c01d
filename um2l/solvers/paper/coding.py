"""The paper's first assignment of pairs to metrics, from a clustering of the items."""

import warnings

import numpy as np
from scipy.special import log_softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from um2l.kernels.arrays import Array, Features

CODINGS = ("kmeans", "gmm")
_MOST_ROWS = 10_000


def log_codes(features: Features, count: int, coding: str, rng: np.random.Generator) -> Array:
    """The logarithm of each item's share in each of `count` clusters, (n, count).

    Shares themselves underflow to zero, which would tie every pair that spans two clusters.
    """
    sample = features[:: features.shape[0] // _MOST_ROWS + 1].astype(np.float64)
    count, seed = min(count, sample.shape[0]), int(rng.integers(2**31))
    # Any clustering will do for a start, and one thread makes it the same on every machine.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        if coding == "kmeans":
            clusters = KMeans(count, n_init=3, random_state=seed).fit(sample)
            variance = clusters.inertia_ / np.prod(sample.shape) + 1e-12
            squared = clusters.transform(features.astype(np.float64)) ** 2
            return log_softmax(-squared / (2 * variance), axis=1)
        mixture = GaussianMixture(count, covariance_type="diag", reg_covar=1e-3, random_state=seed)
        mixture.fit(sample)
    scores = [
        np.log(weight) - ((features - mean) ** 2 / variances + np.log(variances)).sum(axis=1) / 2
        for weight, mean, variances in zip(
            mixture.weights_, mixture.means_, mixture.covariances_, strict=True
        )
    ]
    return log_softmax(np.column_stack(scores), axis=1)


def by_intersection(codes: Array, pairs: Array) -> Array:
    """For each pair, the cluster in which the smaller of its two shares is largest."""
    return np.minimum(codes[pairs[:, 0]], codes[pairs[:, 1]]).argmax(axis=1)
