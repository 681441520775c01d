"""All that a fit leaves, which the estimators answer from and the model file holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.classes.blanks import BlankableView
from um2l.fitting.classes.blending import Blend
from um2l.fitting.geometry.base import NeighborSearch
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.mahalanobis import mahalanobis_form
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.kernels.arrays import Array, dense
from um2l.model.judgements import Judgements
from um2l.neighbors.search import View
from um2l.neighbors.voters import Voters
from um2l.solvers.base import Stream

_MOST_ROWS_FOR_SCALE = 10_000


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
    leave `labels`, `voters` and `blend`. A model saved without its items has a table of no rows.
    """

    geometry: MetricGeometry | LinkGeometry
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
    blend: Blend | None = None
    mahalanobis: MetricGeometry | None = None

    @property
    def is_likelihood(self) -> bool:
        return isinstance(self.geometry, LinkGeometry)

    @cached_property
    def metric(self) -> MetricGeometry:
        """The reasons as Mahalanobis metrics. A link model without items has them stored."""
        if isinstance(self.geometry, MetricGeometry):
            return self.geometry
        if self.mahalanobis is not None:
            return self.mahalanobis
        assert self.judgements is not None
        used = np.unique(self.judgements.rows)
        return mahalanobis_form(
            self.geometry, self.table.take(used[:: len(used) // _MOST_ROWS_FOR_SCALE + 1])
        )

    def own_terms(self, table: TypedTable) -> Array | None:
        """The popularity terms of the rows that are training items, and NaN for the others."""
        own = self.geometry.terms.own if isinstance(self.geometry, LinkGeometry) else None
        if own is None or table is self.table:
            return own
        return np.append(own, np.nan)[self.table.positions_of(table)]

    def kept_items(self) -> TypedTable:
        if not len(self.table):
            raise ValueError(
                "This model was saved without its items (include_items=False), so it can only "
                "compare items that are passed to it."
            )
        return self.table

    def without_items(self) -> Self:
        table = self.table.without_rows()
        bare = replace(self, table=table, judgements=None, labels=None, voters=None, blend=None)
        if isinstance(self.geometry, MetricGeometry):
            return bare
        geometry = replace(self.geometry, terms=self.geometry.terms._replace(own=None))
        return replace(bare, geometry=geometry, mahalanobis=self.metric)

    @cached_property
    def item_search(self) -> NeighborSearch:
        return self.geometry.search_among(self.kept_items())

    @cached_property
    def voter_views(self) -> list[View]:
        return self.metric.views(self.voter_table.encoded())

    @cached_property
    def blankable_views(self) -> list[BlankableView]:
        encoded, views = dense(self.voter_table.encoded()), enumerate(self.voter_views)
        return [BlankableView.of(self.metric, k, encoded, view) for k, view in views]

    @property
    def voter_table(self) -> TypedTable:
        table = self.kept_items()
        assert self.voters is not None
        return table.take(self.voters.rows)
