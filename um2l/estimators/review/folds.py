"""Refits that each lack a part of the items, and what each is then asked about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from um2l.columns.table import TypedTable
from um2l.fitting.fitted import Fitted
from um2l.fitting.links.sampling import pair_keys
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_MOST_ASKED, _NON_LINKS_PER_LINK = 12_000, 5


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
    def asked(self) -> Judgements:
        """Links and non-links, each with a held item first; or triplets."""
        assert self.unseen is not None
        rng, unseen = np.random.default_rng(0), self.unseen
        most = _MOST_ASKED // (1 + _NON_LINKS_PER_LINK * is_links_only(self.whole))
        unseen = unseen.take(rng.permutation(len(unseen))[:most])
        if unseen.links is None:
            return unseen
        rows = np.where(np.isin(unseen.rows[:, :1], self.held), unseen.rows, unseen.rows[:, ::-1])
        if not is_links_only(self.whole):
            return replace(unseen, rows=rows)
        # Partners are dealt out anew, so that being popular tells no link from a non-link.
        drawn = np.tile(rows, (_NON_LINKS_PER_LINK, 1))
        drawn[:, 1] = rng.permutation(drawn[:, 1])
        is_any = np.arange(len(drawn)) < len(rows)  # in a network of cliques, few would be left
        drawn[is_any, 1] = rng.choice(self.table.side(1), len(rows))
        is_known = np.isin(pair_keys(drawn), pair_keys(given_to(self.whole).rows))
        pairs = np.vstack([rows, drawn[~is_known & (drawn[:, 0] != drawn[:, 1])]])
        return Judgements.of(pairs, np.arange(len(pairs)) < len(rows))


def is_links_only(fitted: Fitted) -> bool:
    return fitted.progress is not None and fitted.progress.links_only


def given_to(fitted: Fitted) -> Judgements:
    """Without the non-links that the fit drew."""
    given = fitted.judgements
    assert given is not None
    return given.take(np.asarray(given.links)) if is_links_only(fitted) else given


def fold_on_training_items(model: Any) -> Fold:
    fitted: Fitted = model.fitted_
    given = None if fitted.judgements is None else given_to(fitted)
    return Fold(model, fitted.table, fitted.table.side(0), given, fitted)


def folds_of(model: Any, n_folds: int) -> Iterator[Fold]:
    """Those folds that can be both fitted and tested. Of two tables, the first is dealt out.

    Items with no features are known by their judgements alone, so there these are dealt out.
    """
    fitted: Fitted = model.fitted_
    table, rng = (
        replace(fitted.table, ids=pd.RangeIndex(len(fitted.table))),
        np.random.default_rng(0),
    )
    homes = np.full(len(table), -1)
    homes[table.side(0)] = _dealt(table.take(table.side(0)), fitted.labels, n_folds, rng)
    blank = clone(_without_tables(model)).set_params(warm_start=False, verbose=False)
    for number in range(n_folds):
        kept, held = np.flatnonzero(homes != number), np.flatnonzero(homes == number)
        if fitted.labels is not None:
            if len(held) and 1 < len(np.unique(fitted.labels[kept])) < len(kept):
                refit = clone(blank).fit(table.take(kept), fitted.labels[kept])
                yield Fold(refit, table, held, None, fitted)
            continue
        given = given_to(fitted)
        is_unseen, rows = (homes[given.rows] == number).any(axis=1), table.take(kept)
        if not fitted.context.has_features:
            is_unseen = np.random.default_rng(0).permutation(len(given)) % n_folds == number
            kept, held = np.arange(len(table)), table.side(0)
            rows = replace(TypedTable.of_ids(table.item_names), is_other=table.is_other)
        train, unseen = given.take(~is_unseen), given.take(is_unseen)
        if all(_is_whole(part, given) for part in (train, unseen)):
            refit = clone(blank).fit(
                replace(train, rows=np.searchsorted(kept, train.rows)), items=rows
            )
            asked = table if fitted.context.has_features else refit.table_
            yield Fold(
                refit,
                refit.table_.holding(asked) if asked is table else asked,
                held,
                unseen,
                fitted,
            )


def _without_tables(model: Any) -> Any:
    parameters = model.get_params(deep=False)
    return type(model)(**parameters | dict.fromkeys(parameters.keys() & {"items", "other_items"}))


def _is_whole(part: Judgements, given: Judgements) -> bool:
    """Whether it holds every kind of answer that was given."""
    if part.links is None:
        return len(part) > 0
    return len(np.unique(part.links)) == len(np.unique(np.asarray(given.links)))


def _dealt(
    table: TypedTable, labels: Array | None, n_folds: int, rng: np.random.Generator
) -> Array:
    """Each row's fold. Copies of a row share one, and every class is spread over all."""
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
