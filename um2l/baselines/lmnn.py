"""Large-margin nearest neighbours, with one metric or with one for each class."""

from dataclasses import dataclass

import numpy as np

from um2l.baselines.classifier import GlobalMetric, Rows, listed_pairs
from um2l.baselines.local import mixture_views
from um2l.baselines.margins import Function, Hinge, matrix_power, scatter, slope
from um2l.baselines.working_set import SLACK, descend_on_working_sets, impostors_within
from um2l.kernels.arrays import Array, squared_lengths
from um2l.kernels.pairs import gather_forces, incidence, pair_distances
from um2l.model.constraints import Block, Constraints
from um2l.model.graph import PairGraph
from um2l.neighbors.search import View
from um2l.solvers.lbfgs import Minimum, Slope

_WHITENING_RIDGE = 0.1
_ANCHORS_FOR_SCALE = 100
_FIRST_TARGET_DISTANCES = 2.0 ** np.arange(3, -6, -0.5)


@dataclass(eq=False, repr=False, kw_only=True)
class LMNN(GlobalMetric):
    """Pull each row's targets close, and push every row of another class a margin beyond them.

    Parameters
    ----------
    n_targets : int, default=3
    mu : float, default=0.5
        The weight of the push, at most 1. The pull has the rest.
    max_iter : int, default=1000
    tol : float, default=1e-3
        The share of the objective that a step has to gain.

    References
    ----------
    Weinberger and Saul. Distance Metric Learning for Large Margin Nearest Neighbor
    Classification. JMLR 2009.
    """

    n_targets: int = 3
    mu: float = 0.5
    n_neighbors: int = 3
    max_iter: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None

    def _factor(self, rows: Rows) -> Array:
        minimum = one_metric(rows, self.n_targets, self.mu, self.max_iter, self.tol)
        self._record(minimum)
        return minimum.point[0]


def one_metric(rows: Rows, n_targets: int, mu: float, max_iter: int, tol: float) -> Minimum:
    """LMNN from a multiple of the identity. The point is its factor, (1, d, d)."""
    problem = LargeMargin(rows, np.zeros_like(rows.labels), n_targets, mu, tol)
    size = np.sqrt(_best_multiple(rows, n_targets, mu, np.trace(problem.spread)))
    return problem.solve(size * np.eye(rows.features.shape[1])[None], max_iter)


def _best_multiple(rows: Rows, n_targets: int, mu: float, target_distance: float) -> float:
    """Judged on a few anchors. From too wide a metric, the first steps shrink it far too much."""
    targets = rows.neighbors(n_targets, 0)[0]
    pull, gaps = 0.0, []
    for anchor in range(0, len(targets), len(targets) // _ANCHORS_FOR_SCALE + 1):
        distances = squared_lengths(rows.features - rows.features[anchor]) / target_distance
        near = distances[targets[anchor][targets[anchor] >= 0]]
        pull += near.sum()
        gaps.append((distances[rows.labels != rows.labels[anchor]] - near[:, None]).ravel())
    every_gap = np.concatenate(gaps)
    for size in _FIRST_TARGET_DISTANCES:
        if (1 - mu) * pull <= mu * every_gap[every_gap < 1 / size].sum():
            break
    return float(size / target_distance)


class LargeMargin:
    """The objective in which a pair (i, j) is measured by the metric of j's entry in `parts`.

    A triplet's key is (i n + l) k + t, for anchor i, impostor l and the t-th of k targets.
    """

    def __init__(self, rows: Rows, parts: Array, n_targets: int, mu: float, tol: float) -> None:
        if mu > 1:
            raise ValueError(f"mu must be at most 1, got {mu!r}.")
        self.labels, self.parts, self.mu, self.tol = rows.labels, parts, mu, tol
        self.n_parts = int(parts.max()) + 1
        targets = rows.neighbors(n_targets, 0)[0]
        self.has_target = targets >= 0
        self.target_slots = self.has_target.cumsum().reshape(targets.shape) - 1
        self.target_pairs = listed_pairs(targets)
        # Whitening changes no optimum, and saves most of the steps.
        spread = scatter(PairGraph(rows.features, self.target_pairs), 1 / len(self.target_pairs))
        ridge = _WHITENING_RIDGE * np.trace(spread) / len(spread) + 1e-9
        self.spread = spread + ridge * np.eye(len(spread))
        self.whitener = matrix_power(self.spread, -0.5)
        self.features = rows.features @ self.whitener.astype(np.float32)
        self.graph = PairGraph(self.features, self.target_pairs)

    def solve(self, start: Array, max_iter: int) -> Minimum:
        """Descend from the factors `start`, (parts, d, d)."""
        start = start @ matrix_power(self.spread, 0.5)
        minimum = descend_on_working_sets(self._search, self._restricted, start, max_iter, self.tol)
        return minimum._replace(point=minimum.point @ self.whitener)

    def _embed(self, factors: Array) -> Array:
        """Row i under metric c becomes item i K + c, so a pair costs one distance, not K."""
        return self.graph.embed(factors).reshape(-1, 1, factors.shape[1])

    def _items(self, pairs: Array) -> Array:
        return (pairs * self.n_parts + self.parts[pairs[:, 1], None]).astype(np.uint32)

    def _search(self, factors: Array) -> Array:
        embedded, n_rows = self._embed(factors), len(self.labels)
        reach: Array = np.full(self.has_target.shape, -1, np.float32)
        to_targets = _distances(embedded, self._items(self.target_pairs))
        reach[self.has_target] = SLACK * (to_targets[:, 0] + 1)
        if self.n_parts == 1:
            queries = references = View.of(embedded[:, 0])
        else:
            own = np.eye(self.n_parts, dtype=np.float32)[self.parts]
            references, queries = mixture_views(self.features, factors, own)
        keys = impostors_within(queries, references, self.labels, reach.max(axis=1))
        pairs = np.column_stack(np.divmod(keys, n_rows))
        near = _distances(embedded, self._items(pairs)) < reach[pairs[:, 0]]
        pair, target = np.divmod(np.flatnonzero(near), reach.shape[1])
        return keys[pair] * reach.shape[1] + target

    def _restricted(self, keys: Array) -> Function:
        n_rows, n_pulled = len(self.labels), len(self.target_pairs)
        pair_keys, target = np.divmod(keys, self.has_target.shape[1])
        is_new = np.diff(pair_keys, prepend=-1) > 0
        pushed = np.column_stack(np.divmod(pair_keys[is_new], n_rows))
        items = self._items(np.vstack([self.target_pairs, pushed]))
        close = self.target_slots[pair_keys // n_rows, target]
        far = n_pulled - 1 + is_new.cumsum()
        block = Block.of(slice(0, len(items)), close, far, np.full(len(keys), float(self.mu)))
        hinge = Hinge(self.features, Constraints(items, (block,), False), self.tol)
        entries, starts = incidence(items, n_rows * self.n_parts, 2)

        def function(factors: Array) -> Slope:
            embedded = self._embed(factors)
            distances = _distances(embedded, items)
            pull = (1 - self.mu) * distances[:n_pulled].sum(dtype=float)
            push, slopes = hinge(distances)
            slopes[:n_pulled] += 1 - self.mu
            forces = np.zeros_like(embedded)
            gather_forces(embedded, slopes, entries, starts, 0, forces)
            return slope(pull + push, 2 * (forces.reshape(n_rows, -1).T @ self.features))

        return function


def _distances(embedded: Array, items: Array) -> Array:
    out = np.empty((len(items), 1), embedded.dtype)
    pair_distances(embedded, items, out)
    return out
