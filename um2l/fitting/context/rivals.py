"""How far a pair falls short of, or leads, each of its items' other matches in two tables."""

from functools import cached_property

import numpy as np

from um2l.fitting.finding.finder import Finder
from um2l.fitting.finding.sorting import near_duplicates
from um2l.fitting.geometry.link_items import LinkItems
from um2l.fitting.links.sampling import pair_keys
from um2l.kernels.arrays import Array, renumbered

_KEPT = 2
_WIDEST_LEAD = 30
#: Sorting stands for the search if it misses no more than this share of the known links.
_MOST_MISSED = 0.01


class Rivals:
    """Each item's best matches in the other table, which are looked for when first needed."""

    def __init__(self, items: LinkItems, is_other: Array) -> None:
        reasons, self.items, self._is_other = list(range(len(items.reasons))), items, is_other
        #: For the queries of each table.
        self.finders = [
            Finder(items, np.flatnonzero(pool), reasons, items.popularity, is_steady=True)
            for pool in (is_other, ~is_other)
        ]
        self._partners = np.full((items.size, _KEPT), -1)
        self._scores = np.full((items.size, _KEPT), -np.inf)

    def matches(self, items: Array) -> Array:
        """The items, each paired with its best few matches."""
        self._find(items)
        found = np.column_stack([items.repeat(_KEPT), self._partners[items].ravel()])
        return found[found[:, 1] >= 0]

    def are_matches(self, pairs: Array) -> Array:
        """(p, 2): whether each item has the other among its `matches`."""
        self._find(pairs)
        return np.asarray((self._partners[pairs] == pairs[:, ::-1, None]).any(axis=2))

    def leads(self, pairs: Array, by_columns: Array) -> Array:
        """(p, 3): over each item's best other match, the first table's first; and the lesser."""
        pairs = np.where(self._is_other[pairs[:, :1]], pairs[:, ::-1], pairs)
        self._find(pairs)
        is_best = self._partners[pairs, 0] == pairs[:, ::-1]
        leads = by_columns[:, None] - self._scores[pairs, is_best.astype(int)]
        return np.arcsinh(np.column_stack([leads, np.minimum(*leads.T)]).clip(max=_WIDEST_LEAD))

    def _find(self, items: Array) -> None:
        items = renumbered(items[self._partners[items, 0] < 0])[0]
        for side, finder in enumerate(self.finders):
            if len(queries := items[self._is_other[items] == side]):
                for asked, partners, scores in finder.best(queries, _KEPT, self.items.by_columns):
                    self._scores[asked, : partners.shape[1]] = scores
                    self._partners[asked, : partners.shape[1]] = partners  # last, for other threads


class SortedRivals(Rivals):
    """Those among the near duplicates, which cost far less to find, and are found all at once."""

    @cached_property
    def pairs(self) -> Array:
        return near_duplicates(self.items, self._is_other)

    @cached_property
    def by_columns(self) -> Array:
        """Of the `pairs`."""
        return self.items.by_columns(self.pairs)

    def serve(self, links: Array) -> bool:
        """Whether these links show that the pairs hold nearly all matches."""
        allowed = _MOST_MISSED * len(links) - 1  # none missed of a few shows nothing
        if allowed < 0:
            return False
        is_near = np.isin(self.pairs[:, 0], links)
        return bool(np.sum(~np.isin(pair_keys(links), pair_keys(self.pairs[is_near]))) <= allowed)

    def _find(self, items: Array) -> None:
        self._partners, self._scores = self._best

    @cached_property
    def _best(self) -> tuple[Array, Array]:
        partners, scores = self._partners.copy(), self._scores.copy()
        for own, other in (self.pairs.T, self.pairs.T[::-1]):
            left = self.by_columns.copy()
            for place in range(_KEPT):
                np.maximum.at(scores[:, place], own, left)
                at = np.flatnonzero((left == scores[own, place]) & (left > -np.inf))
                partners[own[at], place] = other[at]
                left[partners[own, place] == other] = -np.inf
        return partners, scores
