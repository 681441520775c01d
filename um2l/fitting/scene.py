"""A fitted link model among the items of one table: the chances of pairs, and the best of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from um2l.columns.table import TypedTable
from um2l.fitting.context.rivals import Rivals, SortedRivals
from um2l.fitting.finding.finder import Finder, Partners, best_of
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.link_items import LinkItems
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel

if TYPE_CHECKING:
    from um2l.fitting.fitted import Fitted

_PAIRS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Scene:
    """`training` has each row's position among the training items, or -1 for a new item."""

    fitted: Fitted
    model: LinkGeometry
    table: TypedTable
    training: Array

    @cached_property
    def items(self) -> LinkItems:
        return self.model.prepare(self.table)

    @cached_property
    def own(self) -> Array:
        """Each item's own term of popularity, or NaN."""
        own = self.model.terms.own
        return (
            np.full(len(self.table), np.nan)
            if own is None
            else np.append(own, np.nan)[self.training]
        )

    @cached_property
    def rivals(self) -> Rivals | None:
        context = self.fitted.context
        if self.table.is_other is None or not context.has_features:
            return None
        return self.rivals_by(SortedRivals if len(self.table) <= context.sorted_up_to else Rivals)

    def rivals_by[Search: Rivals](self, search: type[Search]) -> Search:
        assert self.table.is_other is not None
        if search not in self.items.found:
            self.items.found[search] = search(self.items, self.table.is_other)
        rivals: Search = self.items.found[search]
        return rivals

    def log_odds(self, pairs: Array, with_network: bool = True) -> Array:
        return self._log_odds(pairs, self.items.by_columns(pairs), with_network)

    def _log_odds(self, pairs: Array, by_columns: Array, with_network: bool = True) -> Array:
        context = self.fitted.context
        plain = (by_columns * context.has_features)[:, None]
        if self.rivals and context.rivals:
            plain = np.hstack([plain, self.rivals.leads(pairs, plain[:, 0])])
        first, second = self._nodes[pairs.T]
        is_seen = (np.minimum(first, second) >= 0) & (first != second) & with_network
        if context.rivals:
            log_odds = context.rivals(plain)
        else:
            log_odds = self.model.log_odds(plain[:, 0], self.own[pairs])
        if context.network and is_seen.any():
            seen = np.flatnonzero(is_seen)
            seen = seen[np.argsort(first[seen])]  # an item's paths are then followed once
            for rows in (seen[block] for block in spans(len(seen), _PAIRS_AT_ONCE)):
                closeness = expit(plain[rows, 0] - context.middle)
                features = self.fitted.network.features(self._nodes[pairs[rows]], closeness)
                log_odds[rows] = context.network(np.vstack([plain[rows].T, features.T]).T)
        return log_odds

    @cached_property
    def strengths(self) -> Array:
        """Of each item in each group."""
        groups = self.fitted.groups
        if groups is None:
            return np.empty((len(self.table), 0))
        return groups.strengths_in(self.table, self.training)

    def reasons(self, pairs: Array) -> Array:
        """The nearest metric, unless some group is likelier to have made the link."""
        metrics, groups = np.zeros(len(pairs), int), self.fitted.groups
        if len(self.model.reasons) > 1:
            metrics = self.model.scaled(self.items, pairs).argmin(axis=1)
        if groups is None:
            return metrics
        chances = np.full(len(pairs), 2 / len(self.table) ** 2)
        if self.fitted.context.has_features:
            chances = expit(self.model.log_odds(self.items.by_columns(pairs), self.own[pairs]))
        shared = self.strengths[pairs[:, 0]] * self.strengths[pairs[:, 1]]
        is_group = shared.max(axis=1) > groups.scale * chances
        return np.where(is_group, len(self.model.reasons) + shared.argmax(axis=1), metrics)

    def network_phrases(self, pairs: Array) -> Array:
        phrases, nodes = np.full(len(pairs), "", object), self._nodes[pairs]
        if (is_seen := (nodes >= 0).all(axis=1)).any():
            phrases[is_seen] = self.fitted.network.phrases(nodes[is_seen])
        return phrases

    def likeliest(self, queries: Array, count: int, is_free: Array) -> Iterator[Partners]:
        """Each query's likeliest partners that are free, and that the fit was not told about."""

        def score(pairs: Array) -> Array:
            is_open, scores = self._are_open(pairs, is_free), np.full(len(pairs), -np.inf)
            scores[is_open] = self.log_odds(pairs[is_open])
            return scores

        room = count + int(np.quantile(self.fitted.given_pairs.counts, 0.9))
        more = self._by_network if self.fitted.context.network else None
        finder = self.rivals.finders[0] if self.rivals else self._finder
        for asked, positions, scores in finder.best(queries, room, score, more):
            yield Partners(asked, positions[:, :count], scores[:, :count])

    def links(self, queries: Array, count: int, is_free: Array, least: float) -> Iterator[Partners]:
        """`likeliest`, where pairs with log odds below the `least` need not be found."""
        if not isinstance(rivals := self.rivals, SortedRivals):
            yield from self.likeliest(queries, count, is_free)
            return
        at = np.flatnonzero(np.isin(rivals.pairs[:, 0], queries))
        at = at[self._are_open(rivals.pairs[at], is_free)]
        blocks = [at[block] for block in spans(len(at), _PAIRS_AT_ONCE)]
        scores = np.concatenate(
            in_parallel(
                lambda some: self._log_odds(rivals.pairs[some], rivals.by_columns[some]), blocks
            )
        )
        yield best_of(queries, rivals.pairs[at[scores >= least]], scores[scores >= least], count)

    def _are_open(self, pairs: Array, is_free: Array) -> Array:
        return np.asarray(
            is_free[pairs[:, 1]] & ~self.fitted.given_pairs.include(self._named[pairs])
        )

    @cached_property
    def _named(self) -> Array:
        return self.fitted.positions_of(self.table, may_differ=True)

    @cached_property
    def _finder(self) -> Finder:
        reasons, popularity = range(len(self.model.reasons)), self.items.popularity
        return Finder(
            self.items, self.table.side(1), [*reasons], popularity + np.nan_to_num(self.own)
        )

    @cached_property
    def _nodes(self) -> Array:
        """Each row's place in the network of known links, or -1."""
        nodes = np.full(len(self.fitted.table) + 1, -1)
        if (seen := self.fitted.context.seen) is not None:
            nodes[seen] = np.arange(len(seen))
        return nodes[self.training]

    def _by_network(self, queries: Array, count: int) -> Array:
        is_seen, network = self._nodes[queries] >= 0, self.fitted.network
        if not is_seen.any():
            return np.empty((len(queries), 0), int)
        rows = np.full(len(network.degrees) + 1, -1)
        partners = self.table.side(1)
        rows[self._nodes[partners]], rows[-1] = partners, -1
        found = rows[network.proposed(self._nodes[queries[is_seen]], count)]
        proposed = np.full((len(queries), found.shape[1]), -1)
        proposed[is_seen] = found
        return proposed
