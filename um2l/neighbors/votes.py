"""Class probabilities from neighbours."""

from collections.abc import Callable

import numpy as np

from um2l.kernels.arrays import Array
from um2l.neighbors.search import Found

BANDWIDTHS = 2.0 ** np.arange(-6, 3)
_SCALE_NEIGHBOR = 10


def pooled_vote(found: Found, labels: Array, n_classes: int) -> Array:
    """One vote a neighbour; a tie goes to the class of the nearer one."""
    tie_break = 1 + 1e-6 / np.arange(1, found.positions.shape[1] + 1)
    return _tally(found, labels, n_classes)(tie_break * (found.positions >= 0))


def soft_vote(
    found: Found, labels: Array, n_classes: int, bandwidth: float, counts: Array | None = None
) -> Array:
    """Gaussian votes, whose width is `bandwidth` times the query's own tenth squared distance."""
    weights = np.exp(_log_weights(found) / bandwidth)
    if counts is not None:
        weights *= counts[found.positions]
    return _tally(found, labels, n_classes)(weights)


def brier_scores(probabilities: Array, truth: Array) -> Array:
    """Each row's squared error."""
    right = probabilities[np.arange(len(truth)), truth]
    return np.einsum("ij,ij->i", probabilities, probabilities) - 2 * right + 1


def soft_vote_scores(found: Found, labels: Array, n_classes: int, truth: Array) -> Array:
    """The Brier score of each query (columns) under each of `BANDWIDTHS` (rows)."""
    weights = np.exp(_log_weights(found) / BANDWIDTHS[-1])
    shares, scores = _tally(found, labels, n_classes), []
    for _ in BANDWIDTHS:
        scores.append(brier_scores(shares(weights), truth))
        weights *= weights  # halves the bandwidth
    return np.array(scores[::-1])


def _log_weights(found: Found) -> Array:
    distances = found.distances.clip(0).astype(float, "F")
    distances[found.positions < 0] = np.inf
    finite = np.where(np.isfinite(distances), distances, 0)
    # The farthest neighbour sets a floor, for a query with ten exact copies.
    scale = finite[:, :_SCALE_NEIGHBOR].max(axis=1) + 1e-3 * finite.max(axis=1) + 1e-100
    return (finite[:, :1] - distances) / scale[:, None]


def _tally(found: Found, labels: Array, n_classes: int) -> Callable[[Array], Array]:
    """From the neighbours' weights to each class's share of them."""
    n_queries = len(found.positions)
    # Neighbours mostly agree: taken query by query, each sum would wait for the one before.
    cells = (labels[found.positions.T] * n_queries + np.arange(n_queries)).ravel()

    def shares(weights: Array) -> Array:
        votes = np.bincount(cells, weights.T.ravel(), n_classes * n_queries).reshape(n_classes, -1)
        return (votes / votes.sum(axis=0)).T

    return shares
