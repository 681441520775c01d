"""Classification by the reconstruction of similarity component analysis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_expit

from um2l.baselines.classifier import NeighborClassifier, Rows, listed_pairs
from um2l.baselines.sca_likelihood import Components, NoisyOr, log_no_link
from um2l.kernels.arrays import Array, spans
from um2l.model.graph import PairGraph
from um2l.model.metrics import Factored
from um2l.model.penalties import PENALTIES
from um2l.neighbors.search import Found, View, nearest, views_of
from um2l.solvers import starts

_SHORTLIST = 48
_QUERIES_PER_BLOCK = 2048
_SPLIT_NOISE = 0.5


@dataclass(eq=False, repr=False, kw_only=True)
class SCAClassifier(NeighborClassifier):
    """A reconstruction of SCA, fitted to each row's targets as links and impostors as non-links.

    Neither the likelihood nor the vote was checked against the paper. A class scores the sum of
    the query's `n_neighbors` best link probabilities in it. Those are computed for a shortlist,
    the 48 rows nearest under any one component, and all other rows count as the last of them.
    `components_`, (K, r, d), holds the factors in the user's units.

    Parameters
    ----------
    alpha : float, default=1e-3
        The penalty on the metrics' mean trace, against the mean negative log-likelihood.
    n_metrics : int or None, default=None
        None is the number of classes.
    rank : int, default=32
    n_targets, n_impostors : int, default=5
    n_steps : int, default=1000
        The most L-BFGS steps, first for one metric and then for all.
    tol : float, default=1e-3

    References
    ----------
    Changpinyo, Liu and Sha. Similarity Component Analysis. NIPS 2013.
    """

    alpha: float = 1e-3
    n_metrics: int | None = None
    rank: int = 32
    n_targets: int = 5
    n_impostors: int = 5
    n_neighbors: int = 3
    n_steps: int = 1000
    tol: float = 1e-3
    n_jobs: int | None = None
    random_state: Any = None

    @property
    def n_consulted(self) -> int:
        return max(_SHORTLIST, self.n_neighbors)

    def vote(self, found: Found) -> Array:
        distances, positions = (part[:, : self.n_consulted] for part in found)
        chances = np.exp(distances[:, :1].astype(float) - distances)
        gains, labels = chances - chances[:, -1:], self.labels_[positions]
        scores = np.empty((len(labels), len(self.classes_)))
        for label, size in enumerate(np.bincount(self.labels_)):
            counted = (labels == label) & ((labels == label).cumsum(axis=1) <= self.n_neighbors)
            floor = min(size, self.n_neighbors) * chances[:, -1]
            scores[:, label] = floor + (gains * counted).sum(axis=1)
        scores[np.arange(len(labels)), labels[:, 0]] *= 1 + 1e-9  # the nearest breaks a tie
        return scores / scores.sum(axis=1, keepdims=True)

    def _learn(self, rows: Rows) -> None:
        rng, count = np.random.default_rng(rows.seed), self.n_metrics or rows.n_classes
        close, far = map(listed_pairs, rows.neighbors(self.n_targets, self.n_impostors))
        graph = PairGraph(rows.features, np.vstack([close, far]))
        links = np.arange(len(graph.pairs)) < len(close)

        def maximise(metrics: Factored, bias: float, failure_logit: float) -> Components:
            size = metrics.n_metrics
            shares = np.full(len(links), 1 / len(links))
            problem = NoisyOr(graph, links, shares, PENALTIES["trace"], self.alpha / size)
            start = Components(metrics, np.full(size, bias), np.full(size, failure_logit))
            fitted = problem.maximise(start, self.n_steps, self.tol)
            self.objective_ = problem.objective(fitted)
            return fitted

        # Random starts end in poor optima, so the components split off one good metric.
        plain = starts.euclidean(rows.features)
        typical = float(plain.squared_distances(graph).mean()) + 1e-9
        first = starts.as_factors(
            plain.scaled(np.sqrt(4 / typical)), self.rank, graph.features, rng
        )
        model = maximise(first, 4.0, -3.0)
        if count > 1:
            copies = starts.jittered(model.metrics.select([0] * count), _SPLIT_NOISE, rng)
            model = maximise(Factored(copies.parameters), model.biases[0], model.failure_logits[0])
        self._model, self._points = model, rows.features
        self.components_ = self._space.widen(model.metrics.parameters * self._space.factors)

    def _nearest(self, queries: Array, count: int) -> Found:
        """The distance is the log of how much likelier a link with the query itself would be."""
        model = self._model
        # Far from the query, a component's chance to link is exp(head start - distance).
        head_starts = log_expit(-model.failure_logits) - log_expit(-model.biases)
        references = [
            View.of(view.points, np.full_like(view.lengths, head_starts.max() - head_start))
            for view, head_start in zip(
                views_of(self._points, model.metrics), head_starts, strict=True
            )
        ]
        listed = min(max(count, _SHORTLIST), len(self._points))
        positions = nearest(views_of(queries, model.metrics), references, listed).positions
        blocks = spans(len(queries), _QUERIES_PER_BLOCK)
        chances = np.vstack([self._log_chances(queries[rows], positions[rows]) for rows in blocks])
        best = _log_link(model, np.zeros((1, len(head_starts))))
        order = np.argsort(-chances, axis=1, kind="stable")[:, :count]
        return Found(*(np.take_along_axis(part, order, 1) for part in (best - chances, positions)))

    def _log_chances(self, queries: Array, positions: Array) -> Array:
        asking = len(self._points) + np.arange(len(queries)).repeat(positions.shape[1])
        pairs = np.column_stack([asking, positions.ravel()])
        graph = PairGraph(np.vstack([self._points, queries]), pairs)
        distances = self._model.metrics.squared_distances(graph)
        return _log_link(self._model, distances).reshape(positions.shape)


def _log_link(model: Components, distances: Array) -> Array:
    return np.log((-np.expm1(log_no_link(model.linking(distances)))).clip(1e-300))
