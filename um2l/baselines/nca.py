"""scikit-learn's NCA behind the interface of the other comparison classifiers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from um2l.baselines.classifier import GlobalMetric, Rows
from um2l.kernels.arrays import Array


@dataclass(eq=False, repr=False, kw_only=True)
class NCA(GlobalMetric):
    """Neighbourhood components analysis (Goldberger et al. 2004).

    Parameters
    ----------
    n_steps : int, default=50
        The most L-BFGS steps. Stopping early is the method's only regulariser.
    max_rows : int, default=5000
        The metric is fitted on a sample of this size, since scikit-learn holds n x n matrices.
        All rows vote.
    """

    n_steps: int = 50
    max_rows: int = 5000
    n_neighbors: int = 3
    n_jobs: int | None = None
    random_state: Any = None

    def _factor(self, rows: Rows) -> Array:
        # One descent passes through every earlier stop, so a grid is quickest from long to short.
        longest = rows.once(_longest_descent, self.max_rows)
        if longest.get("n_steps", 0) < self.n_steps:
            longest.update(n_steps=self.n_steps, factors=self._descend(rows))
        factors = longest["factors"][: self.n_steps + 1]
        self.n_iter_ = len(factors) - 1
        return factors[-1]

    def _descend(self, rows: Rows) -> list[Array]:
        sample = np.random.default_rng(rows.seed).permutation(len(rows.labels))[: self.max_rows]
        # The softmax has no scale of its own, and scikit-learn's start suits unit variances.
        deviation = np.sqrt(rows.features.var(axis=0, dtype=float).mean())
        steps = [np.eye(rows.features.shape[1])]
        NeighborhoodComponentsAnalysis(
            init="identity",
            max_iter=self.n_steps,
            callback=lambda flat, _: steps.append(flat.reshape(steps[0].shape).copy()),
        ).fit(rows.features[sample] / deviation, rows.labels[sample])
        return [factor / deviation for factor in steps]


def _longest_descent(rows: Rows, max_rows: int) -> dict[str, Any]:
    return {}
