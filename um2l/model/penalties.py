"""Penalties on the metrics, summed over them: on factors, and as proximal steps on matrices."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.metrics import Diagonal, Metrics
from um2l.model.reweighted import reweight


class PenaltyTerms(NamedTuple):
    """`stiffness`, (K, d) or a number, is the curvature that a feature gains near a kink."""

    value: float
    gradient: Array
    stiffness: Array | float = 0.0


class Penalty(ABC):
    shrinks_to_zero: ClassVar[bool] = True
    #: Whether `projected_prox` is the proximal step over PSD matrices, and not only near it.
    projects_exactly: ClassVar[bool] = True

    @abstractmethod
    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        """The value and its derivative by the parameters, with kinks rounded by `smoothing`."""

    @abstractmethod
    def of_matrices(self, matrices: Array, psd: bool) -> float:
        """The value at symmetric `matrices`, (K, d, d); `psd` promises that they are."""

    @abstractmethod
    def prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        """The symmetric M_k that minimise ||M - matrices||_F^2 / 2 + strength x penalty(M).

        A solver, whose next step corrects this one, need not ask for a `precise` result.
        """

    def projected_prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        return psd_part(self.prox(matrices, strength, precise))

    def diagonal_prox(self, weights: Array, strength: float) -> Array:
        """The proximal step over diagonal PSD matrices, (K, d), where both norms are a sum."""
        return np.maximum(weights - strength, 0)

    def drops_features(self, metrics: Metrics) -> bool:
        """Whether the optimum has whole rows at zero."""
        return False

    def for_sum_of(self, count: int, alpha: float) -> tuple[Penalty, float]:
        """The penalty and alpha that charge a sum as this one charges its `count` equal parts."""
        return self, alpha


class Trace(Penalty):
    """trace(M), which lowers the rank. Off the PSD cone it is the trace norm."""

    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        return PenaltyTerms(float(metrics.diagonals.sum()), 2 * metrics.parameters)

    def of_matrices(self, matrices: Array, psd: bool) -> float:
        return float(
            np.einsum("kii->", matrices) if psd else np.abs(np.linalg.eigvalsh(matrices)).sum()
        )

    def prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        return _map_spectrum(matrices, lambda values: values - values.clip(-strength, strength))

    def projected_prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        return _map_spectrum(matrices, lambda values: np.maximum(values - strength, 0))

    def drops_features(self, metrics: Metrics) -> bool:
        return isinstance(metrics, Diagonal)


class L21(Penalty):
    """The sum of the lengths of M's rows, which drops features."""

    projects_exactly: ClassVar[bool] = False

    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        if isinstance(metrics, Diagonal):
            return Trace().evaluate(metrics)
        norms = np.sqrt(metrics.squared_row_norms() + smoothing**2)
        stiffness = 1 / np.maximum(norms, 1e-100)
        gradient = metrics.row_norm_gradient(0.5 * stiffness)
        return PenaltyTerms(float(norms.sum()) - smoothing * norms.size, gradient, stiffness)

    def of_matrices(self, matrices: Array, psd: bool) -> float:
        return float(np.sqrt(np.einsum("kij,kij->ki", matrices, matrices)).sum())

    def prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        tol, max_iter = (1e-11, 100_000) if precise else (1e-4, 32)
        return np.array([reweight(matrix, float(strength), tol, max_iter) for matrix in matrices])

    def drops_features(self, metrics: Metrics) -> bool:
        return True


@dataclass(frozen=True)
class Identity(Penalty):
    """||M - scale I||_F^2, which keeps every metric near the Euclidean one."""

    scale: float = 1.0
    shrinks_to_zero: ClassVar[bool] = False

    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        rows = metrics.squared_row_norms() - 2 * self.scale * metrics.diagonals + self.scale**2
        gradient = metrics.row_norm_gradient(np.ones_like(rows))
        return PenaltyTerms(float(rows.sum()), gradient - 4 * self.scale * metrics.parameters)

    def of_matrices(self, matrices: Array, psd: bool) -> float:
        return float(((matrices - self.scale * np.eye(matrices.shape[-1])) ** 2).sum())

    def prox(self, matrices: Array, strength: float, precise: bool = True) -> Array:
        pull = 2 * strength * self.scale * np.eye(matrices.shape[-1])
        return (matrices + pull) / (1 + 2 * strength)

    def diagonal_prox(self, weights: Array, strength: float) -> Array:
        return np.maximum(weights + 2 * strength * self.scale, 0) / (1 + 2 * strength)

    def for_sum_of(self, count: int, alpha: float) -> tuple[Penalty, float]:
        return Identity(self.scale * count), alpha / count


def psd_part(matrices: Array) -> Array:
    """The nearest PSD matrices."""
    return _map_spectrum(matrices, lambda values: np.maximum(values, 0))


def _map_spectrum(matrices: Array, function: Callable[[Array], Array]) -> Array:
    """Zero rows are left out of the decomposition, which is quicker and keeps them exactly zero."""
    result = np.zeros_like(matrices)
    for matrix, out in zip(matrices, result, strict=True):
        used = matrix.any(axis=0)
        block = ... if used.all() else np.ix_(used, used)
        values, vectors = np.linalg.eigh(matrix[block])
        mapped = (vectors * (function(values) / 2)) @ vectors.T
        out[block] = mapped + mapped.T
    return result


PENALTIES: dict[str, Penalty] = {"l21": L21(), "trace": Trace(), "identity": Identity()}
