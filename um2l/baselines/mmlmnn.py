"""LMNN with a metric for each class."""

from dataclasses import dataclass

import numpy as np

from um2l.baselines.classifier import NeighborClassifier, Rows
from um2l.baselines.lmnn import LargeMargin, one_metric
from um2l.baselines.local import mixture_views
from um2l.baselines.margins import matrix_power
from um2l.kernels.arrays import Array
from um2l.neighbors.search import Found, nearest

# A direction that LMNN has dropped has no gradient, so a class could never take it up.
_REVIVAL = 0.01


@dataclass(eq=False, repr=False, kw_only=True)
class MMLMNN(NeighborClassifier):
    """Multi-metric LMNN: the distance to a training row uses the metric of that row's class.

    The metrics start from LMNN's and are learned jointly. `components_` holds their factors,
    (classes, d, d), in the user's units.

    Parameters
    ----------
    n_steps : int or None, default=None
        Stop this many steps away from LMNN, which is the method's regulariser. None converges.
    n_targets, mu, max_iter, tol
        As for `LMNN`.

    References
    ----------
    Weinberger and Saul. Distance Metric Learning for Large Margin Nearest Neighbor
    Classification. JMLR 2009.
    """

    n_steps: int | None = None
    n_targets: int = 3
    mu: float = 0.5
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None

    def _learn(self, rows: Rows) -> None:
        shared = rows.once(one_metric, self.n_targets, self.mu, self.max_iter, self.tol).point[0]
        metric = shared.T @ shared
        metric += _REVIVAL * np.diag(metric.diagonal())
        start = np.repeat(matrix_power(metric, 0.5)[None], rows.n_classes, axis=0)
        problem = LargeMargin(rows, rows.labels, self.n_targets, self.mu, self.tol)
        minimum = problem.solve(start, self.n_steps or self.max_iter)
        self._record(minimum, stopped_on_purpose=self.n_steps is not None)
        self._factors = minimum.point
        self.components_ = self._space.widen(self._factors * self._space.factors)
        own = np.eye(rows.n_classes, dtype=np.float32)[rows.labels]
        self._references = mixture_views(rows.features, self._factors, own)[0]

    def _nearest(self, queries: Array, count: int) -> Found:
        none = np.zeros((len(queries), len(self._factors)), np.float32)
        asking = mixture_views(queries, self._factors, none)[1]
        return nearest([asking], [self._references], count)
