"""All that a fit leaves, which the estimators answer from and the model file holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.context.context import Context
from um2l.fitting.context.network import Network, adjacency
from um2l.fitting.geometry.base import NeighborSearch
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.mahalanobis import mahalanobis_form
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.links.sampling import pair_keys, pairs_of
from um2l.fitting.scene import Scene
from um2l.kernels.arrays import Array, renumbered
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
    leave `labels` and `voters`. A model that was saved without its items has a table of no rows.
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
    mahalanobis: MetricGeometry | None = None
    context: Context = field(default_factory=Context)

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

    def positions_of(self, table: TypedTable) -> Array:
        """Each row's position among the training items, or -1 for a new one."""
        return np.arange(len(table)) if table is self.table else self.table.positions_of(table)

    def scene(self, table: TypedTable) -> Scene:
        assert isinstance(self.geometry, LinkGeometry)
        if table is self.table:
            return self._own_scene
        return Scene(self, self.geometry, table, self.positions_of(table))

    def scene_for(self, table: TypedTable, pairs: Array) -> tuple[Scene, Array]:
        """Only as many rows as these pairs need, and the pairs as positions among those."""
        used, local = renumbered(pairs)
        if self.context.rivals or len(used) == len(table):
            return self.scene(table), pairs
        assert isinstance(self.geometry, LinkGeometry)
        named = table.take(used)
        training = used if table is self.table else self.positions_of(named)
        return Scene(self, self.geometry, named, training), local

    @cached_property
    def _own_scene(self) -> Scene:
        assert isinstance(self.geometry, LinkGeometry)
        return Scene(self, self.geometry, self.table, np.arange(len(self.table)))

    @cached_property
    def network(self) -> Network:
        seen, given = self.context.seen, self.judgements
        assert seen is not None and given is not None
        links = np.searchsorted(seen, given.rows[given.links])
        return Network(adjacency(links, len(seen)), self.context.profiles)

    def were_given(self, pairs: Array) -> Array:
        """Whether the fit was told about each pair of training positions, where -1 is no item."""
        keys = pair_keys(pairs)
        return (pairs.min(axis=1) >= 0) & (
            self._given[np.searchsorted(self._given[:-1], keys)] == keys
        )

    @cached_property
    def counts_given(self) -> Array:
        """With how many others each training item was paired, and then a zero for new items."""
        return np.bincount(pairs_of(self._given[:-1]).ravel(), minlength=len(self.table) + 1)

    @cached_property
    def _given(self) -> Array:
        """The sorted keys of the pairs that the user gave, and then one that no pair has."""
        given = self.judgements
        if given is None:
            return np.array([-1])
        is_drawn = self.progress is not None and self.progress.links_only
        return np.append(
            np.unique(pair_keys(given.rows[given.links] if is_drawn else given.rows)), -1
        )

    def kept_items(self) -> TypedTable:
        if not len(self.table):
            raise ValueError(
                "This model was saved without its items (include_items=False), so it can only "
                "compare items that are passed to it."
            )
        return self.table

    def without_items(self) -> Self:
        table = self.table.without_rows()
        bare = replace(self, table=table, judgements=None, labels=None, voters=None)
        if isinstance(self.geometry, MetricGeometry):
            return bare
        geometry = replace(self.geometry, terms=self.geometry.terms._replace(own=None))
        return replace(
            bare, geometry=geometry, mahalanobis=self.metric, context=Context(self.context.rivals)
        )

    @cached_property
    def item_search(self) -> NeighborSearch:
        return self.geometry.search_among(self.kept_items())

    @cached_property
    def voter_views(self) -> list[View]:
        return self.metric.views(self.voter_table.encoded())

    @property
    def voter_table(self) -> TypedTable:
        table = self.kept_items()
        assert self.voters is not None
        return table.take(self.voters.rows)
