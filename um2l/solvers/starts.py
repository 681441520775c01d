"""Metrics to start from."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from um2l.kernels.arrays import Features, scale_columns, squared_lengths
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.model.objective import Objective
from um2l.solvers.base import Solution

#: The mean squared distance between two items at the start, in margins.
TYPICAL_DISTANCE = 9.0
_MOST_ROWS_FOR_DIRECTIONS = 2000


def euclidean(features: Features, n_metrics: int = 1) -> Diagonal:
    """Equal weights, at the typical distance."""
    means = features.mean(axis=0, dtype=float)
    variance = squared_lengths(features).mean(dtype=float) - means @ means
    weight = TYPICAL_DISTANCE / (2 * variance) if variance > 1e-12 else 1.0
    return Diagonal.from_weights(np.full((n_metrics, features.shape[1]), weight))


def revived(metrics: Metrics, share: float = 0.05) -> Diagonal:
    """Give every feature a little weight, since a weight at zero has no gradient."""
    weights = metrics.diagonals
    return Diagonal.from_weights(weights + share * weights.mean(axis=1, keepdims=True))


def as_factors(
    weights: Diagonal, rank: int, features: Features, rng: np.random.Generator
) -> Factored:
    """Factors of this rank that keep the most variance of the weighted features."""
    roots = np.abs(weights.parameters)
    if rank >= weights.n_features:
        return Factored(np.eye(weights.n_features) * roots)
    sample = features[:: features.shape[0] // _MOST_ROWS_FOR_DIRECTIONS + 1]
    factors = 1e-3 * rng.standard_normal((weights.n_metrics, rank, weights.n_features))
    factors /= np.sqrt(weights.n_features)  # rows beyond the sample's rank must not be zero
    for k, root in enumerate(roots[:, 0]):
        weighted = scale_columns(sample, root.astype(features.dtype))
        *_, directions = randomized_svd(weighted, rank, n_iter=1, random_state=rng.integers(2**31))
        factors[k, : len(directions)] = directions
    return Factored(factors * roots)


def jittered[Form: Metrics](metrics: Form, amount: float, rng: np.random.Generator) -> Form:
    """Add noise in proportion to each feature's weight, so that equal metrics can part."""
    parameters = metrics.parameters
    size = np.sqrt(revived(metrics).diagonals / parameters.shape[1])
    return type(metrics)(
        parameters + amount * size[:, None] * rng.standard_normal(parameters.shape)
    )


def with_threshold(objective: Objective, metrics: Metrics) -> Solution:
    """Pair `metrics` with the fixed threshold, or with the links' mean distance plus a margin."""
    if not objective.constraints.has_threshold:
        return Solution(metrics)
    if objective.parts.fixed_threshold is not None:
        return Solution(metrics, objective.parts.fixed_threshold)
    weights = objective.constraints.close_weights
    distances = objective.parts.similarity.distance(metrics.squared_distances(objective.graph))
    return Solution(metrics, 1 + float(weights @ distances) / max(weights.sum(), 1e-30))
