"""What a column's cells mean: numbers, dates or categories, however people spell them."""

import re
import unicodedata
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import Literal, Self

import numpy as np
import pandas as pd
from pandas.api import types

Kind = Literal["number", "date", "category"]

_TEXT = "string[pyarrow]"
_BLANKS = ["", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "nan", "nat", "<na>", "null"]
_BLANKS_AMONG_VALUES = [*_BLANKS, "na", "n.a.", "none", "."]

_EXPONENT = r"([eE][+-]?[0-9]+)?"
_GROUPED = r"[1-9][0-9]{{0,2}}(({0}[0-9]{{2}})*|({0}[0-9]{{3}})*){0}[0-9]{{3}}"
_THOUSANDS = {".": "[, '\u2019]", ",": "[. '\u2019]"}  # for each decimal mark
PLAIN_NUMBER = rf"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}"
_NUMBER = {
    mark: rf"[+-]?(([0-9]+|{_GROUPED.format(group)})([{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"
    r"|[+-]?(?i:inf|infinity)"
    for mark, group in _THOUSANDS.items()
}
_CURRENCY = "[$€£¥₹]"
_CLOCK = r"([T, ]+[0-9]{1,2}:[0-9]{2}.*)?"
_YEAR_FIRST = rf"[0-9]{{4}}([-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_CLOCK}|-(0[1-9]|1[0-2]))"
_YEAR_LAST = r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})" + _CLOCK
_MONTH = "(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_DAY = "[0-9]{1,2}(st|nd|rd|th)?"
_MONTH_NAMED = (
    rf"([A-Za-z]+,? )?({_DAY}[-. ]+{_MONTH}|{_MONTH}[-. ]+{_DAY})[-., ]+[0-9]{{2,4}}{_CLOCK}"
    rf"|{_MONTH}[-. ]+[0-9]{{4}}"
)


@dataclass(frozen=True)
class Spelling:
    """How a table writes numbers and dates. What is None is read off the cells, or refused."""

    decimal: str | None = None
    day_first: bool | None = None
    point_is_usual: bool = True  # False where 1.234 may well mean a thousand and more

    @classmethod
    def named(cls, decimal: str | None, dates: str | None) -> Self:
        """From the words that users give: "point" or "comma"; "day-first" or "month-first"."""
        marks = {None: None, "point": ".", "comma": ","}
        orders = {None: None, "day-first": True, "month-first": False}
        if decimal not in marks:
            raise ValueError(f"decimal must be 'point' or 'comma', not {decimal!r}.")
        if dates not in orders:
            raise ValueError(f"dates must be 'day-first' or 'month-first', not {dates!r}.")
        return cls(marks[decimal], orders[dates])


def as_text(column: pd.Series) -> pd.Series:
    """The cells as trimmed text, with "" for a blank. 7.0 and 7 are both "7"."""
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iu":
        return column.astype(_TEXT).fillna("").str.strip()
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise ValueError(
            f"Column {column.name!r} holds lists or other nested values: give one value a cell."
        ) from None
    spelled = pd.array([*map(spell, values), ""], dtype=_TEXT)
    return pd.Series(spelled[codes], index=column.index, name=column.name)


def spell(value: object) -> str:
    """One cell as text."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).strip()


def fold(value: str) -> str:
    """What is left of a value without its letter case, spacing, closing stop and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).removesuffix(".")


def usual_spellings(text: pd.Series) -> pd.Index:
    """One spelling of each value, the commonest, where values differ only before `fold`."""
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = counts.index[~counts.index.map(fold).duplicated()]
    return usual if len(usual) > 1 else counts.index  # AA, Aa, aa: the case is all there is


def is_named_like_ids(name: Hashable) -> bool:
    """Whether a column's name, such as `id`, `customer_id` or `orderID`, announces ids."""
    return bool(re.search(r"(?i:(^|[\W_])id|^index|^unnamed: 0)$|[a-z]I[dD]$", str(name)))


def name_cell(column: pd.Series, flagged: pd.Series | np.ndarray) -> str:
    """Say where the first flagged cell is, and what it holds."""
    position = int(np.argmax(np.asarray(flagged)))
    row = f"{column.index.name or 'row'} {column.index[position]}"
    return f"Column {column.name!r} holds {str(column.iloc[position])[:60]!r} at {row}"


def type_columns(
    frame: pd.DataFrame,
    kinds: Mapping[Hashable, Kind] | None = None,
    spelling: Spelling | None = None,
) -> pd.DataFrame:
    """Turn text into numbers, dates or categoricals, as `kinds` says or else as it looks."""
    kinds, spelling = kinds or {}, spelling or Spelling()
    columns = [_unbox(frame.iloc[:, position]) for position in range(frame.shape[1])]
    numbers: dict[int, _Numbers] = {}
    dates: dict[int, pd.Series] = {}
    for position, column in enumerate(columns):
        given, wanted = kind_of(column), kinds.get(column.name)
        if given is not None and wanted in (None, given):
            continue
        text = as_text(column)
        filled = ~text.str.lower().isin(_BLANKS_AMONG_VALUES)
        cells = text.where(filled, "")
        if wanted in (None, "number"):
            candidate = _Numbers(cells)
            if wanted or candidate.is_number_column():
                numbers[position] = candidate
                continue
        if wanted == "date" or (wanted is None and _is_mostly(_looks_like_date(cells), cells)):
            dates[position] = cells
        else:
            columns[position] = text.mask(is_blank(text)).astype("category")

    marks = {found.mark for found in numbers.values()} - {None}
    table_mark = marks.pop() if len(marks) == 1 else None
    for position, found in numbers.items():
        columns[position] = found.parse(spelling, table_mark)
    orders = {_day_comes_first(cells) for cells in dates.values()} - {None}
    table_order = orders.pop() if len(orders) == 1 else None
    for position, cells in dates.items():
        columns[position] = _parse_dates(cells, spelling.day_first, table_order)

    typed = pd.DataFrame(dict(enumerate(c.array for c in columns)), index=frame.index)
    return typed.set_axis(frame.columns, axis=1)


def kind_of(column: pd.Series) -> Kind | None:
    """The kind that the column's dtype declares, if any."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r} is complex.")
    if column.dtype.kind in "biuf":
        return "number"
    return "date" if types.is_datetime64_any_dtype(column.dtype) else None


def _unbox(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    return column


def is_blank(text: pd.Series) -> pd.Series:
    """Which cells of a column of categories stand for a missing value."""
    blank = text.str.lower().isin(_BLANKS)
    others = text[~blank & (text != "NA")]
    if not others.str.fullmatch("[A-Z]{2,5}").all():  # among EU and APAC, NA is a place
        blank |= text == "NA"
    if (text == "+").any():
        blank &= text != "-"
    return blank


def _is_mostly(fits: pd.Series, cells: pd.Series) -> bool:
    """Whether the cells that do not fit are strays, and not categories like "5 or more"."""
    n_fitting, n_others = int(fits.sum()), int((~fits & (cells != "")).sum())
    if n_fitting <= n_others:
        return False
    return n_others <= max(1, n_fitting // 10) or cells[fits].nunique() > 10


class _Numbers:
    """A column's text, read with a decimal point and with a decimal comma."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = cells
        self.filled = cells != ""
        self.digits = cells
        self.percent = pd.Series(False, index=cells.index)
        if not (cells.str.fullmatch(PLAIN_NUMBER) | ~self.filled).all():
            self.percent = cells.str.endswith("%")
            self.digits = _strip_decoration(cells)
        self.fits = {mark: self.digits.str.fullmatch(_NUMBER[mark]) for mark in ".,"}
        lead = int(self.fits["."].sum()) - int(self.fits[","].sum())
        self.mark = None if lead == 0 else "." if lead > 0 else ","

    def is_number_column(self) -> bool:
        if self.cells.str.fullmatch("0[0-9]{2,}").any():  # a code, such as 007 or a postcode
            return False
        return _is_mostly(self.fits["."] | self.fits[","], self.cells)

    def parse(self, spelling: Spelling, table_mark: str | None) -> pd.Series:
        mark = spelling.decimal or self.mark or table_mark
        if mark is None:
            doubtful = self.digits.str.contains("," if spelling.point_is_usual else "[.,]")
            if (doubtful & self.fits["."]).any():
                raise ValueError(
                    f"{name_cell(self.cells, doubtful & self.fits['.'])}, which may have decimals "
                    "or thousands: drop the thousands separator, or name the decimal mark "
                    "(--decimal)."
                )
            mark = "."
        stray = self.filled & ~self.fits[mark]
        if stray.any():
            raise ValueError(
                f"{name_cell(self.cells, stray)}, where a number such as 1{mark}5 belongs: correct "
                "or empty the cell, or declare the column a category."
            )
        plain = self.digits.str.replace(_THOUSANDS[mark], "", regex=True)
        plain = plain.str.replace(",", ".", regex=False).str.removeprefix("+")
        values = plain.where(self.filled).astype("float64[pyarrow]").astype("float64")
        return values.mask(self.percent, values / 100) if self.percent.any() else values


def _strip_decoration(cells: pd.Series) -> pd.Series:
    """Drop percent signs, the column's one currency or unit, and typographic minus signs."""
    digits = cells.str.replace("[\u00a0\u202f\u2009]", " ", regex=True)
    for pattern in (f"({_CURRENCY})", r"[0-9] ([A-Za-z]{1,3})$"):
        symbols = digits.head(1000).str.extract(pattern)[0].dropna()
        if symbols.nunique() == 1 and (len(symbols) > 1 or not symbols.iloc[0].isalpha()):
            digits = digits.str.replace(f" ?{re.escape(symbols.iloc[0])} ?", "", regex=True)
    digits = digits.str.replace(" ?%$", "", regex=True).str.replace(
        "^[\u2212\u2013]", "-", regex=True
    )
    digits = digits.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    return digits.str.replace("^([0-9.,]+)-$", r"-\1", regex=True)


def _looks_like_date(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(f"({_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED})")


def _day_and_month(cells: pd.Series) -> pd.DataFrame:
    """The two leading numbers of each distinct date that ends with its year."""
    year_last = cells[cells.str.fullmatch(_YEAR_LAST)].drop_duplicates()
    return year_last.str.extract(_YEAR_LAST)[[0, 1]].astype(int).set_axis(year_last)


def _day_comes_first(cells: pd.Series) -> bool | None:
    first, second = (_day_and_month(cells) > 12).sum()
    return bool(first > second) if first or second else None


def _parse_dates(cells: pd.Series, day_first: bool | None, table_order: bool | None) -> pd.Series:
    orders = (day_first, _day_comes_first(cells), table_order)
    day_first = next((order for order in orders if order is not None), None)
    leading = _day_and_month(cells)
    if day_first is None and (leading[0] != leading[1]).any():
        doubtful = cells.isin(leading.index[leading[0] != leading[1]])
        raise ValueError(
            f"{name_cell(cells, doubtful)}, where the day or the month may come first: write "
            "dates like 2024-01-31, or name the order (--dates)."
        )
    # Reordered here, because the parser would swap day and month to rescue an impossible date.
    ordered = cells.str.replace(
        "^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]", r"\2/\1/" if day_first else r"\1/\2/", regex=True
    )
    possible = _looks_like_date(cells) & ~ordered.str.match("(1[3-9]|[2-9][0-9])/")
    dates = pd.to_datetime(ordered.where(possible), format="mixed", errors="coerce", utc=True)
    stray = dates.isna() & (cells != "")
    if stray.any():
        raise ValueError(
            f"{name_cell(cells, stray)}, where a date belongs: correct or empty the cell, or "
            "declare the column a category."
        )
    return dates.dt.tz_localize(None)
