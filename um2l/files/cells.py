"""What a column's cells mean: numbers, dates or categories, however people spell them."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

Kind = Literal["number", "date", "category"]

_TEXT = "string[pyarrow]"
_WIDE = 50
_STACKED = object()  # the name of columns end to end, whose index is (column, row)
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
_CODE = "0[0-9]{2,}"  # 007 or a postcode, which is no quantity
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
    if isinstance(value, str):
        return value.strip()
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
    name, row = column.name, column.index[position]
    if name is _STACKED:
        name, row = row
    value = str(column.iloc[position])[:60]
    return f"Column {name!r} holds {value!r} at {column.index.names[-1] or 'row'} {row}"


def type_columns(
    frame: pd.DataFrame,
    kinds: Mapping[Any, Kind] | None = None,
    spelling: Spelling | None = None,
) -> pd.DataFrame:
    """Turn text into numbers, dates or categoricals, as `kinds` says or else as it looks."""
    spelling = spelling or Spelling()
    wanted = [kinds.get(name) if kinds else None for name in frame.columns]
    given = [kind_of(dtype) for dtype in frame.dtypes]
    pending = [
        at for at, kind in enumerate(given) if kind is None or wanted[at] not in (None, kind)
    ]
    if not pending:
        return frame
    typed: dict[int, Any] = {}
    texts: dict[int, pd.Series] = {}
    for at, (_, cells) in zip(pending, frame.iloc[:, pending].items(), strict=True):
        column = _unbox(cells)
        if (kind := kind_of(column.dtype)) and wanted[at] in (None, kind):
            typed[at] = column.array
        else:
            texts[at] = column

    numbers = _stack_numbers({at: texts[at] for at in texts if wanted[at] in (None, "number")})
    dates: dict[int, pd.Series] = {}
    for at in sorted(set(texts).difference(*numbers)):
        text = as_text(texts[at])
        cells = _without_blanks(text, booleans=wanted[at] == "number")
        found = _Numbers(cells) if wanted[at] in (None, "number") else None
        if found and (wanted[at] or found.is_number_column()):
            numbers[at,] = found
        elif wanted[at] == "date" or (
            not wanted[at] and _is_mostly(_looks_like_date(cells), cells)
        ):
            dates[at] = cells
        else:
            typed[at] = text.mask(is_blank(text)).astype("category").array

    table_mark = _agreed(found.mark for found in numbers.values())
    for group, found in numbers.items():
        values = found.parse(spelling, table_mark).to_numpy().reshape(len(group), len(frame))
        typed |= dict(zip(group, values, strict=True))
    table_order = _agreed(map(_day_comes_first, dates.values()))
    for at, cells in dates.items():
        typed[at] = _parse_dates(cells, spelling.day_first, table_order).array

    rest = frame.set_axis(range(frame.shape[1]), axis=1).drop(columns=pending)
    joined = pd.concat([rest.reset_index(drop=True), pd.DataFrame(typed)], axis=1)
    return joined.sort_index(axis=1).set_axis(frame.columns, axis=1).set_axis(frame.index)


def kind_of(dtype: Any) -> Kind | None:
    """The kind that a dtype declares, if any."""
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind == "c":
        raise ValueError(
            "Complex data not supported: give the real and imaginary parts a column each."
        )
    return "number" if dtype.kind in "biuf" else "date" if dtype.kind == "M" else None


def _agreed(evidence: Iterable[Any]) -> Any:
    distinct = set(evidence) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _without_blanks(text: pd.Series, booleans: bool = False) -> pd.Series:
    lower = text.str.lower()
    if booleans:  # a model from Python may hold them as numbers
        text = text.mask(lower == "true", "1").mask(lower == "false", "0")
    return text.mask(lower.isin(_BLANKS_AMONG_VALUES), "")


def _stack_numbers(columns: dict[int, pd.Series]) -> dict[tuple[int, ...], "_Numbers"]:
    """Faultless number columns that are spelled alike, end to end: one pass for a wide table."""
    if len(columns) < _WIDE:
        return {}
    texts = [c if c.dtype == _TEXT else as_text(c) for c in columns.values()]
    stacked = _without_blanks(as_text(pd.concat(texts, ignore_index=True)))
    shape = len(texts), len(texts[0])
    blank, code, point, comma = (
        stacked.str.fullmatch(pattern).to_numpy(dtype=bool).reshape(shape)
        for pattern in ("", _CODE, _NUMBER["."], _NUMBER[","])
    )
    spelled = (point | blank).all(axis=1) + 2 * (comma | blank).all(axis=1)
    spelled[blank.all(axis=1) | code.any(axis=1)] = 0
    groups = {}
    for group in (np.flatnonzero(spelled == way) for way in set(spelled) - {0}):
        cells = stacked[np.isin(np.arange(shape[0]), group).repeat(shape[1])]
        names = pd.Index([texts[at].name for at in group], dtype=object, tupleize_cols=False)
        cells.index = pd.MultiIndex.from_product([names, texts[0].index.to_flat_index()])
        groups[tuple(np.array(list(columns))[group])] = _Numbers(cells.rename(_STACKED))
    return groups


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
        if cells.str.contains("[^-+0-9.,eE]|[0-9]-").any():
            self.percent = cells.str.endswith("%")
            self.digits = _strip_decoration(cells)
        self.fits = {mark: self.digits.str.fullmatch(_NUMBER[mark]) for mark in ".,"}
        lead = int(self.fits["."].sum()) - int(self.fits[","].sum())
        self.mark = None if lead == 0 else "." if lead > 0 else ","

    def is_number_column(self) -> bool:
        if self.cells.str.fullmatch(_CODE).any():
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
