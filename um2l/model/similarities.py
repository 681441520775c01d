"""How K distances combine, for a pair that should be close and for one that should be far."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.combining import Combine, Combined, soft_maximum, soft_minimum
from um2l.model.metrics import Metrics
from um2l.model.penalties import Penalty


class Similarity(ABC):
    """Subclass this, write `close`, and enter an instance in `SIMILARITIES` under its name."""

    name: ClassVar[str]
    #: Convex and symmetric in k: averaging the metrics never hurts, so one is fitted.
    is_convex: ClassVar[bool] = False
    #: Whether `close` is the minimum, for which there are quicker searches and solvers.
    takes_nearest: ClassVar[bool] = False
    #: Whether `far` has kinks that stall a line search unless a temperature rounds them.
    far_needs_rounding: ClassVar[bool] = True
    default_penalty: ClassVar[str] = "l21"
    #: The share of the largest metric's size below which another has vanished.
    vanishes_below: ClassVar[float] = 0.0

    @abstractmethod
    def close(self, squared: Array, temperature: float) -> Combined:
        """From squared distances, (p, K), to one for each pair, and its derivatives, (p, K).

        `temperature` says how far to round any kinks, and 0 asks for the exact value. A single
        metric's distance stands as it is, so K is at least 2.
        """

    def far(self, squared: Array, temperature: float) -> Combined:
        """The same for a pair that should be far apart."""
        return self.close(squared, temperature)

    @property
    def sides(self) -> tuple[Combine, ...]:
        """`close`, and `far` if that differs."""
        return (self.close,) if type(self).far is Similarity.far else (self.close, self.far)

    def distance(self, squared: Array) -> Array:
        """Each pair's combined squared distance, by which a fitted model answers."""
        if self.takes_nearest or squared.shape[1] == 1:
            return squared.min(axis=1)
        return self.close(squared, 0.0)[0]

    def deciding(self, squared: Array) -> Array:
        """The metric on which each pair's combined distance depends most."""
        if self.takes_nearest or squared.shape[1] == 1:
            return squared.argmin(axis=1)
        return self.close(squared, 0.0)[1].argmax(axis=1)

    def surviving(self, metrics: Metrics) -> Metrics:
        """Without the metrics that have vanished, and so would call every pair close."""
        sizes = metrics.diagonals.sum(axis=1)
        return metrics.select(sizes > self.vanishes_below * sizes.max() if sizes.any() else [0])

    def as_one_metric(self, penalty: Penalty, alpha: float, count: int) -> tuple[Penalty, float]:
        """The penalty and alpha under which one metric stands for `count` equal ones."""
        return penalty, count * alpha


class AnyMetric(Similarity):
    """Close if any metric says so, and far if all do."""

    name = "ads"
    takes_nearest = True

    def close(self, squared: Array, temperature: float) -> Combined:
        return soft_minimum(squared, temperature)


class OneVote(AnyMetric):
    """One metric is enough to link, and one to separate."""

    name = "ovs"
    far_needs_rounding = False  # a concave kink does not stop a step
    # It gains from shrinking a metric to nothing; elsewhere a small one is just a wide reason.
    default_penalty = "identity"
    vanishes_below = 0.1

    def far(self, squared: Array, temperature: float) -> Combined:
        return soft_maximum(squared, temperature)


class AllMetrics(Similarity):
    """All metrics must agree, either way."""

    name = "rgs"
    is_convex = True

    def close(self, squared: Array, temperature: float) -> Combined:
        return soft_maximum(squared, temperature)

    def far(self, squared: Array, temperature: float) -> Combined:
        return soft_minimum(squared, temperature)


class SumOfMetrics(Similarity):
    """The squared distances add up."""

    name = "acs"
    is_convex = True
    far_needs_rounding = False

    def close(self, squared: Array, temperature: float) -> Combined:
        return squared.sum(axis=1), np.ones_like(squared)

    def as_one_metric(self, penalty: Penalty, alpha: float, count: int) -> tuple[Penalty, float]:
        return penalty.for_sum_of(count, alpha)


SIMILARITIES = {each.name: each for each in (AnyMetric(), OneVote(), AllMetrics(), SumOfMetrics())}
