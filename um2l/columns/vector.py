"""A vector in each cell, such as the embedding of a picture or a sentence."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from um2l.columns.base import Column, Rows, Untyped, is_list
from um2l.columns.left_out import LeftOutColumn
from um2l.files.cells import is_mostly, name_cell, without_blanks
from um2l.kernels.arrays import Array

MAX_WIDTH = 65_536

_WRITTEN_VECTOR = r"\[\s*(?:[-+.0-9]|nan)(?:[-+.,0-9eE\s]|nan)*\]"
_SAMPLE = 1_000
_MOST_SHOWN = 3


@dataclass(frozen=True, eq=False)
class VectorColumn(Column):
    """`cells` is (n, width) float32, with a row of NaN for a blank."""

    kind = "vector"
    reads_lists = True
    has_one_unit = True

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        columns = []
        for name in names:
            is_nested = name in source.nested
            cells = source.frame[name] if is_nested else without_blanks(source.text(name))
            if name in source.declared or _are_vectors(cells, is_nested):
                width = source.earlier[name].cells.shape[1] if source.earlier else 0
                columns.append(cls([name], _stacked(cells, width)))
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        if self.blanks()[rows].all():
            return LeftOutColumn.instead_of(self, pd.Series(), notes)
        notes.append(f"Column {self.names[0]!r} holds vectors of {self.cells.shape[1]:,} numbers.")
        return self

    def blanks(self) -> Array:
        return np.isnan(self.cells[:, :1])

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]}[{at}]" for at in range(self.cells.shape[1])]

    def encode(self) -> Array:
        return self.cells

    def describe(self, rows: Array, name: str) -> Array:
        end = ", ...]" if self.cells.shape[1] > _MOST_SHOWN else "]"
        starts = np.char.mod("%.3g", self.cells[rows, :_MOST_SHOWN])
        return np.where(self.blanks()[rows, 0], "", [f"[{', '.join(row)}{end}" for row in starts])


def _entries(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip("[]").replace(",", " ").split()
    return cell if is_list(cell) else [] if pd.isna(cell) else [cell]


def _are_vectors(cells: pd.Series, is_nested: bool) -> bool:
    """Lists of numbers are vectors, but whole numbers in lists of different lengths are tags."""
    sample = cells[cells.notna() if is_nested else cells != ""].head(_SAMPLE)
    if is_nested:
        arrays = [np.asarray(cell) for cell in sample if is_list(cell) and len(cell)]
        if not arrays or any(array.dtype.kind not in "biuf" for array in arrays):
            return False
        has_fractions = any(array.dtype.kind == "f" for array in arrays)
    else:
        written = sample.str.fullmatch(_WRITTEN_VECTOR)
        if not is_mostly(written, sample):
            return False
        has_fractions = sample.str.contains(".", regex=False).any()
    return has_fractions or len({len(_entries(cell)) for cell in sample} - {0}) == 1


def _stacked(cells: pd.Series, width: int) -> Array:
    """`width` is that of training, or 0 for that of the first vector."""

    def refuse(row: int, why: str) -> ValueError:
        return ValueError(f"{name_cell(cells, np.arange(len(cells)) == row)}, {why}.")

    width = width or next(filter(None, (len(_entries(cell)) for cell in cells)), 1)
    if width > MAX_WIDTH:
        raise ValueError(
            f"Column {cells.name!r} holds vectors of {width:,} numbers, and the limit is "
            f"{MAX_WIDTH:,}: reduce them first."
        )
    vectors = np.full((len(cells), width), np.nan, np.float32)
    with np.errstate(over="ignore"):
        for row, entries in enumerate(map(_entries, cells)):
            if not len(entries):
                continue
            try:
                vectors[row] = np.asarray(entries, np.float32).reshape(width)
            except TypeError, ValueError:
                raise refuse(row, f"where a vector of {width:,} numbers belongs") from None
    if (infinite := np.isinf(vectors).any(axis=1)).any():
        raise refuse(int(infinite.argmax()), "and infinity cannot be used")
    vectors[np.isnan(vectors).any(axis=1)] = np.nan
    return vectors
