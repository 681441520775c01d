"""The columns that tell for or against each pair, in words."""

from typing import Any

import numpy as np
import pandas as pd

from um2l.columns.table import TypedTable
from um2l.columns.terms import words_of
from um2l.kernels.arrays import Array

_MOST_WORDS, _ROWS_FOR_RARITY = 3, 1000
#: A word that a larger share of the texts hold says nothing.
_COMMON = 0.15


def as_phrases(
    chosen: Array,
    table: TypedTable,
    pairs: Array,
    with_values: bool,
    training: TypedTable | None = None,
) -> pd.api.extensions.ExtensionArray:
    """Join the names of each pair's `chosen` columns, each followed by the two items' values.

    Given the `training` items, which show what is rare, shared words stand for the values of text.
    """
    words, codes = ["", *table.names], chosen + 1
    for column in np.flatnonzero(np.bincount(codes.ravel())[1:]):
        name = table.names[column]
        shows_words = training is not None and hasattr(table.column_of(name), "cuts")
        if not (shows_words or with_values):
            continue
        rows, places = np.nonzero(chosen == column)
        values = np.full(len(rows), "", object)
        if with_values:
            first, second = (table.describe(side, name).astype(object) for side in pairs[rows].T)
            values = np.where(first == second, first, first + " vs " + second)
        if training is not None and shows_words:
            shared = _shared_words(table.column_of(name), pairs[rows], training.column_of(name))
            values = np.where(shared == "", values, shared)
        codes[rows, places] = len(words) + np.arange(len(rows))
        words += [f"{name} ({value})" if value else name for value in values.tolist()]
    leading = pd.array(words, dtype="str")
    following = pd.array(["", *(f", {word}" for word in words[1:])], dtype="str")
    phrases = leading.take(codes[:, 0])
    for later in codes.T[1:]:
        phrases = phrases + following.take(later)
    return phrases


def _shared_words(column: Any, pairs: Array, training: Any) -> Array:
    """The rarest few that both items of each pair hold."""
    used, local = np.unique(pairs, return_inverse=True)
    own = words_of(column.take(used))
    sample = training.take(slice(None, None, len(training) // _ROWS_FOR_RARITY + 1))
    holders = (words_of(sample).among(own.names) > 0).sum(axis=0)
    first, second = local.reshape(pairs.shape).T
    is_telling = (holders <= _COMMON * len(sample)) | (column.kind == "tags")
    both = (own.held[first] * own.held[second] * is_telling).tocoo()
    both.eliminate_zeros()
    lengths = own.names.str.len().to_numpy(int)
    order = np.lexsort((-lengths[both.col], holders[both.col], both.row))
    rows, found = both.row[order], own.names.to_numpy(object)[both.col[order]]
    places, shared = (
        pd.Series(rows).groupby(rows).cumcount().to_numpy(),
        np.full(len(pairs), "", object),
    )
    for place in range(_MOST_WORDS):
        shared[rows[places == place]] += "; " * bool(place) + found[places == place]
    return shared
