"""Information-theoretic metric learning."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from um2l.baselines.classifier import GlobalMetric, Rows
from um2l.baselines.margins import descend, matrix_power, slope
from um2l.kernels.arrays import Array, squared_lengths
from um2l.solvers.lbfgs import Minimum, Slope

_PAIRS_FOR_BOUNDS = 10_000


@dataclass(eq=False, repr=False, kw_only=True)
class ITML(GlobalMetric):
    """Stay near the identity, in LogDet divergence, while random pairs keep to two bounds.

    The bounds are the 5th and 95th percentiles of the squared distances.

    Parameters
    ----------
    gamma : float, default=1.0
        The price of moving a pair's bound.
    n_pairs : int or None, default=None
        How many pairs of each kind. None is 20 x classes^2, or one for each row if that is more.
    max_iter : int, default=1000
    tol : float, default=1e-5

    References
    ----------
    Davis, Kulis, Jain, Sra and Dhillon. Information-Theoretic Metric Learning. ICML 2007.
    """

    gamma: float = 1.0
    n_pairs: int | None = None
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-5
    n_jobs: int | None = None
    random_state: Any = None

    def _factor(self, rows: Rows) -> Array:
        count = self.n_pairs or max(20 * rows.n_classes**2, len(rows.labels))
        similar, dissimilar = rows.once(_bounded_differences, count)
        minimum = nearest_to_identity(similar, dissimilar, self.gamma, self.max_iter, self.tol)
        self._record(minimum)
        return minimum.point


def nearest_to_identity(
    similar: Array, dissimilar: Array, gamma: float, max_iter: int, tol: float
) -> Minimum:
    """The factor under which `similar` rows are no longer than 1, and `dissimilar` no shorter.

    At the optimum a violated bound has moved to its pair's distance. That leaves a smooth,
    unconstrained problem, on which L-BFGS needs far fewer passes than Bregman projections.
    """
    n_features = similar.shape[1]
    whitener = matrix_power(np.eye(n_features) + gamma * similar.T @ similar, -0.5)
    differences = np.vstack([similar, dissimilar]) @ whitener
    prior, prior_volume = whitener @ whitener, np.linalg.slogdet(whitener)[1]
    count = len(similar)

    def function(factor: Array) -> Slope:
        embedded = differences @ factor.T
        ratios = squared_lengths(embedded)
        ratios[:count], ratios[count:] = ratios[:count].clip(1), ratios[count:].clip(1e-300, 1)
        volume = np.linalg.slogdet(factor)[1] + prior_volume
        divergence = np.vdot(factor @ prior, factor) - 2 * volume - n_features
        embedded *= gamma * (1 - 1 / ratios)[:, None]
        gradient = factor @ prior - np.linalg.inv(factor).T + embedded.T @ differences
        return slope(divergence + gamma * np.sum(ratios - np.log(ratios) - 1), 2 * gradient)

    minimum = descend(function, np.linalg.inv(whitener), max_iter, tol)
    return minimum._replace(point=minimum.point @ whitener)


def _bounded_differences(rows: Rows, count: int) -> tuple[Array, Array]:
    """The differences of random similar and dissimilar pairs, each in units of its bound."""
    rng, n_rows = np.random.default_rng(rows.seed), len(rows.labels)
    features = rows.features[np.argsort(rows.labels, kind="stable")].astype(float)
    sizes = np.bincount(rows.labels)
    size, first = sizes.repeat(sizes), (sizes.cumsum() - sizes).repeat(sizes)

    def differences(left: Array, right: Array) -> Array:
        found = features[left] - features[right]
        return found[found.any(axis=1)]

    anchors = rng.choice(np.flatnonzero(size > 1), count)
    own, start = size[anchors], first[anchors]
    similar = differences(anchors, start + (anchors - start + rng.integers(1, own)) % own)
    anchors = rng.integers(n_rows, size=count)
    others = first[anchors] + rng.integers(size[anchors], n_rows)
    dissimilar = differences(anchors, others % n_rows)
    lengths = squared_lengths(differences(*rng.integers(n_rows, size=(2, _PAIRS_FOR_BOUNDS))))
    upper, lower = np.sqrt(np.percentile(lengths, [5, 95])) if len(lengths) else (1, 1)
    return similar / upper, dissimilar / lower
