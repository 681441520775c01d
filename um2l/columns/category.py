"""Categories, which are the same or different. They are stored as codes."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from um2l.columns.base import FEWEST_HOLDERS, Column, Rows, Untyped
from um2l.columns.codes import are_all_different
from um2l.columns.left_out import LeftOutColumn
from um2l.files.cells import as_text, fold, is_blank, usual_spellings
from um2l.kernels.arrays import Array

_MOST_INDICATORS = 1_000
_MOST_INDICATOR_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class CategoryColumn(Column):
    """`cells` is a Categorical. Until the column has learned, each spelling has its own code.

    After that the `known` categories, those of the training rows, have the first codes, and
    the first `n_indicators` of them (None for all) an indicator each. Other values equal each
    other, but encode as blanks.
    """

    kind = "category"

    known: list[str] = field(default_factory=list)
    n_indicators: int | None = None

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        return isinstance(dtype, pd.CategoricalDtype)

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        """Whatever no other kind has taken."""
        columns = []
        for name in names:
            text = source.text(name)
            if cls.holds(source.dtypes[name]):
                blank = source.frame[name].isna()
            else:
                known = source.earlier[name].known if source.earlier else []
                blank = is_blank(text) & ~text.isin(known)
            columns.append(cls([name], _categorical(*pd.factorize(text.mask(blank)))))
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        name, filled = self.names[0], pd.Series(self.cells[rows]).dropna()
        n_spellings = filled.nunique()
        if filled.empty or are_all_different(n_spellings, len(filled)):
            return LeftOutColumn.instead_of(self, filled, notes)
        known = usual_spellings(as_text(filled)).tolist()
        merged = ", however they are capitalised or spaced" if len(known) < n_spellings else ""
        notes.append(f"Column {name!r} holds {len(known):,} {_noun(len(known))}{merged}.")
        column = replace(self, known=sorted(known, key=str.casefold))._recoded(self.cells)
        codes = column.cells.codes[rows]
        indicated = _worth_an_indicator(np.bincount(codes[codes >= 0], minlength=len(known)))
        if indicated.all():
            return replace(column, n_indicators=None)
        values = column.cells.categories
        known = values[np.argsort(~indicated, kind="stable")].tolist()
        cells = column.cells.reorder_categories(
            pd.Index([*known, *values[len(known) :]], dtype=object)
        )
        return replace(column, cells=cells, known=known, n_indicators=int(indicated.sum()))

    @property
    def categorical(self) -> pd.Categorical:
        return self.cells

    def holding(self, other: Column) -> Self:
        if self.known and getattr(other, "known", None) is self.known:
            return replace(self, cells=other.cells)
        return self._recoded(other.cells)

    def without_rows(self) -> Self:
        """A rare value's indicator keeps its place, under a name that no cell has."""
        if not len(self):
            return self
        holders = np.bincount(self.cells.codes.astype(int) + 1, minlength=len(self.known) + 1)[1:]
        n_indicators = len(self._indicated)
        known = [
            value if holders[code] >= FEWEST_HOLDERS else f"(rare value {code})"
            for code, value in enumerate(self.known)
            if holders[code] >= FEWEST_HOLDERS or code < n_indicators
        ]
        return replace(self, known=known, cells=_categorical(np.empty(0, int), known))

    def _recoded(self, cells: pd.Categorical) -> Self:
        """A known category may come in another case, or have lost its zeros or gained a ".0"."""
        exact = {category: code for code, category in enumerate(self.known)}
        folded = {fold(category): code for category, code in exact.items()} | exact
        by_number: dict[str, int] = {}
        for category, code in exact.items():
            number = _bare_number(category)
            by_number[number] = -1 if number in by_number else code

        places, values = pd.factorize(cells)
        categories, codes = list(self.known), []
        for value in values.tolist():
            code = folded.get(value, folded.get(fold(value), -1))
            if code < 0 and (code := by_number.get(_bare_number(value), -1)) < 0:
                code = folded[fold(value)] = len(categories)
                categories.append(value)
            codes.append(code)
        return replace(self, cells=_categorical(np.array([*codes, -1])[places], categories))

    def remarks(self) -> list[str]:
        if not len(new := self.cells.categories[len(self.known) :]):
            return []
        return [
            f"Column {self.names[0]!r} has {len(new):,} new {_noun(len(new))}, such as {new[0]!r}."
        ]

    def joined(self, other: Self) -> Self:
        return self._recoded(union_categoricals([self.cells, other.cells]))

    @property
    def _indicated(self) -> list[str]:
        return self.known[: self.n_indicators]

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]}={category}" for category in self._indicated]

    def encode(self) -> Array:
        codes, count = self.cells.codes, len(self._indicated)
        indicators = (codes[:, None] == np.arange(count)).astype(float)
        indicators[(codes < 0) | (codes >= count)] = np.nan
        return indicators

    def describe(self, rows: Array, name: str) -> Array:
        return np.append(self.cells.categories, "")[self.cells.codes[rows]]

    def to_tree(self) -> dict[str, Any]:
        cells = self._recoded(self.cells).cells  # so that no value of a dropped row is written
        others = cells.categories[len(self.known) :].tolist()
        return super().to_tree() | {"cells": cells.codes, "others": others}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        column = super().from_tree(tree)
        return replace(column, cells=_categorical(column.cells, column.known + tree["others"]))


def _categorical(codes: Array, categories: Any) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(categories, dtype=object))


def _worth_an_indicator(holders: Array) -> Array:
    """All values; or, if they are too many or hardly repeat, the commonest of those that do."""
    n_rows = int(holders.sum())
    most = max(20, min(_MOST_INDICATORS, _MOST_INDICATOR_CELLS // n_rows))
    if len(holders) <= max(20, min(most, 0.9 * n_rows)):
        return np.ones(len(holders), bool)
    ranks = np.argsort(np.argsort(-holders, kind="stable"))
    return (ranks < most) & (holders >= FEWEST_HOLDERS)


def _bare_number(value: str) -> str:
    return re.sub(r"^0*([0-9]+)(\.0+)?$", r"\1", value)


def _noun(count: int) -> str:
    return "category" if count == 1 else "categories"
