"""How far a pair falls short of, or leads, each of its items' other matches in two tables."""

import numpy as np

from um2l.fitting.finding.finder import Finder
from um2l.fitting.geometry.link_items import LinkItems
from um2l.kernels.arrays import Array, renumbered

_KEPT = 2
_WIDEST_LEAD = 30


class Rivals:
    """Each item's best matches in the other table, which are looked for when first needed."""

    def __init__(self, items: LinkItems, is_other: Array) -> None:
        reasons, self._items, self._is_other = list(range(len(items.reasons))), items, is_other
        #: For the queries of each table.
        self.finders = [
            Finder(items, np.flatnonzero(pool), reasons, items.popularity, is_steady=True)
            for pool in (is_other, ~is_other)
        ]
        self._partners = np.full((items.size, _KEPT), -1)
        self._scores = np.full((items.size, _KEPT), -np.inf)

    def matches(self, pairs: Array) -> Array:
        """The pairs' items, each paired with its best few matches."""
        self._find(items := np.unique(pairs))
        found = np.column_stack([items.repeat(_KEPT), self._partners[items].ravel()])
        return found[found[:, 1] >= 0]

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
                for asked, partners, scores in finder.best(queries, _KEPT, self._items.by_columns):
                    self._scores[asked, : partners.shape[1]] = scores
                    self._partners[asked, : partners.shape[1]] = partners  # last, for other threads
