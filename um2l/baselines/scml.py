"""Sparse compositional metric learning, global and local."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import KernelPCA
from sklearn.metrics import euclidean_distances

from um2l.baselines.bases import local_discriminants
from um2l.baselines.classifier import GlobalMetric, NeighborClassifier, Rows
from um2l.baselines.local import other_view, owner_view, root_gradient, weighted_distances
from um2l.baselines.margins import Hinge, descend, matrix_power, scatter, slope
from um2l.kernels.arrays import Array
from um2l.model.constraints import Constraints
from um2l.model.metrics import Factored
from um2l.neighbors.search import Found, nearest
from um2l.solvers.lbfgs import Minimum, Slope
from um2l.solvers.starts import TYPICAL_DISTANCE

_NEGLIGIBLE_SHARE = 1e-4
_LANDMARKS = 500
_REVIVAL = 0.03


@dataclass(eq=False, repr=False, kw_only=True)
class SCML(GlobalMetric):
    """A sparse, non-negative sum of rank-one metrics along local discriminant directions.

    `bases_`, (B, d) in the user's units, and `weights_`, (B,), make up the metric.

    Parameters
    ----------
    beta : float, default=1e-4
        The penalty on the sum of the weights.
    n_bases : int, default=400
    n_targets : int, default=3
    n_impostors : int, default=10
    max_iter : int, default=1000
    tol : float, default=1e-3

    References
    ----------
    Shi, Bellet and Sha. Sparse Compositional Metric Learning. AAAI 2014.
    """

    beta: float = 1e-4
    n_bases: int = 400
    n_targets: int = 3
    n_impostors: int = 10
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None
    random_state: Any = None

    def _factor(self, rows: Rows) -> Array:
        bases = rows.once(local_discriminants, self.n_bases)
        hinge = rows.once(_triplet_hinge, self.n_targets, self.n_impostors, self.tol)
        minimum = _global_roots(hinge, bases, self.beta, self.max_iter, self.tol)
        self._record(minimum)
        self.weights_ = _without_negligible(minimum.point**2)
        self.bases_ = self._space.widen(bases * self._space.factors)
        return matrix_power((bases.T * self.weights_) @ bases, 0.5)


@dataclass(eq=False, repr=False, kw_only=True)
class LocalSCML(NeighborClassifier):
    """SCML whose weights vary with the query: w_b(x) = (a_b' z(x) + c_b)^2.

    z is a kernel PCA embedding, fitted on at most 500 rows. `bases_` holds the bases that are
    left, in the user's units, and `coefficients_` their (a_b, c_b).

    Parameters
    ----------
    beta : float, default=1e-3
        The penalty on the length of each (a_b, c_b).
    n_components : int, default=40
        The dimension of z.
    n_bases, n_targets, n_impostors, max_iter, tol
        As for `SCML`, whose solution is the start.
    """

    beta: float = 1e-3
    n_components: int = 40
    n_bases: int = 400
    n_targets: int = 3
    n_impostors: int = 10
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None
    random_state: Any = None

    def local_weights(self, X: Any) -> Array:
        """The weight of each of `bases_` at each row, (n, B)."""
        return self._weights_at(self._scaled(X))

    def _learn(self, rows: Rows) -> None:
        bases = rows.once(local_discriminants, self.n_bases)
        hinge = rows.once(_triplet_hinge, self.n_targets, self.n_impostors, self.tol)
        self._embedding, places = rows.once(_kernel_embedding, self.n_components)
        roots = np.abs(_global_roots(hinge, bases, self.beta, self.max_iter, self.tol).point)
        start = np.zeros((places.shape[1], len(bases)))
        start[-1] = roots + _REVIVAL * roots.mean()
        along, pairs = rows.features @ bases.T.astype(np.float32), hinge.graph.pairs
        # The norm is rounded at zero, and a group near zero moves as little as that kink allows.
        rounding = (self.tol * roots.max()) ** 2 + 1e-30
        mobility = 1 / (np.square(places).mean(axis=0)[:, None] + 0.01)

        def function(coefficients: Array) -> Slope:
            local_roots = places @ coefficients.astype(np.float32)
            loss, slopes = hinge(weighted_distances(along, local_roots, pairs))
            gradient = places.T @ root_gradient(along, local_roots, pairs, slopes)
            norms = np.sqrt(np.square(coefficients).sum(axis=0) + rounding)
            return slope(
                loss + self.beta * (norms - np.sqrt(rounding)).sum(),
                gradient + self.beta * coefficients / norms,
                mobility * norms / (norms + norms.mean()),
            )

        minimum = descend(function, start, self.max_iter, self.tol)
        self._record(minimum)
        kept = _without_negligible(np.square(minimum.point).sum(axis=0)) > 0
        self.coefficients_, self._bases = minimum.point.T[kept], bases[kept].astype(np.float32)
        self.bases_ = self._space.widen(bases[kept] * self._space.factors)
        self._references = other_view(rows.features, along[:, kept] ** 2)

    def _weights_at(self, points: Array) -> Array:
        return (_places(self._embedding, points) @ self.coefficients_.T.astype(np.float32)) ** 2

    def _nearest(self, queries: Array, count: int) -> Found:
        weights = self._weights_at(queries)
        asking = owner_view(queries, (queries @ self._bases.T * weights) @ self._bases, weights)
        return nearest([asking], [self._references], count)


def _triplet_hinge(rows: Rows, n_targets: int, n_impostors: int, tol: float) -> Hinge:
    anchors = np.arange(len(rows.labels))
    constraints = Constraints.from_neighbors(anchors, *rows.neighbors(n_targets, n_impostors))
    return Hinge(rows.features, constraints, tol)


def _global_roots(hinge: Hinge, bases: Array, beta: float, max_iter: int, tol: float) -> Minimum:
    """Square roots of the weights. The bases act through their d x d sum, never pair by pair."""
    graph = hinge.graph

    def along_bases(weights: Array | float) -> Array:
        return np.einsum("bd,bd->b", bases @ scatter(graph, weights), bases)

    def function(roots: Array) -> Slope:
        metric = (bases.T * roots**2) @ bases
        jitter = (1e-12 * np.trace(metric) + 1e-100) * np.eye(len(metric))
        factor = Factored(np.linalg.cholesky(metric + jitter).T[None])
        loss, slopes = hinge(factor.squared_distances(graph))
        return slope(
            loss + beta * np.sum(roots**2), 2 * roots * (along_bases(slopes) + beta), units
        )

    spreads = along_bases(1 / len(graph.pairs)).clip(0)
    units = 1 / (spreads + 0.1 * spreads.mean() + beta)
    return descend(function, np.sqrt(TYPICAL_DISTANCE * units / len(bases)), max_iter, tol)


def _without_negligible(weights: Array) -> Array:
    return np.where(weights >= _NEGLIGIBLE_SHARE * weights.max(), weights, 0)


def _kernel_embedding(rows: Rows, n_components: int) -> tuple[KernelPCA, Array]:
    sample = np.random.default_rng(rows.seed).permutation(rows.features)[:_LANDMARKS].astype(float)
    distances = euclidean_distances(sample, squared=True)
    width = np.median(distances[distances > 0]) if distances.any() else 1.0
    model = KernelPCA(n_components, kernel="rbf", gamma=1 / width, eigen_solver="dense").fit(sample)
    return model, _places(model, rows.features)


def _places(embedding: KernelPCA, points: Array) -> Array:
    """z(x), with a final 1 for the constant term."""
    places = embedding.transform(points.astype(float))
    return np.column_stack([places, np.ones(len(points))]).astype(np.float32)
