"""Categories and codes, compared for equality, whether or not training saw the value."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.columns.base import FEWEST_HOLDERS
from um2l.comparisons.base import BLANK, Comparer, Comparison, Layout, indicators, or_blank
from um2l.comparisons.cells import Cells
from um2l.kernels.arrays import Array, Features

#: A match on each of the commonest values may count for less, or against a link.
_MOST_VALUES_WEIGHED = 8
#: So many may have a popularity of their own, and a place in a view.
_MOST_VALUES_VIEWED = 128


class _CategoryCells(NamedTuple):
    """`codes` tell the table's values apart, and `known` places them among the `values`, or -1."""

    codes: Array
    known: Array


@dataclass(frozen=True, eq=False)
class CategoryComparer(Comparer):
    """`values` are those that are not rare, the commonest first, and `counts` their holders."""

    values: list[str]
    counts: Array

    @classmethod
    def fit(cls, columns: Array, cells: Cells) -> Self:
        values = cells.column(columns[0]).categorical
        counts = np.bincount(values.codes[values.codes >= 0])
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= FEWEST_HOLDERS)]
        return cls(columns, values.categories[common].tolist(), counts[common])

    def comparisons(self) -> list[Comparison]:
        mismatch = Comparison("mismatch", is_basic=True, is_plain=True)
        both = [Comparison(f"both {value}") for value in self.values[:_MOST_VALUES_WEIGHED]]
        return [mismatch, Comparison("rarity"), *both, BLANK]

    def prepare(self, cells: Cells) -> _CategoryCells:
        values = cells.column(self.columns[0]).categorical
        known = np.append(pd.Index(self.values, dtype=object).get_indexer(values.categories), -1)
        return _CategoryCells(values.codes, known[values.codes])

    def steps(self, items: _CategoryCells, pairs: Array, wanted: Array) -> Array:
        first, second = pairs.T
        match, known = items.codes[first] == items.codes[second], items.known[first]
        both = [match & (known == at) for at in range(min(len(self.values), _MOST_VALUES_WEIGHED))]
        values = [~match, 1 - match * self._rarities[known], *both]
        return or_blank(values, items.codes < 0, pairs)[wanted]

    def layouts(self, items: _CategoryCells) -> list[Layout]:
        held = indicators(items.codes)
        rare = sparse.csr_array(held * np.sqrt(self._rarities)[items.known, None])
        both = [
            Layout([f"both {value}"], indicators((items.known == at) - 1))
            for at, value in enumerate(self.values[:_MOST_VALUES_WEIGHED])
        ]
        return [Layout(["mismatch"], held), Layout(["rarity"], rare), *both]

    def traits(self, items: _CategoryCells) -> list[Features]:
        """A trend in how common the value is, and an effect of each common value."""
        is_blank = items.codes < 0
        trend = np.column_stack([np.log(self._holders)[items.known] * ~is_blank, is_blank])
        return [trend] if len(self.values) > 2 else [trend, indicators(items.known, 2)]

    def points(self, items: _CategoryCells) -> Features | None:
        """A view of them learns which different values go together."""
        width = min(len(self.values), _MOST_VALUES_VIEWED)
        return (
            indicators(np.where(items.known < width, items.known, -1), width) if width > 2 else None
        )

    def holdings(self, items: _CategoryCells) -> sparse.csr_array:
        return indicators(items.codes)

    def scales(self, name: str) -> float | None:
        return np.sqrt(0.5) if name == "mismatch" else None  # two indicators differ

    @property
    def _rarities(self) -> Array:
        """How surprising a match is, from zero for a value that all hold to one for a rare one."""
        surprises = np.log((self.counts.sum() + FEWEST_HOLDERS) / self._holders)
        return np.asarray(surprises / surprises[-1])

    @property
    def _holders(self) -> Array:
        return np.append(self.counts, FEWEST_HOLDERS / 2)
