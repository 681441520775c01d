"""A category that came as 0/1 columns, as `pandas.get_dummies` writes it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.columns.base import Column, Rows, Untyped
from um2l.columns.number import NumberColumn, read_numbers
from um2l.files.cells import spell
from um2l.kernels.arrays import Array

_PREFIX_PART = re.compile(".+?[_=:. ]")
_BITS = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "false": 0, "true": 1}
_ROWS_AT_A_GLANCE = 32
_COLUMNS_A_BATCH = 64


@dataclass(frozen=True, eq=False)
class DummiesColumn(Column):
    """`cells` is the sparse (n, len(names)) block itself, since new rows may hold anything."""

    kind = "dummies"
    notations: ClassVar[dict[str, Any]] = {}  # 0 and 1 have no decimal mark and no unit

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        return NumberColumn.holds(dtype)

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        if source.earlier:
            return [cls(group, _block(source, group)) for group in source.earlier_groups(names)]
        prefixed = list(filter(_PREFIX_PART.match, names))
        if len(prefixed) < 2:
            return []
        # The first rows rule out most tables, however wide, without reading them.
        top = _as_bits(source.frame.head(_ROWS_AT_A_GLANCE)[prefixed])
        top = top.loc[:, top.notna().all()]
        return [cls(*found) for found in _exclusive_groups(source, top, 0)]

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        notes.append(
            f"The {len(self.names):,} columns from {self.names[0]!r} to {self.names[-1]!r} exclude "
            "each other, so they count as one category."
        )
        return self

    @property
    def label(self) -> str:
        """What the names have in common: the clean column's name."""
        parts = zip(*map(_PREFIX_PART.findall, self.names), strict=False)
        return "".join(same[0] for same in takewhile(lambda p: len(set(p)) == 1, parts))[:-1]

    @property
    def categorical(self) -> pd.Categorical:
        """The clean column. A row of zeros has the value that `drop_first` left out."""
        sums, counts = self.cells.sum(axis=1), np.diff(self.cells.indptr)
        ones = np.append(self.cells.indices, 0)[self.cells.indptr[:-1]]
        codes = np.select([counts == 0, (counts == 1) & (sums == 1)], [len(self.names), ones], -1)
        values = [name[len(self.label) + 1 :] for name in self.names]
        other = "(other)" + "'" * any(value == "(other)" for value in values)
        return pd.Categorical.from_codes(codes, pd.Index([*values, other], dtype=object))

    def joined(self, other: Self) -> Self:
        return replace(self, cells=sparse.vstack([self.cells, other.cells], "csr"))

    def blanks(self) -> Array:
        blank = self.cells.copy()
        blank.data = np.isnan(blank.data)
        return blank.toarray()

    @property
    def feature_names(self) -> list[str]:
        return self.names

    @property
    def feature_sources(self) -> list[str]:
        return self.names

    def encode(self) -> Array:
        return self.cells.toarray()

    def describe(self, rows: Array, name: str) -> Array:
        return NumberColumn(self.names, self.cells).describe(rows, name)


def _as_bits(frame: pd.DataFrame) -> pd.DataFrame:
    """0 and 1 however they are written, and NaN for anything else."""
    cells = frame.to_numpy().ravel()
    # Any object can be spelled, and no bit takes six letters.
    codes, values = pd.factorize(cells.astype("U6") if cells.dtype == object else cells)
    bits = np.array([*(_BITS.get(spell(value).lower(), np.nan) for value in values), np.nan])
    return pd.DataFrame(bits[codes].reshape(frame.shape), columns=frame.columns)


def _exclusive_groups(
    source: Untyped, top: pd.DataFrame, start: int
) -> Iterator[tuple[list[str], sparse.csr_array]]:
    """By the shortest prefix that serves: `home_city_` where `home_` has `home_type_` too."""
    groups = defaultdict(list)
    for name in top.columns.tolist():
        if part := _PREFIX_PART.match(name, start):
            groups[part[0]].append(name)
    for prefix, names in groups.items():
        if len(names) < 2:
            continue
        if top[names].to_numpy().sum(axis=1).max() <= 1 and (found := _exclusive(source, names)):
            yield found
        else:
            yield from _exclusive_groups(source, top[names], start + len(prefix))


def _exclusive(source: Untyped, names: list[str]) -> tuple[list[str], sparse.csr_array] | None:
    try:
        block = _block(source, names)
    except ValueError:  # not all numbers, after all
        return None
    is_exclusive = (block.data == 1).all() and np.diff(block.indptr).max() == 1
    return (names, block) if is_exclusive else None


def _block(source: Untyped, names: list[str]) -> sparse.csr_array:
    batches = (names[at : at + _COLUMNS_A_BATCH] for at in range(0, len(names), _COLUMNS_A_BATCH))
    return sparse.hstack([sparse.csr_array(read_numbers(source, b)[0]) for b in batches], "csr")
