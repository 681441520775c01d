"""Parametric local metric learning."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import euclidean_distances

from um2l.baselines.bases import cluster_centres
from um2l.baselines.classifier import NeighborClassifier, Rows
from um2l.baselines.graphs import nearest_others, symmetric_graph
from um2l.baselines.local import mixture_views
from um2l.baselines.margins import Hinge, descend, matrix_power, scatter, slope
from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled
from um2l.model.constraints import Constraints
from um2l.model.metrics import Factored
from um2l.neighbors.search import Found, nearest, views_of
from um2l.solvers.lbfgs import Slope

_GRAPH_NEIGHBORS = 6
_CHECK_EVERY = 10
_WHITENING_RIDGE = 0.1


@dataclass(eq=False, repr=False, kw_only=True)
class PLML(NeighborClassifier):
    """Each row's metric is a smoothly varying mixture of the metrics of a few anchor points.

    A query borrows the mixture of its nearest training row. `weights_`, (n, m), holds the
    mixtures, and `components_`, (m, d, d), the anchors' factors in the user's units. The
    penalties apply to features whose total variance is one.

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty on the squared norms of the metrics.
    n_metrics : int or None, default=None
        The number of anchors; None is the number of classes.
    pull : float, default=1.0
        The weight of the distances to the targets.
    locality : float, default=1.0
        The price of a mixture's distance from its anchors.
    smoothness : float, default=100.0
        The price of a difference between neighbours' mixtures.
    n_targets, n_impostors : int, default=3
    max_iter : int, default=1000
    tol : float, default=1e-3

    References
    ----------
    Wang, Kalousis and Woznica. Parametric Local Metric Learning for Nearest Neighbor
    Classification. NIPS 2012.
    """

    alpha: float = 1.0
    n_metrics: int | None = None
    pull: float = 1.0
    locality: float = 1.0
    smoothness: float = 100.0
    n_targets: int = 3
    n_impostors: int = 3
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None
    random_state: Any = None

    def _learn(self, rows: Rows) -> None:
        count = self.n_metrics or rows.n_classes
        settings = (count, self.locality, self.smoothness, self.max_iter, self.tol)
        self.weights_ = rows.once(_anchor_weights, *settings)
        self._factors = self._basis_metrics(rows) / _deviation(rows.features)
        self.components_ = self._space.widen(self._factors * self._space.factors)
        self._points = rows.features
        self._references = mixture_views(rows.features, self._factors, self.weights_)[1]

    def _basis_metrics(self, rows: Rows) -> Array:
        targets, impostors = rows.neighbors(self.n_targets, self.n_impostors)
        constraints = Constraints.from_neighbors(np.arange(len(targets)), targets, impostors)
        hinge = Hinge(rows.features / _deviation(rows.features), constraints, self.tol)
        graph, n_triplets = hinge.graph, len(constraints)
        mixtures = self.weights_[graph.pairs[:, 0]]
        pulled = (self.pull * (constraints.close_weights > 0)).astype(np.float32)[:, None]
        spread = scatter(graph, 1 / len(graph.pairs))
        typical = np.trace(spread) + 1e-9
        ridge = _WHITENING_RIDGE * typical / len(spread) * np.eye(len(spread))
        whitener = matrix_power(spread + ridge, -0.5)
        shares = self.weights_.mean(axis=0)
        mobility = 1 / (shares + 0.1 * shares.mean())[:, None, None]

        def function(whitened: Array) -> Slope:
            factors = Factored(whitened @ whitener)
            measured, matrices = factors.measure(graph), factors.matrices()
            each = measured.distances(slice(0, len(graph.pairs)))
            distances = np.einsum("pk,pk->p", each, mixtures)[:, None]
            pull = np.sum(pulled * distances, dtype=float)
            push, slopes = hinge(distances)
            gradient = measured.gradient((n_triplets * slopes + pulled) * mixtures, ())
            gradient = gradient + 4 * self.alpha * factors.parameters @ matrices
            value = self.alpha * np.vdot(matrices, matrices) + pull + n_triplets * push
            return slope(value, gradient @ whitener, mobility)

        start = np.repeat(np.linalg.inv(whitener)[None], len(shares), axis=0) / np.sqrt(typical)
        minimum = descend(function, start, self.max_iter, self.tol)
        self._record(minimum)
        return minimum.point @ whitener

    def _nearest(self, queries: Array, count: int) -> Found:
        lenders = nearest(views_of(queries), views_of(self._points), 1).positions[:, 0]
        asking = mixture_views(queries, self._factors, self.weights_[lenders])[0]
        return nearest([asking], [self._references], count)


def _deviation(features: Array) -> float:
    return float(np.sqrt(features.var(axis=0, dtype=float).sum()))


def _anchor_weights(
    rows: Rows, count: int, locality: float, smoothness: float, max_iter: int, tol: float
) -> Array:
    centre, deviation = rows.features.mean(axis=0), _deviation(rows.features)
    points = (rows.features - centre) / deviation
    anchors = (cluster_centres(rows, count) - centre) / deviation
    distances, positions = nearest_others(points, _GRAPH_NEIGHBORS)
    widths = np.sqrt(distances[:, -1]) + 1e-6
    graph = symmetric_graph(positions, np.exp(-distances / (widths[:, None] * widths[positions])))
    return mixture_weights(points, anchors, smoothness * graph, locality, max_iter, tol)


def mixture_weights(
    points: Array,
    anchors: Array,
    graph: sparse.csr_array,
    locality: float,
    max_iter: int,
    tol: float,
) -> Array:
    """Minimise |X - W U|^2 + locality <W, H> + trace(W' L W) by FISTA, rows on the simplex."""
    degrees = graph.sum(axis=1)
    laplacian = sparse.csr_array(sparse.diags_array(degrees) - graph, dtype=points.dtype)
    gram, remoteness = anchors @ anchors.T, euclidean_distances(points, anchors, squared=True)
    linear = locality * remoteness / 2 - points @ anchors.T
    # L is at most twice its diagonal, so each row can have a step of its own.
    steps = (1 / (np.linalg.norm(gram, 2) + 2 * degrees + 1e-12)).astype(points.dtype)[:, None]
    weights = ahead = np.eye(len(anchors), dtype=points.dtype)[remoteness.argmin(axis=1)]
    value, constant = np.inf, np.sum(points**2, dtype=float)
    for step in range(max_iter):
        moved = ahead - steps * (ahead @ gram + laplacian @ ahead + linear)
        _project_on_simplex(moved)
        weights, ahead = moved, moved + step / (step + 3) * (moved - weights)
        if step % _CHECK_EVERY == 0:
            terms = weights * (weights @ gram + laplacian @ weights + 2 * linear)
            before, value = value, constant + terms.sum(dtype=float)
            if abs(before - value) <= tol * value:
                break
    return weights


@compiled
def _project_on_simplex(rows: Array) -> None:
    """In place, by Michelot's method: raise a floor until the entries above it stop leaving."""
    real, width = rows.dtype.type, rows.shape[1]
    for i in range(len(rows)):
        floor, count = real(-1e30), width + 1
        while True:
            total, above = real(0), 0
            for c in range(width):
                total += rows[i, c] if rows[i, c] > floor else real(0)
                above += rows[i, c] > floor
            if above >= count:
                break
            floor, count = (total - real(1)) / real(above), above
        for c in range(width):
            rows[i, c] = max(rows[i, c] - floor, real(0))
