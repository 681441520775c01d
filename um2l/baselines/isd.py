"""Instance-specific distances, reconstructed from a description of the method."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from um2l.baselines.classifier import NeighborClassifier, Rows, listed_pairs
from um2l.baselines.graphs import nearest_others, symmetric_graph
from um2l.baselines.local import other_view, owner_view, root_gradient, weighted_distances
from um2l.baselines.margins import Function, slope
from um2l.baselines.working_set import SLACK, descend_on_working_sets, impostors_within
from um2l.kernels.arrays import Array
from um2l.neighbors.search import Found, exact_distances, nearest, views_of
from um2l.solvers.lbfgs import Slope

_GRAPH_NEIGHBORS = 10


class Neighborhoods(NamedTuple):
    """All `points`, the labelled first, divided by `width`, the mean distance to a neighbour.

    `mixing` is the normalised graph, and `links` the labelled neighbours within a class.
    """

    points: Array
    width: float
    mixing: sparse.csr_array
    links: Array


@dataclass(eq=False, repr=False, kw_only=True)
class ISD(NeighborClassifier):
    """A reconstruction of ISD-L2: every point has its own feature weights, smooth over a graph.

    The formulas were not checked against the paper. A labelled point wants its neighbours of
    the same class within distance 1 and all other classes beyond it. `weights_` has a row for
    each labelled, then each unlabelled point, in the user's units.

    Parameters
    ----------
    loss_weight : float, default=1.0
        The weight of the squared hinge loss against the smoothness.
    max_iter : int, default=1000
    tol : float, default=1e-3

    References
    ----------
    Zhan, Li, Li and Zhou. Learning Instance Specific Distances Using Metric Propagation.
    ICML 2009.
    """

    loss_weight: float = 1.0
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, unlabeled: Any = None) -> Self:
        """Rows of `unlabeled` join the graph. Any later row averages its neighbours' weights."""
        return self._fit(X, y, unlabeled)

    def _learn(self, rows: Rows) -> None:
        graph = rows.once(neighborhoods)
        known, n_links = graph.points[: len(rows.labels)], len(graph.links)
        self._points, self._width = graph.points, graph.width
        self._references = other_view(known, known**2)

        def search(roots: Array) -> Array:
            weights = roots[: len(known)].astype(np.float32) ** 2
            queries = owner_view(known, weights * known, weights)
            radii = np.full(len(known), SLACK)
            return impostors_within(queries, self._references, rows.labels, radii)

        def restricted(keys: Array) -> Function:
            pushed = np.column_stack(np.divmod(keys, len(known)))
            pairs = np.vstack([graph.links, pushed]).astype(np.uint32)

            def function(point: Array) -> Slope:
                roots = point.astype(np.float32)
                excess = weighted_distances(graph.points, roots, pairs) - 1
                excess[:n_links], excess[n_links:] = (
                    excess[:n_links].clip(0),
                    excess[n_links:].clip(max=0),
                )
                weights = roots * roots
                roughness = weights - graph.mixing @ weights
                value = self.loss_weight * np.sum(excess**2, dtype=float)
                value += 2 * np.einsum("ij,ij->i", weights, roughness).sum(dtype=float)
                gradient = root_gradient(graph.points, roots, pairs, 2 * self.loss_weight * excess)
                gradient += 8 * roots * roughness
                return slope(value, gradient, mobility)

            # A far link or a crowd of impostors makes a weight stiff.
            stiffness = _stiffness(graph.points, first, pairs)
            mobility = 1 / (2 + self.loss_weight * stiffness)
            return function

        first = np.ones_like(graph.points)
        minimum = descend_on_working_sets(search, restricted, first, self.max_iter, self.tol)
        self._record(minimum)
        self._weights = minimum.point.astype(np.float32) ** 2
        self.weights_ = self._space.widen(self._weights * (self._space.factors / graph.width) ** 2)

    def _nearest(self, queries: Array, count: int) -> Found:
        queries = queries / self._width
        plain, graph = views_of(queries), views_of(self._points)
        positions = nearest(plain, graph, min(_GRAPH_NEIGHBORS, len(self._points))).positions
        distances = exact_distances(plain[0], graph[0], positions)
        shares = np.exp(distances.min(axis=1, keepdims=True) - distances)
        shares = np.where((distances == 0).any(axis=1, keepdims=True), distances == 0, shares)
        shares /= shares.sum(axis=1, keepdims=True)
        weights = np.einsum("qk,qkd->qd", shares, self._weights[positions])
        asking = owner_view(queries, weights * queries, weights)
        return nearest([asking], [self._references], count)


def _stiffness(points: Array, ones: Array, pairs: Array) -> Array:
    return root_gradient(points, ones, pairs, weighted_distances(points, ones, pairs)) / 2


def neighborhoods(rows: Rows) -> Neighborhoods:
    points = np.vstack([rows.features, rows.unlabeled])
    distances, positions = nearest_others(points, _GRAPH_NEIGHBORS)
    width = float(np.sqrt(distances).mean()) or 1.0
    # The floor keeps an outlier attached.
    graph = symmetric_graph(positions, np.exp(-distances / (2 * width**2)) + 1e-6)
    scaling = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    labels = np.append(rows.labels, np.full(len(rows.unlabeled), -1))
    around = positions[: len(rows.labels)]
    links = listed_pairs(np.where(labels[around] == rows.labels[:, None], around, -1))
    return Neighborhoods(points / width, width, sparse.csr_array(scaling @ graph @ scaling), links)
