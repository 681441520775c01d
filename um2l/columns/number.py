"""Numbers. Those of a table are one block, so that a wide table costs no more than an array."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.columns.base import Column, Rows, Untyped, agreed
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.wild import Bounds, clipped, learn_bounds
from um2l.files.cells import Notation, is_named_like_ids, name_cell, without_blanks
from um2l.files.numbers import Numbers, may_hold_numbers, stack_numbers
from um2l.kernels.arrays import Array, Features, dense


@dataclass(frozen=True, eq=False)
class NumberColumn(Column):
    """`cells` is (n, len(names)), dense or sparse. `notations` has the decimal mark and the unit
    of each column that was read from text. `digits` are shown of a large number. Features are
    clipped to `bounds`, which only columns with wild cells have.
    """

    kind = "number"

    notations: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    digits: int = 12
    bounds: Bounds = field(default_factory=dict)

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        return dtype.kind in "biuf"

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        texts = [name for name in names if not cls.holds(source.dtypes[name])]
        parsed, notations = _parse(source, texts)
        declined = set(texts) - set(parsed)
        return [
            cls(
                block,
                _block(source, block, parsed),
                {n: notations[n] for n in block if n in parsed},
            )
            for block in blocks_of([name for name in names if name not in declined])
        ]

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        if is_named_like_ids(self.names[0]):
            filled = pd.Series(self.cells[rows, 0]).dropna()
            if filled.is_unique and (filled % 1 == 0).all():
                return LeftOutColumn.instead_of(self, filled, notes)
        is_dense = isinstance(self.cells, np.ndarray)
        bounds = learn_bounds(self.cells[rows], self.names, notes) if is_dense else {}
        # A copy, since the user may go on to change theirs.
        return replace(self, cells=self.cells.copy(), bounds=bounds)

    def joined(self, other: Self) -> Self:
        if sparse.issparse(self.cells) or sparse.issparse(other.cells):
            return replace(self, cells=sparse.vstack([self.cells, other.cells], "csr"))
        return super().joined(other)

    def shuffled(self, name: str, order: Array) -> Self:
        is_own = np.array(self.names) == name
        if sparse.issparse(self.cells):
            return replace(
                self, cells=sparse.csr_array(self.cells * ~is_own + self.cells[order] * is_own)
            )
        cells = self.cells.copy()
        cells[:, is_own] = cells[:, is_own][order]
        return replace(self, cells=cells)

    @property
    def feature_names(self) -> list[str]:
        return self.names

    @property
    def feature_sources(self) -> list[str]:
        return self.names

    def encode(self) -> Features:
        return clipped(dense(self.cells), self.names, self.bounds) if self.bounds else self.cells

    def describe(self, rows: Array, name: str) -> Array:
        values = dense(self.cells[:, [self.names.index(name)]])[rows, 0]
        text = np.char.mod(np.where(np.abs(values) < 1e4, "%.6g", f"%.{self.digits}g"), values)
        return np.where(np.isnan(values), "", text)


def read_numbers(source: Untyped, names: list[str]) -> tuple[Array, dict[str, Any]]:
    """The cells and the notations of columns that must be numbers."""
    texts = [name for name in names if not NumberColumn.holds(source.dtypes[name])]
    parsed, notations = _parse(replace(source, declared=dict.fromkeys(texts, "number")), texts)
    return _block(source, names, parsed), notations


def finite(frame: pd.DataFrame, values: Array | None = None) -> Array:
    """The frame's numbers, or the `values` that were read from its text."""
    values = frame.to_numpy(dtype=np.float64, na_value=np.nan) if values is None else values
    if (infinite := np.isinf(values)).any():
        first = infinite.any(axis=0).argmax()
        cell = name_cell(frame.iloc[:, first], infinite[:, first])
        raise ValueError(f"{cell}: infinity cannot be used, so correct or empty the cell.")
    return values


def blocks_of(names: list[str]) -> list[list[str]]:
    """All in one, but for those that may turn out to be ids, and be left out."""
    apart = dict.fromkeys(filter(is_named_like_ids, names))
    together = [name for name in names if name not in apart]
    return [[name] for name in apart] + ([together] if together else [])


def _block(source: Untyped, names: list[str], parsed: dict[str, Array]) -> Array:
    plain = [name for name in names if name not in parsed]
    cells = finite(source.frame[plain])
    if len(plain) == len(names):
        return cells
    by_name = dict(zip(plain, cells.T, strict=True)) | parsed
    return finite(source.frame[names], np.array([by_name[name] for name in names]).T)


def _parse(source: Untyped, names: list[str]) -> tuple[dict[str, Array], dict[str, Any]]:
    """The values and the notations of those columns of text that hold numbers."""
    before = [
        Notation(*source.earlier[name].notations.get(name, ())) if source.earlier else Notation()
        for name in names
    ]
    found: dict[tuple[int, ...], Numbers] = {}
    for bare in {notation for notation in before if not notation.unit}:
        alike = {at: source.frame[name] for at, name in enumerate(names) if before[at] == bare}
        found |= stack_numbers(alike, bare)
    for at in sorted(set(range(len(names))).difference(*found)):
        is_declared = names[at] in source.declared
        cells = without_blanks(source.text(names[at]), is_declared)
        if not (is_declared or may_hold_numbers(cells, before[at])):
            continue
        numbers = Numbers(cells, before[at])
        if is_declared or numbers.is_number_column():
            found[at,] = numbers

    table_mark = agreed([numbers.mark for numbers in found.values()])
    values, notations = {}, {}
    for group, numbers in found.items():
        parsed = numbers.parse(source.spelling, table_mark).to_numpy()
        notation = numbers.notation(source.spelling, table_mark)
        for at, cells in zip(group, parsed.reshape(len(group), len(source.frame)), strict=True):
            values[names[at]], notations[names[at]] = cells, (notation.decimal, notation.unit)
    return values, notations
