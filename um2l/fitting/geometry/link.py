"""A fitted link likelihood applied to a table: distances, reasons and log odds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, logsumexp

from um2l.columns.table import TypedTable
from um2l.comparisons.cells import Cells
from um2l.comparisons.chosen import ComparisonList
from um2l.fitting.geometry.base import Geometry, NeighborSearch
from um2l.fitting.geometry.link_telling import telling_columns
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel
from um2l.model.reasons import Reasons

_STEPS_PER_BLOCK, _MOST_PAIRS_PER_BLOCK = 2**21, 2**15
GRID = np.linspace(-60, 30, 361)


class Effect(NamedTuple):
    """Trait `place` of comparer `owner` adds its features times `coefficients`, less `offset`.

    `variance` is that of the result among the training items.
    """

    owner: int
    place: int
    coefficients: Array
    offset: float
    variance: float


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
    deviation over all pairs.

    The distances that it shows are scaled so that every reason ends at the same `reach`.
    """

    comparisons: ComparisonList
    reasons: Reasons
    terms: ItemTerms
    sizes: Array
    moments: Array
    standardize: bool = True

    @cached_property
    def reaches(self) -> Array:
        """The d_k up to which each reason makes a link, listed or not, likelier than not."""
        levels = self.reasons.biases + np.logaddexp(0, self.reasons.miss)
        # A weak reason never does, and reaches only as many pairs as it links.
        means = self.reasons.weights @ self.moments[0] * expit(levels).clip(0.01)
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

    def measured(
        self, items: list[Any], pairs: Array, finish: Callable[[Array], Array], shown: bool = True
    ) -> Array:
        """`finish` of the pairs' d_k, (p, K), a block at a time.

        Predicted groups put an item at some distance even from itself, the more so the less sure
        they are. That is a kind of popularity, so distances that are `shown` leave it out.
        """
        size = min(_MOST_PAIRS_PER_BLOCK, _STEPS_PER_BLOCK // len(self.comparisons) + 1)
        groups = [each.name == "groups" for each in self.comparisons.comparisons]
        floors = None
        if shown and any(groups) and len(pairs):
            selves = np.arange(pairs.max() + 1).repeat(2).reshape(-1, 2)
            floors = self.comparisons.steps(items, selves)[groups] ** 2

        def measure(block: slice) -> Array:
            steps = self.comparisons.steps(items, pairs[block])
            if floors is not None:
                above = steps[groups] ** 2 - floors[:, pairs[block]].mean(axis=2)
                steps[groups] = np.sqrt(above.clip(0))
            return finish(self.reasons.squared_distances(steps))

        return np.concatenate(in_parallel(measure, spans(len(pairs), size)))

    def prepared(self, table: TypedTable, pairs: Array) -> tuple[list[Any], Array]:
        """The items that `pairs` name, and the same pairs as positions among them."""
        table, pairs = table.named_by(pairs)
        return self.comparisons.prepare(Cells(table)), pairs

    def squared_distances(self, table: TypedTable, pairs: Array) -> Array:
        squared = self.measured(
            *self.prepared(table, pairs), lambda d: d * (self.reach / self.reaches)
        )
        return squared * (pairs[:, :1] != pairs[:, 1:])

    def closest(self, table: TypedTable, pairs: Array) -> tuple[Array, Array]:
        squared = self.squared_distances(table, pairs)
        return np.sqrt(squared.min(axis=1)), squared.argmin(axis=1)

    def telling_columns(
        self, table: TypedTable, pairs: Array, reasons: Array, count: int
    ) -> tuple[Array, Array]:
        table, pairs = table.named_by(pairs)
        return telling_columns(self, Cells(table), pairs, reasons, count)

    def search_among(self, table: TypedTable) -> NeighborSearch:
        from um2l.fitting.geometry.link_search import LinkSearch

        return LinkSearch(self, table)

    def popularity_of(self, training: TypedTable) -> Array:
        own = np.zeros(len(training)) if self.terms.own is None else np.nan_to_num(self.terms.own)
        return own + self._popularity(self.comparisons.prepare(Cells(training)))

    def _popularity(self, items: list[Any]) -> Array | float:
        """What the items' columns say of their popularity."""
        total: Array | float = 0.0
        for owner, place, coefficients, offset, _ in self.terms.effects:
            features = self.comparisons.comparers[owner].all_traits(items[owner])[place]
            total = total + features @ coefficients - offset
        return total

    def log_odds(self, table: TypedTable, pairs: Array, own: Array | None = None) -> Array:
        """Of a listed link. `own` has the terms of the table's items, with NaN for a new one."""
        items, local = self.prepared(table, pairs)
        return self.log_odds_of(items, local, self._own_terms(own, pairs))

    def log_odds_of(self, items: list[Any], pairs: Array, own: Array) -> Array:
        """`own`, (p, 2), has the terms of each pair's ends."""
        logs = self._log_odds_apart_from_own(items, pairs, pairs) + np.nansum(own, axis=1)
        log_odds, n_new = -np.logaddexp(-logs, self.reasons.miss), np.isnan(own).sum(axis=1)
        for count, curve in enumerate(() if self.terms.curves is None else self.terms.curves, 1):
            log_odds[n_new == count] = np.interp(logs[n_new == count], GRID, curve)
        return np.asarray(log_odds)

    def triplet_margins(
        self, table: TypedTable, triplets: Array, own: Array | None = None
    ) -> Array:
        """The log odds of the anchor's pair with the second item, less those with the third."""
        pairs = np.vstack([triplets[:, :2], triplets[:, ::2]])
        items, local = self.prepared(table, pairs)
        logs = self._log_odds_apart_from_own(items, local, local[:, 1:])
        close, far = (logs + np.nan_to_num(self._own_terms(own, pairs)[:, 1])).reshape(2, -1)
        if (is_tied := close == far).any():  # the leak has swallowed both, but one is still nearer
            nearer, farther = self.closest(table, pairs)[0].reshape(2, -1)
            return np.where(is_tied, 1e-12 * (farther - nearer), close - far)
        return np.asarray(close - far)

    def _log_odds_apart_from_own(self, items: list[Any], pairs: Array, popular: Array) -> Array:
        def combined(distances: Array) -> Array:
            return np.logaddexp(
                self.reasons.leak, logsumexp(self.reasons.biases - distances, axis=1)
            )

        logs = self.measured(items, pairs, combined, shown=False)
        popularity = self._popularity(items)
        return (
            logs + popularity[popular].sum(axis=1) if isinstance(popularity, np.ndarray) else logs
        )

    @staticmethod
    def _own_terms(own: Array | None, pairs: Array) -> Array:
        return np.full(pairs.shape, np.nan) if own is None else own[pairs]

    def to_tree(self) -> dict[str, Any]:
        effects = {str(at): effect._asdict() for at, effect in enumerate(self.terms.effects)}
        return {
            "comparisons": self.comparisons.to_tree(),
            "reasons": vars(self.reasons),
            "popularity": self.terms._asdict() | {"effects": effects},
            "sizes": self.sizes,
            "moments": self.moments,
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
        return cls(comparisons, reasons, terms, tree["sizes"], tree["moments"], tree["standardize"])
