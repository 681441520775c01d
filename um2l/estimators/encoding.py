"""Mixed tables as numbers: learned from the training rows, and applied alike to later ones."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from um2l.checks import check_memory
from um2l.files.cells import (
    Notation,
    as_text,
    fold,
    is_named_like_ids,
    name_cell,
    usual_spellings,
)
from um2l.files.columns import Kind, kind_of, type_columns

MAX_CATEGORIES = 1_000
_BYTES_A_CELL = 16  # the encoded table, and the estimator's copy of it
LEFT_OUT = "so it is left out."
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class _Column:
    name: str
    kind: Kind | None  # None: left out
    categories: list[str] = field(default_factory=list)
    decimal: str | None = None
    unit: str = ""

    def positions_of(self, values: Iterable[str]) -> list[int]:
        """Among the categories, or -1. A code may have lost its zeros, or gained a ".0"."""
        exact = {category: at for at, category in enumerate(self.categories)}
        folded = {fold(category): at for category, at in exact.items()} | exact
        by_code: dict[str, int] = {}
        for category, at in exact.items():
            code = _bare_code(category)
            by_code[code] = -1 if code in by_code else at

        def position_of(value: str) -> int:
            by_case = folded.get(fold(value), by_code.get(_bare_code(value), -1))
            return folded.get(value, by_case)

        return list(map(position_of, values))

    @property
    def encoded_names(self) -> list[str]:
        if self.kind == "category":
            return [f"{self.name}={category}" for category in self.categories]
        return [self.name] if self.kind else []


class TableEncoder:
    """Numbers stay, dates become days since 1970, and each category gets an indicator.

    A blank is NaN. So are all of a column's indicators, for a blank or an unseen category.

    Attributes
    ----------
    column_names, encoded_names : list of str
        The user's columns, and the d columns that they become.
    kinds : list
        "number", "date" or "category" for each of the user's columns; None if it is left out.
    source : ndarray of shape (d,)
        The position of the user's column behind each encoded column.
    notes : list of str
        What was encoded, left out or blank, in plain sentences.
    """

    def __init__(self, columns: list[_Column], notes: list[str]) -> None:
        self._columns = columns
        self.notes = notes
        self.column_names = [column.name for column in columns]
        self.kinds = [column.kind for column in columns]
        names = [column.encoded_names for column in columns]
        self.encoded_names = [name for group in names for name in group]
        self.source = np.repeat(np.arange(len(columns)), [len(group) for group in names])

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Self:
        """Learn each column's kind and categories."""
        typed, notations = type_columns(frame)
        notes: list[str] = []
        columns = [
            _Column(str(name), "number")
            if dtype.kind in "biuf" and not is_named_like_ids(name)
            else _plan(typed.iloc[:, position], notes)
            for position, (name, dtype) in enumerate(typed.dtypes.items())
        ]
        kept = [column.kind is not None for column in columns]
        if not any(kept):
            raise ValueError(f"No column can serve as a feature. {' '.join(notes)}")
        return cls(columns, notes + _blank_notes(typed.loc[:, kept])).remember(notations)

    def remember(self, notations: Mapping[str, Notation]) -> Self:
        """Keep the decimal marks and units of columns that were read from text."""
        self._columns = [
            replace(column, decimal=found.decimal, unit=found.unit)
            if (found := notations.get(column.name))
            else column
            for column in self._columns
        ]
        return self

    @property
    def notations(self) -> dict[str, Notation]:
        """How the training rows wrote each column."""
        return {c.name: Notation(c.decimal, c.unit, c.categories) for c in self._columns}

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """Encode rows whose columns are in training order, as float64 of shape (n, d)."""
        if frame.shape[1] != len(self._columns):
            raise ValueError(f"Expected {len(self._columns)} columns, but got {frame.shape[1]}.")
        if all(kind == "number" for kind in self.kinds) and _is_numeric(frame):
            encoded = frame.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            encoded = self._encode_mixed(frame)
        infinite = np.isinf(encoded)
        if infinite.any():
            first = int(infinite.any(axis=0).argmax())
            cell = name_cell(frame.iloc[:, self.source[first]], infinite[:, first])
            raise ValueError(f"{cell}: infinity cannot be used, so correct or empty the cell.")
        return encoded

    def _encode_mixed(self, frame: pd.DataFrame) -> np.ndarray:
        shape = (len(frame), len(self.source))
        check_memory(
            _BYTES_A_CELL * shape[0] * shape[1],
            f"Encoding {shape[0]:,} rows as {shape[1]:,} columns",
            "Use fewer rows, or leave out the columns with the most categories.",
        )
        kept = np.unique(self.source)
        kinds = {name: kind for name, kind in zip(frame.columns, self.kinds, strict=True) if kind}
        typed = type_columns(frame.iloc[:, kept], kinds, earlier=self.notations).frame
        encoded = np.empty(shape)
        is_number = np.array([self.kinds[original] == "number" for original in kept])
        numbers = typed.loc[:, is_number].to_numpy(dtype=np.float64, na_value=np.nan)
        encoded[:, np.isin(self.source, kept[is_number])] = numbers
        for position in np.flatnonzero(~is_number):
            values = _encode(typed.iloc[:, position], self._columns[kept[position]])
            encoded[:, self._span(kept[position])] = values
        return encoded

    def unseen(self, frame: pd.DataFrame) -> list[str]:
        """A sentence for each column of `frame` with categories that training did not have."""
        notes = []
        for position, plan in enumerate(self._columns):
            if plan.kind != "category":
                continue
            values = as_text(frame.iloc[:, position].dropna()).unique()
            if len(new := values[np.array(plan.positions_of(values)) < 0]):
                notes.append(
                    f"Column {plan.name!r} has {_count(len(new), 'new category')}, such as "
                    f"{new[0]!r}. A new category counts as a blank."
                )
        return notes

    def describe(self, encoded_rows: np.ndarray, column: int) -> np.ndarray:
        """The values of one of the user's columns, as text; "" for a blank."""
        plan, block = self._columns[column], encoded_rows[:, self._span(column)]
        if plan.kind is None:
            return np.full(len(block), "")
        blank = np.isnan(block[:, 0])
        values = np.where(blank, 0.0, block[:, 0])
        if plan.kind == "category":
            text = np.array(plan.categories)[block.argmax(axis=1)]
        elif plan.kind == "date":
            seconds = np.round(values * _SECONDS_A_DAY).astype("datetime64[s]")
            text = np.datetime_as_string(seconds, unit="auto")
        else:
            text = np.char.mod(np.where(np.abs(values) < 1e4, "%.6g", "%.12g"), values)
        return np.where(blank, "", text)

    def decode(self, encoded_rows: np.ndarray) -> pd.DataFrame:
        """A table that encodes to these rows. Columns that are left out come back blank."""
        columns = [
            _decode(encoded_rows[:, self._span(position)], plan)
            for position, plan in enumerate(self._columns)
        ]
        return pd.DataFrame(dict(enumerate(columns))).set_axis(self.column_names, axis=1)

    def _span(self, column: int) -> slice:
        start, stop = np.searchsorted(self.source, [column, column + 1])
        return slice(start, stop)

    def to_state(self) -> dict[str, Any]:
        """Everything that was learned, as JSON-able values."""
        return {"columns": [asdict(column) for column in self._columns], "notes": self.notes}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The encoder that gave `state`."""
        return cls([_Column(**column) for column in state["columns"]], list(state["notes"]))


def _bare_code(value: str) -> str:
    return re.sub(r"^0*([0-9]+)(\.0+)?$", r"\1", value)


def _is_numeric(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


def _plan(cells: pd.Series, notes: list[str]) -> _Column:
    name, kind = str(cells.name), kind_of(cells.dtype)
    if cells.isna().all():
        notes.append(f"Column {name!r} is empty, {LEFT_OUT}")
        return _Column(name, None)
    if kind == "date":
        notes.append(f"Column {name!r} holds dates, which are compared by the days between them.")
    if kind != "date" and _holds_ids(cells.dropna()):
        notes.append(
            f"Column {name!r} looks like names or ids ({cells.nunique():,} different values in "
            f"{cells.count():,} rows), {LEFT_OUT}"
        )
        return _Column(name, None)
    if kind != "category":
        return _Column(name, kind)

    categories = usual_spellings(as_text(cells.dropna()))
    if len(categories) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name!r} has {len(categories):,} categories, and the limit is "
            f"{MAX_CATEGORIES:,}: group them, or leave the column out."
        )
    merged = ", however they are capitalised or spaced" if len(categories) < cells.nunique() else ""
    notes.append(f"Column {name!r} holds {_count(len(categories), 'category')}{merged}.")
    return _Column(name, "category", sorted(categories, key=str.casefold))


def _holds_ids(filled: pd.Series) -> bool:
    if kind_of(filled.dtype) == "number":
        return is_named_like_ids(filled.name) and filled.is_unique and (filled % 1 == 0).all()
    n_distinct = filled.nunique()
    # Values that repeat at all may be what links the items, if there is room to encode them.
    share = 0.9 if n_distinct <= MAX_CATEGORIES else 0.7
    return n_distinct == len(filled) > 3 or n_distinct > max(20, share * len(filled))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun.replace('y', 'ie') + 's'}"


def _blank_notes(frame: pd.DataFrame) -> list[str]:
    blanks = frame.isna().sum()
    blanks = blanks[blanks > 0]
    if blanks.empty:
        return []
    listed = ", ".join(f"{count:,} in {str(name)!r}" for name, count in blanks.head(8).items())
    more = f", and more in {_count(len(blanks) - 8, 'column')}" if len(blanks) > 8 else ""
    return [f"Blank cells ({listed}{more}) never make two items alike."]


def _encode(cells: pd.Series, plan: _Column) -> np.ndarray:
    if plan.kind == "date":
        since_1970 = pd.to_datetime(cells, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
        days = since_1970 / pd.Timedelta(days=1)
        return days.to_numpy(dtype=np.float64, na_value=np.nan)[:, None]
    known = plan.positions_of(as_text(cells.cat.categories.to_series()))
    codes = np.array([*known, -1])[cells.cat.codes.to_numpy()]
    width = len(plan.categories)
    return np.vstack([np.eye(width), np.full(width, np.nan)])[codes]


def _decode(block: np.ndarray, plan: _Column) -> Any:
    if plan.kind is None:
        return np.full(len(block), np.nan)
    if plan.kind == "category":
        codes = np.where(np.isnan(block[:, 0]), -1, block.argmax(axis=1))
        return pd.Categorical.from_codes(codes, plan.categories)
    if plan.kind == "date":
        return np.round(block[:, 0] * _SECONDS_A_DAY * 1e6).astype("datetime64[us]")
    return block[:, 0]
