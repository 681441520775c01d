"""All that a fit leaves, which the estimators answer from and the model file holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from um2l.columns.table import TypedTable
from um2l.fitting.geometry.base import NeighborSearch
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements
from um2l.neighbors.search import View
from um2l.neighbors.voters import Voters
from um2l.solvers.base import Stream


@dataclass(frozen=True)
class Progress:
    """What one batch of `partial_fit` leaves for the next.

    `usage` is the weight of the close pairs that each metric has decided. `recent` has rows of
    (distance, is link, weight) to calibrate on. `links_only` says that no non-link was ever given.
    """

    stream: Stream | None
    n_seen: int
    total_weight: float
    usage: Array
    recent: Array
    links_only: bool = False

    def to_tree(self) -> dict[str, Any]:
        return vars(self) | {"stream": self.stream and vars(self.stream)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        stream: Any = tree["stream"] and Stream(**tree["stream"])
        return cls(**tree | {"stream": stream})


@dataclass(frozen=True)
class Fitted:
    """`margin_threshold` is the objective's squared threshold.

    Pairs and triplets leave `judgements`, with the objective's weights, and `progress`; classes
    leave `labels` and `voters`. A model that was saved without its items has a table of no rows.
    """

    geometry: MetricGeometry
    table: TypedTable
    alpha: float
    margin_threshold: float
    objective: float
    history: Array
    reason_shares: Array
    judgements: Judgements | None = None
    progress: Progress | None = None
    labels: Array | None = None
    voters: Voters | None = None

    def kept_items(self) -> TypedTable:
        if not len(self.table):
            raise ValueError(
                "This model was saved without its items (include_items=False), so it can only "
                "compare items that are passed to it."
            )
        return self.table

    def without_items(self) -> Self:
        table = self.table.without_rows()
        return replace(self, table=table, judgements=None, labels=None, voters=None)

    @cached_property
    def item_search(self) -> NeighborSearch:
        return self.geometry.search_among(self.kept_items())

    @cached_property
    def voter_views(self) -> list[View]:
        return self.geometry.views(self.voter_table.encoded())

    @property
    def voter_table(self) -> TypedTable:
        table = self.kept_items()
        assert self.voters is not None
        return table.take(self.voters.rows)
