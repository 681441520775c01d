"""The one objective of every variant and solver: weighted mean loss + alpha x penalty."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from um2l.kernels.arrays import Array, Features
from um2l.kernels.threads import in_parallel
from um2l.model.combining import assigned_to
from um2l.model.constraints import Block, Constraints
from um2l.model.graph import PairGraph
from um2l.model.losses import LOSSES, Loss
from um2l.model.margins import margin_loss
from um2l.model.metrics import Measurement, Metrics
from um2l.model.penalties import PENALTIES, Penalty
from um2l.model.similarities import SIMILARITIES, Similarity


class Smoothing(NamedTuple):
    """How far the kinks are rounded: of min and max, of the hinge, and of the row norms."""

    temperature: float = 0.0
    corner: float = 0.0
    rows: float = 0.0


HARD = Smoothing()


class LossTerms(NamedTuple):
    """The loss, with its derivatives by each squared distance, (p, K), and by the threshold."""

    value: float
    slopes: Array
    threshold_slope: float


class Evaluation(NamedTuple):
    value: float
    gradient: Array
    threshold_slope: float
    stiffness: Array | float


@dataclass(frozen=True)
class Parts:
    """What makes a variant. `fixed_threshold` is None where pairs learn their threshold."""

    similarity: Similarity = SIMILARITIES["ads"]
    loss: Loss = LOSSES["smooth_hinge"]
    penalty: Penalty = PENALTIES["l21"]
    alpha: float = 0.0
    fixed_threshold: float | None = None


@dataclass(frozen=True)
class Objective:
    graph: PairGraph
    constraints: Constraints
    parts: Parts

    @classmethod
    def build(cls, features: Features, constraints: Constraints, parts: Parts) -> Objective:
        return cls(PairGraph(features, constraints.pairs), constraints, parts)

    def at(self, alpha: float) -> Objective:
        """The same problem under another alpha, sharing what is cached."""
        return replace(self, parts=replace(self.parts, alpha=alpha))

    @property
    def learns_threshold(self) -> bool:
        return self.constraints.has_threshold and self.parts.fixed_threshold is None

    def value(self, metrics: Metrics, threshold: float = 0.0) -> float:
        """The hard objective, which every solver reports."""
        loss = self.loss(metrics.measure(self.graph), metrics.n_metrics, threshold)
        return loss.value + self.parts.alpha * self.parts.penalty.evaluate(metrics).value

    def evaluate(
        self, metrics: Metrics, threshold: float = 0.0, smoothing: Smoothing = HARD
    ) -> Evaluation:
        """The smoothed objective, and its derivatives by the parameters and the threshold."""
        measurement = metrics.measure(self.graph)
        loss = self.loss(measurement, metrics.n_metrics, threshold, smoothing)
        penalty, alpha = self.parts.penalty.evaluate(metrics, smoothing.rows), self.parts.alpha
        return Evaluation(
            loss.value + alpha * penalty.value,
            alpha * penalty.gradient + self.loss_gradient(measurement, loss),
            loss.threshold_slope,
            alpha * penalty.stiffness,
        )

    def loss(
        self,
        measurement: Measurement,
        n_metrics: int,
        threshold: float = 0.0,
        smoothing: Smoothing = HARD,
        assigned: Array | None = None,
    ) -> LossTerms:
        """One threaded pass over the pairs: distances, margins, loss and slopes, block by block.

        `assigned`, an int64 metric for each pair, replaces the similarity's `close`.
        """
        sides = self.parts.similarity.sides
        corner = max(self.parts.loss.corner, smoothing.corner)
        slopes = np.empty((len(self.graph.pairs), n_metrics), self.graph.dtype)

        def serve(block: Block) -> tuple[float, float]:
            return margin_loss(
                measurement.distances(block.span),
                block,
                sides if assigned is None else (assigned_to(assigned[block.span]), sides[-1]),
                float(threshold),
                float(smoothing.temperature),
                float(corner),
                slopes[block.span],
            )

        values, threshold_slopes = zip(*in_parallel(serve, self.constraints.blocks), strict=True)
        return LossTerms(sum(values), slopes, sum(threshold_slopes))

    def loss_gradient(self, measurement: Measurement, loss: LossTerms) -> Array:
        return measurement.gradient(loss.slopes, [block.span for block in self.constraints.blocks])
