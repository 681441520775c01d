"""t-STE: van der Maaten and Weinberger, "Stochastic Triplet Embedding", MLSP 2012."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit

_VALIDATION_SHARE = 0.15
_MOST_STEPS = 300


class TSTE:
    """Place items that have no features, so that the triplets are likely under Student's kernel.

    The dimension and a ridge penalty are chosen by the likelihood of held-out training triplets.
    The kernel has one degree of freedom fewer than the dimension.
    """

    def __init__(
        self,
        dimensions: Sequence[int] = (2, 3, 5, 8, 12, 20),
        penalties: Sequence[float] = (0, 0.3, 1, 3),
        random_state: int | None = None,
    ) -> None:
        self.dimensions = dimensions
        self.penalties = penalties
        self.random_state = random_state

    def fit(self, triplets: Any) -> Self:
        """`triplets` are (anchor, closer, farther), and number the items from 0."""
        rng, triplets = np.random.default_rng(self.random_state), np.asarray(triplets)
        n_items = triplets.max() + 1
        held, kept = np.split(rng.permutation(triplets), [round(_VALIDATION_SHARE * len(triplets))])

        def validation_loss(setting: tuple[int, float]) -> float:
            return tste_loss(_embed(kept, n_items, *setting, rng), held)[0]

        settings = product(self.dimensions, self.penalties)
        self.dimension_, self.penalty_ = min(settings, key=validation_loss)
        self.embedding_ = _embed(triplets, n_items, self.dimension_, self.penalty_, rng)
        return self

    def decision_function(self, triplets: Any) -> np.ndarray:
        """Positive if the triplet holds."""
        anchor, closer, farther = self.embedding_[np.asarray(triplets).T]
        return np.linalg.norm(anchor - farther, axis=1) - np.linalg.norm(anchor - closer, axis=1)


def tste_loss(points: np.ndarray, triplets: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log likelihood, and its gradient in the points."""
    n_items, freedom = len(points), max(points.shape[1] - 1, 1)
    base = 1 + cdist(points, points, "sqeuclidean") / freedom
    log_kernel = -(freedom + 1) / 2 * np.log(base).ravel()
    near, far = (triplets[:, 0] * n_items + triplets[:, end] for end in (1, 2))
    log_odds = log_kernel[near] - log_kernel[far]
    wrong = expit(-log_odds)
    pulls = np.bincount(near, wrong, base.size) - np.bincount(far, wrong, base.size)
    springs = (freedom + 1) / freedom * pulls.reshape(base.shape) / base
    springs = springs + springs.T
    gradient = springs.sum(axis=1, keepdims=True) * points - springs @ points
    return float(np.logaddexp(0, -log_odds).sum()), gradient


def _embed(
    triplets: np.ndarray, n_items: int, dimension: int, penalty: float, rng: np.random.Generator
) -> np.ndarray:
    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = tste_loss(flat.reshape(n_items, dimension), triplets)
        return loss + penalty * flat @ flat, gradient.ravel() + 2 * penalty * flat

    start = rng.normal(scale=0.1, size=n_items * dimension)
    options = {"maxiter": _MOST_STEPS, "ftol": 1e-7}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(n_items, dimension)
