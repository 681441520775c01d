"""Columns that cannot make two items alike: empty ones, and those of ids."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from um2l.columns.base import Column, Untyped
from um2l.kernels.arrays import Array

LEFT_OUT = "so it is left out."


@dataclass(frozen=True, eq=False)
class LeftOutColumn(Column):
    """It keeps its name and its length, and no cell."""

    kind = "left out"

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        nothing = np.empty((len(source.frame), 0))
        return [cls([name], nothing) for name in names if name in source.declared]

    @classmethod
    def instead_of(cls, column: Column, filled: pd.Series, notes: list[str]) -> Self:
        """For a column whose `filled` training cells are none, or are ids."""
        counts = f"{filled.nunique():,} different values in {len(filled):,} rows"
        why = "is empty" if filled.empty else f"looks like ids ({counts})"
        notes.append(f"Column {column.names[0]!r} {why}, {LEFT_OUT}")
        return cls(column.names, None).holding(column)

    def holding(self, other: Column) -> Self:
        return replace(self, cells=np.empty((len(other), 0)))

    def blanks(self) -> Array:
        return np.zeros((len(self), 1), bool)

    def describe(self, rows: Array, name: str) -> Array:
        return np.full(len(rows), "")
