"""How K distances combine, for a pair that should be close and for one that should be far."""

from dataclasses import dataclass

from um2l.model.margins import MAX, MIN, SUM
from um2l.model.metrics import Metrics
from um2l.model.penalties import Penalty

_VANISHED_BELOW = 0.1


@dataclass(frozen=True)
class Similarity:
    close: int
    far: int

    @property
    def is_convex(self) -> bool:
        """Convex and symmetric in k: averaging the metrics never hurts, so they end up equal."""
        return self.close != MIN

    def surviving(self, metrics: Metrics) -> Metrics:
        """Without the metrics that have vanished, and so would call every pair close.

        Only `ovs` gains from shrinking one; elsewhere a small metric is just a wide reason.
        """
        sizes = metrics.diagonals.sum(axis=1)
        least = _VANISHED_BELOW * sizes.max() if (self.close, self.far) == (MIN, MAX) else 0
        return metrics.select(sizes > least) if sizes.any() else metrics.select([0])

    def as_one_metric(self, penalty: Penalty, alpha: float, count: int) -> tuple[Penalty, float]:
        """The penalty and alpha under which one metric stands for `count` equal ones."""
        if self.close == SUM:
            return penalty.for_sum_of(count, alpha)
        return penalty, count * alpha


SIMILARITIES = {
    "ads": Similarity(close=MIN, far=MIN),
    "ovs": Similarity(close=MIN, far=MAX),
    "rgs": Similarity(close=MAX, far=MIN),
    "acs": Similarity(close=SUM, far=SUM),
}
