"""Metric learning as eigenvalue optimisation."""

from dataclasses import dataclass

import numpy as np

from um2l.baselines.classifier import GlobalMetric, Rows, listed_pairs
from um2l.baselines.margins import descend, matrix_power, scatter, slope
from um2l.kernels.arrays import Array
from um2l.model.graph import PairGraph
from um2l.model.metrics import Factored
from um2l.solvers.lbfgs import Minimum, Slope

_FIRST_SMOOTHING = 0.1


@dataclass(eq=False, repr=False, kw_only=True)
class EIG(GlobalMetric):
    """DML-eig: make the nearest impostor pair distant, for a fixed total over the target pairs.

    Parameters
    ----------
    smoothing : float, default=0.1
        The temperature of the soft minimum, as a share of the impostor pairs' mean distance.
    ridge : float, default=0.01
        Added to the target pairs' scatter, as a share of its mean eigenvalue.
    n_targets, n_impostors : int, default=3
    max_iter : int, default=1000
    tol : float, default=1e-4

    References
    ----------
    Ying and Li. Distance Metric Learning with Eigenvalue Optimization. JMLR 2012.
    """

    smoothing: float = 0.1
    ridge: float = 0.01
    n_targets: int = 3
    n_impostors: int = 3
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-4
    n_jobs: int | None = None

    def _factor(self, rows: Rows) -> Array:
        similar, dissimilar = map(listed_pairs, rows.neighbors(self.n_targets, self.n_impostors))
        spread = scatter(PairGraph(rows.features, similar), 1.0)
        ridge = self.ridge * np.trace(spread) / len(spread) + 1e-9
        whitener = matrix_power(spread + ridge * np.eye(len(spread)), -0.5)
        # No metric can part two identical rows, which would pin the minimum at zero.
        differ = (rows.features[dissimilar[:, 0]] != rows.features[dissimilar[:, 1]]).any(axis=1)
        pairs = dissimilar[differ] if differ.any() else dissimilar
        graph = PairGraph(rows.features @ whitener.astype(np.float32), pairs)
        factor, temperature = np.eye(len(spread)), max(_FIRST_SMOOTHING, self.smoothing)
        unit = np.trace(scatter(graph, 1 / len(pairs))) / len(spread) or 1.0
        while True:
            minimum = self._widest(graph, factor, unit, temperature)
            factor = minimum.point / np.linalg.norm(minimum.point)
            if temperature == self.smoothing:
                self._record(minimum)
                return factor @ whitener
            temperature = max(temperature / 10, self.smoothing)

    def _widest(self, graph: PairGraph, start: Array, unit: float, temperature: float) -> Minimum:
        """Minimise minus the soft minimum, in `unit`s. Dividing by the trace keeps it at one."""

        def function(factor: Array) -> Slope:
            length = np.linalg.norm(factor)
            metric = Factored(factor[None] / (length * np.sqrt(unit)))
            measured = metric.measure(graph)
            distances = measured.distances(slice(0, len(graph.pairs))).astype(float)
            least = distances.min()
            weights = np.exp(((least - distances) / temperature).clip(-40))
            value = least - temperature * np.log(weights.mean())
            slopes = (weights / weights.sum()).astype(np.float32)
            rise = measured.gradient(slopes, ())[0] / (length * np.sqrt(unit))
            return slope(-value, np.vdot(rise, factor) / length**2 * factor - rise)

        return descend(function, start, self.max_iter, self.tol)
