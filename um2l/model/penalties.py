"""Penalties on the metrics, summed over them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from um2l.model.arrays import Array
from um2l.model.metrics import Diagonal, Metrics


class PenaltyTerms(NamedTuple):
    """`stiffness`, (K, d) or a number, is the curvature that a feature gains near a kink."""

    value: float
    gradient: Array
    stiffness: Array | float = 0.0


class Penalty(ABC):
    shrinks_to_zero: ClassVar[bool] = True

    @abstractmethod
    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        """The value and its derivative by the parameters, with kinks rounded by `smoothing`."""

    def drops_features(self, metrics: Metrics) -> bool:
        """Whether the optimum has whole rows at zero."""
        return False

    def for_sum_of(self, count: int, alpha: float) -> tuple["Penalty", float]:
        """The penalty and alpha that charge a sum as this one charges its `count` equal parts."""
        return self, alpha


class Trace(Penalty):
    """trace(M), which lowers the rank."""

    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        return PenaltyTerms(float(metrics.diagonals.sum()), 2 * metrics.parameters)

    def drops_features(self, metrics: Metrics) -> bool:
        return isinstance(metrics, Diagonal)


class L21(Penalty):
    """The sum of the lengths of M's rows, which drops features."""

    def evaluate(self, metrics: Metrics, smoothing: float = 0.0) -> PenaltyTerms:
        if isinstance(metrics, Diagonal):
            return Trace().evaluate(metrics)
        norms = np.sqrt(metrics.squared_row_norms() + smoothing**2)
        stiffness = 1 / np.maximum(norms, 1e-100)
        gradient = metrics.row_norm_gradient(0.5 * stiffness)
        return PenaltyTerms(float(norms.sum()) - smoothing * norms.size, gradient, stiffness)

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

    def for_sum_of(self, count: int, alpha: float) -> tuple[Penalty, float]:
        return Identity(self.scale * count), alpha / count


PENALTIES: dict[str, Penalty] = {"l21": L21(), "trace": Trace(), "identity": Identity()}
