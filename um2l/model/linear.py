"""Metrics held as their entries, in which distances are linear and the penalties convex."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from um2l.kernels.arrays import Array, dense
from um2l.kernels.threads import in_parallel
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal, Factored, Measurement, Metrics
from um2l.model.objective import HARD, LossTerms, Objective, Smoothing
from um2l.model.quadratic import is_precise, plus_transposes, quadratic_forms, scatter_matrices


def entries_of(metrics: Metrics) -> Array:
    """(K, d) weights for diagonal metrics, and otherwise (K, d, d) symmetric matrices."""
    if isinstance(metrics, Diagonal):
        return metrics.diagonals.astype(np.float64)
    matrices = metrics.matrices().astype(np.float64)
    return (matrices + matrices.transpose(0, 2, 1)) / 2


def metrics_of(entries: Array) -> Metrics:
    """The nearest PSD metrics."""
    return Diagonal.from_weights(entries) if entries.ndim == 2 else Factored.from_matrices(entries)


class LinearLoss(ABC):
    """An objective's loss as a function of the entries, by way of the pairs' distances."""

    def __init__(self, objective: Objective, n_metrics: int) -> None:
        self.objective, self.n_metrics = objective, n_metrics
        self._graph, self._blocks = objective.graph, objective.constraints.blocks

    @staticmethod
    def of(objective: Objective, entries: Array) -> LinearLoss:
        if entries.ndim == 2:
            return _OfWeights(objective, len(entries))
        few_pairs = len(objective.graph.pairs) < objective.graph.features.shape[0]
        return (_OfDifferences if few_pairs else _OfItems)(objective, len(entries))

    @abstractmethod
    def distances(self, entries: Array) -> Array:
        """Squared distances, (p, K); negative ones are possible off the PSD cone."""

    @abstractmethod
    def gradient(self, slopes: Array) -> Array:
        """The derivative by the entries, from the derivatives by the distances."""

    def terms(
        self,
        distances: Array,
        threshold: float,
        smoothing: Smoothing = HARD,
        assigned: Array | None = None,
    ) -> LossTerms:
        measurement = Measurement(
            lambda span: distances[span], lambda slopes, _: self.gradient(slopes)
        )
        return self.objective.loss(measurement, self.n_metrics, threshold, smoothing, assigned)


class _OfWeights(LinearLoss):
    def distances(self, entries: Array) -> Array:
        weights = entries.T.astype(self._graph.dtype, "C")
        squared = self._graph.squared_differences
        return np.vstack(in_parallel(lambda block: squared(block.span) @ weights, self._blocks))

    def gradient(self, slopes: Array) -> Array:
        squared = self._graph.squared_differences
        sums = in_parallel(lambda block: slopes[block.span].T @ squared(block.span), self._blocks)
        return np.asarray(np.sum(sums, axis=0, dtype=np.float64))


class _OfItems(LinearLoss):
    """Multiplies each item by the matrices once, however many pairs it is in."""

    _needs_float64 = False

    @cached_property
    def _in_float64(self) -> PairGraph:
        return PairGraph(self._graph.features.astype(np.float64), self._graph.pairs)

    def distances(self, entries: Array) -> Array:
        self._needs_float64 = not is_precise(self._graph, np.abs(np.einsum("kii->ki", entries)))
        forms = quadratic_forms(self._in_float64 if self._needs_float64 else self._graph, entries)
        by_block = in_parallel(forms, [block.span for block in self._blocks])
        return np.vstack(by_block, dtype=self._graph.dtype)

    def gradient(self, slopes: Array) -> Array:
        graph = self._in_float64 if self._needs_float64 else self._graph
        return scatter_matrices(graph, slopes.astype(graph.dtype, copy=False))


class _OfDifferences(LinearLoss):
    """Multiplies each pair's difference, which is cheaper for a mini-batch."""

    @cached_property
    def _differences(self) -> Array:
        first, second = self._graph.pairs.T
        return dense(self._graph.features[first] - self._graph.features[second])

    def distances(self, entries: Array) -> Array:
        images = self._differences @ entries.astype(self._graph.dtype)
        return np.einsum("kpd,pd->pk", images, self._differences, order="C")

    def gradient(self, slopes: Array) -> Array:
        # Rounding leaves a sum of outer products slightly lopsided.
        return plus_transposes((slopes.T[:, None, :] * self._differences.T) @ self._differences) / 2
