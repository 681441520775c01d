"""The Euclidean baseline."""

import numpy as np

from um2l.baselines.classifier import GlobalMetric, Rows
from um2l.kernels.arrays import Array


class Euclidean(GlobalMetric):
    """Nearest neighbours on the scaled features, with nothing learned."""

    def __init__(self, *, n_neighbors: int = 3, n_jobs: int | None = None) -> None:
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def _factor(self, rows: Rows) -> Array:
        return np.eye(rows.features.shape[1])
