"""Dates, which are compared by the days between them."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from um2l.columns.base import Column, Rows, Untyped, agreed
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.wild import Bounds, clipped, learn_bounds
from um2l.files.cells import is_mostly, some_filled, without_blanks
from um2l.files.dates import day_comes_first, looks_like_date, parse_dates
from um2l.kernels.arrays import Array

_SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class DateColumn(Column):
    """`cells` are the days since 1970, in UTC. Features are clipped to `bounds`, if it has any."""

    kind = "date"

    bounds: Bounds = field(default_factory=dict)

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        return dtype.kind == "M"

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        dates = {name: source.frame[name] for name in names if cls.holds(source.dtypes[name])}
        texts = {name: without_blanks(source.text(name)) for name in names if name not in dates}
        texts = {
            name: text
            for name, text in texts.items()
            if name in source.declared
            or (looks_like_date(some_filled(text)).any() and is_mostly(looks_like_date(text), text))
        }
        distinct = {name: text.drop_duplicates() for name, text in texts.items()}
        table_order = agreed([day_comes_first(text) for text in distinct.values()])
        for name, text in distinct.items():
            parsed = parse_dates(text, source.spelling.day_first, table_order)
            dates[name] = parsed.iloc[pd.factorize(texts[name])[0]]
        return [cls([name], _days(column)) for name, column in dates.items()]

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        if (filled := pd.Series(self.cells[rows]).dropna()).empty:
            return LeftOutColumn.instead_of(self, filled, notes)
        notes.append(
            f"Column {self.names[0]!r} holds dates, which are compared by the days between them."
        )
        return replace(self, bounds=learn_bounds(self.cells[rows, None], self.names, notes))

    @property
    def feature_names(self) -> list[str]:
        return self.names

    def encode(self) -> Array:
        return clipped(self.cells[:, None], self.names, self.bounds)

    def describe(self, rows: Array, name: str) -> Array:
        days = self.cells[rows]
        seconds = np.round(np.nan_to_num(days) * _SECONDS_A_DAY).astype("datetime64[s]")
        return np.where(np.isnan(days), "", np.datetime_as_string(seconds, unit="auto"))


def _days(dates: pd.Series) -> Array:
    since_1970 = pd.to_datetime(dates, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
    return (since_1970 / pd.Timedelta(days=1)).to_numpy(dtype=np.float64, na_value=np.nan)
