"""All that a fit leaves, which the estimators answer from and the model file holds."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.classes.blanks import BlankableView
from um2l.fitting.classes.blending import Blend
from um2l.fitting.context.context import Context
from um2l.fitting.context.network import Network, adjacency
from um2l.fitting.geometry.base import NeighborSearch
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.mahalanobis import mahalanobis_form
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.given import GivenPairs
from um2l.fitting.groups.groups import Groups
from um2l.fitting.groups.memberships import Links, find_groups
from um2l.fitting.links.sampling import pair_keys
from um2l.fitting.opening import Opening
from um2l.fitting.scene import Scene
from um2l.kernels.arrays import Array, dense, renumbered
from um2l.kernels.threads import use_threads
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
    Only a young stream that `partial_fit` began has an `opening`.
    """

    stream: Stream | None
    n_seen: int
    total_weight: float
    usage: Array
    recent: Array
    links_only: bool = False
    opening: Opening | None = None

    def to_tree(self) -> dict[str, Any]:
        opening = self.opening and self.opening.to_tree()
        return vars(self) | {"stream": self.stream and vars(self.stream), "opening": opening}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        stream: Any = tree["stream"] and Stream(**tree["stream"])
        opening: Any = Opening.from_tree(tree["opening"]) if tree.get("opening") else None
        return cls(**tree | {"stream": stream, "opening": opening})


@dataclass(frozen=True)
class Fitted:
    """`margin_threshold` is the objective's squared threshold.

    Pairs and triplets leave `judgements`, with the objective's weights, and `progress`; classes
    leave `labels`, `voters` and `blend`. A model saved without its items has a table of no rows.
    `found_later` keeps what is worked out only when it is asked for: the groups, and a review.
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
    context: Context = field(default_factory=Context)
    n_groups: int | None = 0
    found_later: dict[str, Any] = field(default_factory=dict, init=False)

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

    def positions_of(self, table: TypedTable, may_differ: bool = False) -> Array:
        """Each row's position among the training items, or -1 for a new one."""
        return (
            np.arange(len(table))
            if table is self.table
            else self.table.positions_of(table, may_differ)
        )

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
        named = replace(table, ids=table.item_names).take(used)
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

    @property
    def groups(self) -> Groups | None:
        if "groups" not in self.found_later:
            self.found_later["groups"] = self._find_groups()
        groups: Groups | None = self.found_later["groups"]
        return groups

    def _find_groups(self) -> Groups | None:
        given, context, table = self.judgements, self.context, self.table
        if given is None or context.chances is None or self.n_groups == 0:
            return None
        pairs = given.rows[given.links]
        once = np.unique(pair_keys(pairs), return_index=True)[1]
        once = once[pairs[once, 0] != pairs[once, 1]]
        links = Links(
            pairs[once], context.chances[once] / context.total, len(table), table.is_other
        )
        with use_threads(1):
            fit = find_groups(links, np.random.default_rng(0), self.n_groups)
            if not fit.strengths.size:
                return None
            columns = table if context.has_features else TypedTable.of_ids(table.item_names)
            return Groups.of(fit, columns, fit.scale / context.total)

    @property
    def n_reasons(self) -> int:
        return len(self.reason_shares) + len(self.groups or ())

    def deciding(self, table: TypedTable, pairs: Array) -> tuple[Array, Array, Array]:
        """Each pair's distance, its nearest metric, and its reason, which may be a group."""
        distances, metrics = self.geometry.closest(table, pairs)
        if self.groups is None:
            return distances, metrics, metrics
        scene, pairs = self.scene_for(table, pairs)
        return distances, metrics, scene.reasons(pairs)

    @property
    def is_links_only(self) -> bool:
        return self.progress is not None and self.progress.links_only

    @cached_property
    def given(self) -> Judgements:
        """The judgements without the non-links that the fit drew."""
        if (every := self.judgements) is None:
            return Judgements.of(np.empty((0, 2), int))
        return every.take(np.asarray(every.links)) if self.is_links_only else every

    @cached_property
    def given_pairs(self) -> GivenPairs:
        return GivenPairs(self.given.rows, len(self.table))

    def __getstate__(self) -> dict[str, Any]:
        """What was built to answer questions is built anew, since an index cannot be pickled."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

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
        bare = replace(bare, progress=self.progress and replace(self.progress, opening=None))
        if isinstance(self.geometry, LinkGeometry):
            geometry = replace(self.geometry, terms=self.geometry.terms._replace(own=None))
            context = Context(
                self.context.rivals,
                has_features=self.context.has_features,
                sorted_up_to=self.context.sorted_up_to,
            )
            bare = replace(bare, geometry=geometry, mahalanobis=self.metric, context=context)
        bare.found_later.update(self.found_later)
        if groups := self.found_later.get("groups"):
            bare.found_later["groups"] = groups.without_items()
        return bare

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
