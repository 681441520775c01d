"""Times of day, which are compared around the clock: 23:50 is near 00:10."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from um2l.columns.base import Column, Rows, Untyped
from um2l.columns.left_out import LeftOutColumn
from um2l.files.cells import is_mostly, name_cell, without_blanks
from um2l.kernels.arrays import Array

_SECONDS_A_DAY = 86_400
_TIME = r"(?i)^([0-9]{1,2})(?::([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?)?\s?(?:([ap])\.?m\.?)?$"


@dataclass(frozen=True, eq=False)
class ClockColumn(Column):
    """`cells` are the seconds since midnight."""

    kind = "time"
    has_one_unit = True

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        columns = []
        for name in names:
            text = without_blanks(source.text(name))
            is_declared = name in source.declared
            if not is_declared and not is_mostly(text.str.match("[0-9]{1,2}:[0-9]{2}"), text):
                continue
            seconds = _seconds(text)
            stray = np.isnan(seconds) & (text != "").to_numpy(bool)
            if not is_declared and text[stray].str.contains("[0-9]:[0-9]").any():
                continue  # durations, ranges or scores, such as 45:10 and 9:00-17:00
            if stray.any():
                raise ValueError(
                    f"{name_cell(text, stray)}, where a time of day such as 14:30 belongs: correct "
                    "or empty the cell, or declare the column a category."
                )
            columns.append(cls([name], seconds))
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        if (filled := pd.Series(self.cells[rows]).dropna()).empty:
            return LeftOutColumn.instead_of(self, filled, notes)
        notes.append(
            f"Column {self.names[0]!r} holds times of day, which are compared around the clock."
        )
        return self

    @property
    def points(self) -> Array:
        """Unit vectors, (n, 2), with a row of NaN for a blank."""
        angles = self.cells * (2 * np.pi / _SECONDS_A_DAY)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]} (cosine)", f"{self.names[0]} (sine)"]

    def encode(self) -> Array:
        return self.points

    def describe(self, rows: Array, name: str) -> Array:
        times = pd.Series(pd.to_datetime(self.cells[rows], unit="s")).dt.strftime("%H:%M:%S")
        return times.fillna("").str.removesuffix(":00").to_numpy(object)


def _seconds(text: pd.Series) -> Array:
    """NaN for a cell that is no time of day."""
    codes, distinct = pd.factorize(text)
    parts = pd.Series(distinct).str.extract(_TIME)
    hours, minutes, seconds = parts[[0, 1, 2]].astype("float64").to_numpy().T
    half = parts[3].fillna("").str.lower().to_numpy(object)
    by_halves = np.where(hours <= 12, hours % 12 + 12 * (half == "p"), np.nan)
    total = 3600 * np.where(half == "", hours, by_halves)
    total += 60 * np.nan_to_num(minutes) + np.nan_to_num(seconds)
    return np.where(total <= _SECONDS_A_DAY, total % _SECONDS_A_DAY, np.nan)[codes]
