"""The Euclidean baseline."""

from dataclasses import dataclass

import numpy as np

from um2l.baselines.classifier import GlobalMetric, Rows
from um2l.kernels.arrays import Array


@dataclass(eq=False, repr=False, kw_only=True)
class Euclidean(GlobalMetric):
    """Nearest neighbours on the scaled features, with nothing learned."""

    n_neighbors: int = 3
    n_jobs: int | None = None

    def _factor(self, rows: Rows) -> Array:
        return np.eye(rows.features.shape[1])
