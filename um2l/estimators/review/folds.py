"""Refits that each lack a part of the items, and what each is then asked about."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from um2l.columns.table import TypedTable
from um2l.estimators.suggesting import likeliest
from um2l.fitting.context.network import adjacency
from um2l.fitting.fitted import Fitted
from um2l.fitting.links.sampling import pair_keys
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_MOST_ASKED, _NON_LINKS_PER_LINK, _MOST_LISTED = 12_000, 5, 200


@dataclass(frozen=True, eq=False)
class Fold:
    """`model` learned from the rows of `table` that are not `held`, and never saw `unseen`.

    Those are judgements that name a held item, or for a classifier None.
    """

    model: Any
    table: TypedTable
    held: Array
    unseen: Judgements | None
    whole: Fitted

    @cached_property
    def links(self) -> sparse.csr_array:
        """The unseen ones."""
        assert self.unseen is not None
        return adjacency(self.unseen.rows[self.unseen.links], len(self.table))

    @cached_property
    def listed(self) -> Array:
        """Some held items that have links, each paired with its ten likeliest partners in turn."""
        linked = self.held[np.diff(self.links.indptr)[self.held] > 0]
        some = np.random.default_rng(0).permutation(linked)[:_MOST_LISTED]
        return np.vstack(
            [found.pairs for found in likeliest(self.model.fitted_, self.table, some, 10)]
        )

    @cached_property
    def asked(self) -> Judgements:
        """Links and non-links, each with a held item first; or triplets."""
        assert self.unseen is not None
        rng, unseen = np.random.default_rng(0), self.unseen
        most = _MOST_ASKED // (1 + _NON_LINKS_PER_LINK * self.whole.is_links_only)
        rows = unseen.rows if unseen.links is None else np.sort(unseen.rows, axis=1)
        once = np.unique(rows, axis=0, return_index=True)[1]  # a repeat is no further test
        unseen = unseen.take(rng.permutation(once)[:most])
        if unseen.links is None:
            return unseen
        rows = np.where(np.isin(unseen.rows[:, :1], self.held), unseen.rows, unseen.rows[:, ::-1])
        if not self.whole.is_links_only:
            return replace(unseen, rows=rows)
        # Partners are dealt out anew, so that being popular tells no link from a non-link.
        drawn = np.tile(rows, (_NON_LINKS_PER_LINK, 1))
        drawn[:, 1] = rng.permutation(drawn[:, 1])
        is_any = np.arange(len(drawn)) < len(rows)  # in a network of cliques, few would be left
        drawn[is_any, 1] = rng.choice(self.table.side(1), len(rows))
        is_known = np.isin(pair_keys(drawn), pair_keys(self.whole.given.rows))
        pairs = np.vstack([rows, drawn[~is_known & (drawn[:, 0] != drawn[:, 1])]])
        return Judgements.of(pairs, np.arange(len(pairs)) < len(rows))


def fold_on_training_items(model: Any) -> Fold:
    fitted: Fitted = model.fitted_
    given = None if fitted.judgements is None else fitted.given
    return Fold(model, fitted.table, fitted.table.side(0), given, fitted)


class Dealer:
    """Deals the items into folds. Of two tables, it deals the first.

    Items with no features are known by their judgements alone, so there it deals those.
    """

    def __init__(self, model: Any, n_folds: int) -> None:
        self._model, self._fitted, self._n_folds = model, model.fitted_, n_folds
        table = self._table = replace(model.table_, ids=pd.RangeIndex(len(model.table_)))
        self._homes = np.full(len(table), -1)
        self._homes[table.side(0)] = _dealt(table.take(table.side(0)), self._fitted.labels, n_folds)

    def refit(self, number: int) -> Any:
        """The model without that fold; None unless it could be both fitted and tested."""
        blank = _without_tables(self._model).set_params(warm_start=False, verbose=False)
        kept, labels = np.flatnonzero(self._homes != number), self._fitted.labels
        rows = self._table.take(kept)
        if labels is not None:
            can_learn = 1 < len(np.unique(labels[kept])) < len(kept) < len(labels)
            return blank.fit(rows, labels[kept]) if can_learn else None
        given, is_unseen = self._fitted.given, self._are_unseen(number)
        train = given.take(~is_unseen)
        if not (_is_whole(train, given) and _is_whole(given.take(is_unseen), given)):
            return None
        if self._fitted.context.has_features:
            return blank.fit(replace(train, rows=np.searchsorted(kept, train.rows)), items=rows)
        bare = TypedTable.of_ids(self._table.item_names)
        return blank.fit(train, items=replace(bare, is_other=self._table.is_other))

    def fold(self, number: int, refit: Any) -> Fold:
        whole, held = self._fitted, np.flatnonzero(self._homes == number)
        if whole.labels is not None:
            return Fold(refit, self._table, held, None, whole)
        unseen = whole.given.take(self._are_unseen(number))
        if whole.context.has_features:
            return Fold(refit, refit.table_.holding(self._table), held, unseen, whole)
        return Fold(refit, refit.table_, self._table.side(0), unseen, whole)

    def _are_unseen(self, number: int) -> Array:
        rows = self._fitted.given.rows
        if self._fitted.context.has_features:
            return np.asarray((self._homes[rows] == number).any(axis=1))
        # Repeats of a pair or of a triplet, in any order, stay together.
        distinct, places = np.unique(np.sort(rows, axis=1), axis=0, return_inverse=True)
        return (np.random.default_rng(0).permutation(len(distinct)) % self._n_folds == number)[
            places
        ]


def _without_tables(model: Any) -> Any:
    parameters = model.get_params(deep=False)
    tables = dict.fromkeys(parameters.keys() & {"items", "other_items"})
    return clone(type(model)(**parameters | tables))


def _is_whole(part: Judgements, given: Judgements) -> bool:
    """Whether it holds every kind of answer that was given."""
    if part.links is None:
        return len(part) > 0
    return len(np.unique(part.links)) == len(np.unique(np.asarray(given.links)))


def _dealt(table: TypedTable, labels: Array | None, n_folds: int) -> Array:
    """Each row's fold. Copies of a row share one, and every class is spread over all."""
    rng = np.random.default_rng(0)
    families = _families(table, rng)
    firsts = np.unique(families, return_index=True)[1]
    order = rng.permutation(len(firsts))
    order = order if labels is None else order[np.argsort(labels[firsts[order]], kind="stable")]
    return (np.argsort(order) % n_folds)[families]


def _families(table: TypedTable, rng: np.random.Generator) -> Array:
    """Equal rows are copies, unless the columns have so few values that fresh rows repeat too."""
    hashes = []
    for cells in (column.cells for column in table.columns):
        if sparse.issparse(cells):
            cells = cells @ rng.random((cells.shape[1], 8))
        columns = pd.DataFrame(cells).items() if cells.ndim == 2 else [(0, pd.Series(cells))]
        hashes += [pd.util.hash_pandas_object(own, index=False).to_numpy() for _, own in columns]
    frames = (np.array(hashes).T, rng.permuted(np.array(hashes), axis=1).T)
    real, by_chance = (
        pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(each), index=False))[0]
        for each in frames
    )
    n_real, n_by_chance = (len(table) - 1 - each.max() for each in (real, by_chance))
    return real if n_real > 2 * n_by_chance else np.arange(len(table))
