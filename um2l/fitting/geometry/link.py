"""A fitted link likelihood applied to a table: distances, reasons and log odds."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from um2l.columns.table import TypedTable
from um2l.comparisons.cells import Cells
from um2l.comparisons.chosen import ComparisonList
from um2l.fitting.geometry.base import Geometry, NeighborSearch
from um2l.fitting.geometry.link_items import Effect, LinkItems
from um2l.fitting.geometry.link_telling import telling_columns
from um2l.kernels.arrays import Array
from um2l.model.reasons import Reasons

GRID = np.linspace(-60, 30, 361)


class ItemTerms(NamedTuple):
    """Popularity. `own` has the training items' own terms, with NaN where nothing is known.

    A new item has none, which makes its pairs less sure. Rows 0 and 1 of `curves` have the log
    odds of pairs with one and with two new items, where those without own terms are `GRID`.
    """

    effects: list[Effect]
    own: Array | None = None
    curves: Array | None = None

    @property
    def is_used(self) -> bool:
        return bool(self.effects) or self.own is not None or self.curves is not None


@dataclass(frozen=True, eq=False)
class LinkGeometry(Geometry):
    """`sizes`, (K, C), are the weights on a common scale, and `moments` each comparison's mean and
    deviation over all pairs. `usual` has the typical cost of each set of columns.

    The distances that it shows are scaled so that every reason ends at the same `reach`.
    """

    comparisons: ComparisonList
    reasons: Reasons
    terms: ItemTerms
    sizes: Array
    moments: Array
    usual: Array
    standardize: bool = True

    @cached_property
    def reaches(self) -> Array:
        """The d_k up to which each reason makes a link, listed or not, likelier than not."""
        levels = self.reasons.biases + np.logaddexp(0, self.reasons.miss)
        # A weak reason never does, and reaches only as many pairs as it links.
        chances = expit(levels) * max(1, 0.01 / expit(levels).max())
        means = self.reasons.weights @ self.moments[0] * chances
        return np.asarray(np.minimum(np.logaddexp(1, levels), means).clip(1e-30))

    @property
    def reach(self) -> float:
        return float(self.reaches[0])

    def column_weights(self, n_columns: int) -> Array:
        """(K, columns). A comparison of several columns is shared out among them."""
        weights = np.zeros((len(self.reasons), n_columns))
        for owner, sizes in zip(self.comparisons.owners, self.sizes.T, strict=True):
            comparer = self.comparisons.comparers[owner]
            weights[:, comparer.columns] += sizes[:, None] * comparer.shares()
        return weights * (self.reach / self.reaches)[:, None]

    def popularity_weights(self, n_columns: int) -> Array:
        """The variance of each column's effect on popularity."""
        weights = np.zeros(n_columns)
        for effect in self.terms.effects:
            comparer = self.comparisons.comparers[effect.owner]
            weights[comparer.columns] += effect.variance * comparer.shares()
        return weights

    def prepare(self, table: TypedTable) -> LinkItems:
        """Done once for as long as the table lives."""
        if (items := self._prepared.get(table)) is None:
            parts = self.comparisons.prepare(Cells(table))
            items = LinkItems(self.comparisons, self.reasons, self.terms.effects, parts, len(table))
            self._prepared[table] = items
        return items

    @cached_property
    def _prepared(self) -> WeakKeyDictionary[TypedTable, LinkItems]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def squared_distances(self, table: TypedTable, pairs: Array) -> Array:
        table, pairs = table.named_by(pairs)
        return self.scaled(self.prepare(table), pairs)

    def scaled(self, items: LinkItems, pairs: Array) -> Array:
        """The squared distances, (p, K)."""
        return items.distances(pairs) * (self.reach / self.reaches) * (pairs[:, :1] != pairs[:, 1:])

    def closest(self, table: TypedTable, pairs: Array) -> tuple[Array, Array]:
        squared = self.squared_distances(table, pairs)
        return np.sqrt(squared.min(axis=1)), squared.argmin(axis=1)

    def telling_columns(
        self, table: TypedTable, pairs: Array, reasons: Array, count: int, unlinked: Array
    ) -> tuple[Array, Array]:
        table, pairs = table.named_by(pairs)
        return telling_columns(self, Cells(table), pairs, reasons, count, unlinked)

    def search_among(self, table: TypedTable) -> NeighborSearch:
        from um2l.fitting.geometry.link_search import LinkSearch

        return LinkSearch(self, table)

    def popularity_of(self, training: TypedTable) -> Array:
        own = np.zeros(len(training)) if self.terms.own is None else np.nan_to_num(self.terms.own)
        return own + self.prepare(training).popularity

    def log_odds(self, by_columns: Array, own: Array) -> Array:
        """Of a listed link. `own`, (p, 2), has the terms of each pair's ends; NaN if new."""
        is_new = np.isnan(own)
        logs = by_columns + np.add(*np.where(is_new, 0, own).T)
        log_odds, n_new = -np.logaddexp(-logs, self.reasons.miss), np.add(*is_new.T, dtype=int)
        for count, curve in enumerate(() if self.terms.curves is None else self.terms.curves, 1):
            log_odds[n_new == count] = np.interp(logs[n_new == count], GRID, curve)
        return np.asarray(log_odds)

    def triplet_margins(self, items: LinkItems, triplets: Array, own: Array) -> Array:
        """The log odds of the anchor's pair with the second item, less those with the third."""
        pairs = np.vstack([triplets[:, :2], triplets[:, ::2]])
        popularity = items.popularity[pairs[:, 1]] + np.nan_to_num(own[pairs[:, 1]])
        close, far = (items.log_sums(pairs) + popularity).reshape(2, -1)
        if (is_tied := close == far).any():  # the leak has swallowed both, but one is still nearer
            nearer, farther = np.sqrt(self.scaled(items, pairs).min(axis=1)).reshape(2, -1)
            return np.where(is_tied, 1e-12 * (farther - nearer), close - far)
        return np.asarray(close - far)

    def to_tree(self) -> dict[str, Any]:
        effects = {str(at): effect._asdict() for at, effect in enumerate(self.terms.effects)}
        return {
            "comparisons": self.comparisons.to_tree(),
            "reasons": vars(self.reasons),
            "popularity": self.terms._asdict() | {"effects": effects},
            "sizes": self.sizes,
            "moments": self.moments,
            "usual": self.usual,
            "standardize": self.standardize,
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        effects = [Effect(**effect) for effect in tree["popularity"]["effects"].values()]
        terms = ItemTerms(**tree["popularity"] | {"effects": effects})
        comparisons, reasons = (
            ComparisonList.from_tree(tree["comparisons"]),
            Reasons(**tree["reasons"]),
        )
        return cls(
            comparisons,
            reasons,
            terms,
            *map(tree.__getitem__, ("sizes", "moments", "usual", "standardize")),
        )
