"""Cells as text: how they are spelled, which are blank, and where a bad one is."""

import re
import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime, time
from typing import Self

import numpy as np
import pandas as pd

TEXT = "string[pyarrow]"
STACKED = object()  # the name of columns end to end, whose index is (column, row)
_BLANKS = ["", "-", "\u2013", "\u2014", "?", "n/a", "#n/a", "nan", "nat", "<na>", "null"]
_BLANKS_AMONG_VALUES = [*_BLANKS, "na", "n.a.", "none", "."]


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


@dataclass(frozen=True)
class Notation:
    """How the training rows wrote a column, which a few new rows cannot show."""

    decimal: str | None = None
    unit: str = ""  # "kg", "$" or "%"


def as_text(column: pd.Series) -> pd.Series:
    """The cells as trimmed text, with "" for a blank. 7.0 and 7 are both "7"."""
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iu":
        return column.astype(TEXT).fillna("").str.strip()
    try:
        codes, values = pd.factorize(column)
    except TypeError, NotImplementedError:
        raise ValueError(
            f"Column {column.name!r} holds nested values: give one value a cell, or else "
            "lists of tags or of numbers."
        ) from None
    spelled = pd.array([*map(spell, values), ""], dtype=TEXT)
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
    if name is STACKED:
        name, row = row
    value = str(column.iloc[position])[:60]
    return f"Column {name!r} holds {value!r} at {column.index.names[-1] or 'row'} {row}"


def without_blanks(text: pd.Series, booleans: bool = False) -> pd.Series:
    """Cells that may be numbers or dates, with "" for every word that means a blank."""
    lower = text.str.lower()
    if booleans:  # a model from Python may hold them as numbers
        text = text.mask(lower == "true", "1").mask(lower == "false", "0")
    return text.mask(lower.isin(_BLANKS_AMONG_VALUES), "")


def is_blank(text: pd.Series) -> pd.Series:
    """Which cells of a column of categories stand for a missing value."""
    blank = text.str.lower().isin(_BLANKS)
    if (text == "NA").any():
        others = usual_spellings(text[~blank])
        # Among EU and APAC, NA is a place.
        if not others.str.fullmatch("[A-Z]{2,5}").all() or others.isin(["YES", "TRUE"]).any():
            blank |= text == "NA"
    if (text == "+").any():
        blank &= text != "-"
    return blank


def some_filled(cells: pd.Series) -> pd.Series:
    """Enough of them that, if none passes a test, most of the column cannot."""
    filled = cells[cells != ""]
    return filled.iloc[np.random.default_rng(0).choice(len(filled), min(len(filled), 200), False)]


def is_mostly(fits: pd.Series, cells: pd.Series) -> bool:
    """Whether the cells that do not fit are strays, and not categories like "5 or more"."""
    n_fitting, n_others = int(fits.sum()), int((~fits & (cells != "")).sum())
    if n_fitting <= n_others:
        return False
    return n_others <= max(1, n_fitting // 10) or cells[fits].nunique() > 10
