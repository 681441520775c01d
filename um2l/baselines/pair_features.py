"""Sort a raw table's columns by kind, and compute the features of any pairs of its rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from um2l.baselines.pair_columns import (
    BagPairs,
    CategoryPairs,
    Encoded,
    NumberPairs,
    PairColumns,
    PlacePairs,
    VectorPairs,
)

_PAIRS_AT_ONCE = 10_000
_MOST_SEPARATE_NUMBERS = 30
# Hashed, so that two items still match on a word that training never saw.
_WORDS = HashingVectorizer(stop_words="english", alternate_sign=False, norm=None, n_features=2**18)
_LETTERS = HashingVectorizer(
    analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, n_features=2**18
)
_LONGEST_SHORT_TEXT = 100  # characters, on average


class PairFeatures:
    """All statistics come from the `items` given here: a DataFrame, or a sparse matrix of counts.

    A column of strings is text if most of its cells differ, and otherwise a category.
    """

    def __init__(self, items: Any, linear: bool = False) -> None:
        self.linear = linear
        self.kinds = list(_kinds_in(items))

    def features(self, items: Any, rows: np.ndarray) -> np.ndarray:
        """A row of features for each pair of positions."""
        return self.apply(lambda features: features, items, rows)

    def apply(
        self, function: Callable[[np.ndarray], np.ndarray], items: Any, rows: np.ndarray
    ) -> np.ndarray:
        """`function` of the features, a few pairs at a time."""
        answers = []
        for ends in self._ends(items, rows):
            columns = [part for kind, a, b in ends for part in kind.compare(a, b, self.linear)]
            answers.append(function(np.column_stack([c.astype(np.float32) for c in columns])))
        return np.concatenate(answers)

    def distances(self, items: Any, rows: np.ndarray) -> np.ndarray:
        """A column of plain squared distances for each of `kinds`."""
        return np.vstack(
            [
                np.column_stack([kind.distance(a, b) for kind, a, b in ends])
                for ends in self._ends(items, rows)
            ]
        )

    def _ends(
        self, items: Any, rows: np.ndarray
    ) -> Iterator[list[tuple[PairColumns, Encoded, Encoded]]]:
        encoded = [kind.encode(items) for kind in self.kinds]
        for start in range(0, len(rows), _PAIRS_AT_ONCE):
            first, second = rows[start : start + _PAIRS_AT_ONCE].T
            yield [
                (kind, [part[first] for part in parts], [part[second] for part in parts])
                for kind, parts in zip(self.kinds, encoded, strict=True)
            ]


def positions_in(items: Any, ids: Any) -> np.ndarray:
    """Pairs and triplets hold labels of a DataFrame's index, and otherwise positions."""
    ids = np.asarray(ids)
    if sparse.issparse(items):
        return ids
    rows = items.index.get_indexer(ids.ravel())
    if (rows < 0).any():
        raise ValueError(f"The id {ids.ravel()[rows < 0][0]} is not in the index of the items.")
    return rows.reshape(ids.shape)


def _kinds_in(items: Any) -> Iterator[PairColumns]:
    if sparse.issparse(items):
        yield BagPairs(items, sparse.csr_array, topics=True)
        return
    items = items.dropna(axis=1, how="all")
    numeric = list(items.select_dtypes(["number", "bool"]))
    flags = [name for name in numeric if items[name].isin([0, 1]).all()]
    numbers = [name for name in numeric if name not in flags]
    others = [name for name in items if name not in numeric]
    texts = [n for n in others if items[n].dtype != "category" and _mostly_distinct(items[n])]
    if numbers:
        yield (VectorPairs if len(numbers) > _MOST_SEPARATE_NUMBERS else NumberPairs)(
            items, numbers
        )
    if set(PlacePairs.names) <= set(numbers):
        yield PlacePairs()
    if flags:
        yield BagPairs(items, partial(_flags, flags), flags=True, topics=True)
    yield from (CategoryPairs(items, name) for name in others if name not in texts)
    if texts:
        yield BagPairs(items, partial(_tokens, _WORDS, texts), topics=True)
    for name in texts:
        if len(texts) > 1:
            yield BagPairs(items, partial(_tokens, _WORDS, [name]))
        if items[name].str.len().mean() <= _LONGEST_SHORT_TEXT:
            yield BagPairs(items, partial(_tokens, _LETTERS, [name]), topics=True)


def _mostly_distinct(column: pd.Series) -> bool:
    return 2 * column.nunique() > column.count()


def _flags(names: list[str], items: pd.DataFrame) -> np.ndarray:
    return np.nan_to_num(items[names].to_numpy(float))


def _tokens(vectorizer: HashingVectorizer, names: list[str], items: pd.DataFrame) -> Any:
    return vectorizer.transform(map(" ".join, items[names].fillna("").to_numpy()))
