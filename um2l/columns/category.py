"""Categories, which are the same or different. They are stored as codes."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from um2l.columns.base import Column, Rows, Untyped
from um2l.columns.left_out import LeftOutColumn
from um2l.files.cells import as_text, fold, is_blank, usual_spellings
from um2l.kernels.arrays import Array

MAX_CATEGORIES = 1_000


@dataclass(frozen=True, eq=False)
class CategoryColumn(Column):
    """`cells` is a Categorical. Until the column has learned, each spelling has its own code.

    After that the `known` categories, those of the training rows, have the first codes and an
    indicator each. Other values follow them: they equal each other, but encode as blanks.
    """

    kind = "category"

    known: list[str] = field(default_factory=list)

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
        if filled.empty or _are_ids(n_spellings, len(filled)):
            return LeftOutColumn.instead_of(self, filled, notes)
        known = usual_spellings(as_text(filled))
        if len(known) > MAX_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {len(known):,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}: group them, or leave the column out."
            )
        merged = ", however they are capitalised or spaced" if len(known) < n_spellings else ""
        notes.append(f"Column {name!r} holds {len(known):,} {_noun(len(known))}{merged}.")
        return replace(self, known=sorted(known, key=str.casefold)).holding(self)

    def holding(self, other: Column) -> Self:
        """A known category may come in another case, or have lost its zeros or gained a ".0"."""
        exact = {category: code for code, category in enumerate(self.known)}
        folded = {fold(category): code for category, code in exact.items()} | exact
        by_number: dict[str, int] = {}
        for category, code in exact.items():
            number = _bare_number(category)
            by_number[number] = -1 if number in by_number else code

        places, values = pd.factorize(other.cells)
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
            f"Column {self.names[0]!r} has {len(new):,} new {_noun(len(new))}, such as "
            f"{new[0]!r}. A new category counts as a blank."
        ]

    def joined(self, other: Self) -> Self:
        return self.holding(replace(self, cells=union_categoricals([self.cells, other.cells])))

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]}={category}" for category in self.known]

    def encode(self) -> Array:
        codes = self.cells.codes
        indicators = (codes[:, None] == np.arange(len(self.known))).astype(float)
        indicators[(codes < 0) | (codes >= len(self.known))] = np.nan
        return indicators

    def describe(self, rows: Array, name: str) -> Array:
        return np.append(self.cells.categories, "")[self.cells.codes[rows]]

    def to_tree(self) -> dict[str, Any]:
        cells = self.holding(self).cells  # so that no value of a dropped row is written
        others = cells.categories[len(self.known) :].tolist()
        return super().to_tree() | {"cells": cells.codes, "others": others}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        column = super().from_tree(tree)
        return replace(column, cells=_categorical(column.cells, column.known + tree["others"]))


def _categorical(codes: Array, categories: Any) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(categories, dtype=object))


def _are_ids(n_distinct: int, n_filled: int) -> bool:
    # Values that repeat at all may be what links the items, if there is room to encode them.
    share = 0.9 if n_distinct <= MAX_CATEGORIES else 0.7
    return n_distinct == n_filled > 3 or n_distinct > max(20, share * n_filled)


def _bare_number(value: str) -> str:
    return re.sub(r"^0*([0-9]+)(\.0+)?$", r"\1", value)


def _noun(count: int) -> str:
    return "category" if count == 1 else "categories"
