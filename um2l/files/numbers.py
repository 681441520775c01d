"""Numbers as people write them, with either decimal mark."""

import re

import numpy as np
import pandas as pd

from um2l.files.cells import (
    STACKED,
    TEXT,
    Notation,
    Spelling,
    as_text,
    is_mostly,
    name_cell,
    some_filled,
    without_blanks,
)

_WIDE, _LONG, _CELLS_FOR_UNIT = 50, 10_000, 1000
_FINE_SPACES = "[\u00a0\u202f\u2009]"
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
_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹]|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY"
# Other letters that touch a number make a code, as in 3A or 11am.
_TOUCHING_UNIT = "[mk]?g|lbs?|oz|[mck]?m[²³]?|mi|ft|m?l|m?s|min|h|°[CF]?|km/h|mph|kWh?|[MG]B"
_PERCENT = "%[-)]?$"


class Numbers:
    """A column's text, read with a decimal point and with a decimal comma."""

    def __init__(self, cells: pd.Series, earlier: Notation) -> None:
        self.cells, self.earlier = cells, earlier
        self.filled = cells != ""
        self.unit = self.earlier.unit
        self.digits = cells
        self.percent = pd.Series(False, index=cells.index)
        if cells.str.contains("[^-+0-9.,eE]|[0-9]-").any():
            self.unit = self.unit or _unit_of(cells[self.filled])
            self.percent = cells.str.contains(_PERCENT)
            self.digits = _undecorated(cells, self.unit)
        self.fits = {mark: self.digits.str.fullmatch(_NUMBER[mark]) for mark in ".,"}
        lead = int(self.fits["."].sum()) - int(self.fits[","].sum())
        self.mark = None if lead == 0 else "." if lead > 0 else ","

    def is_number_column(self) -> bool:
        if self.cells.str.fullmatch(_CODE).any():
            return False
        return is_mostly(self.fits["."] | self.fits[","], self.cells)

    def notation(self, spelling: Spelling, table_mark: str | None) -> Notation:
        return Notation(spelling.decimal or self.mark or table_mark, self.unit)

    def parse(self, spelling: Spelling, table_mark: str | None) -> pd.Series:
        mark = self.notation(spelling, table_mark).decimal
        if mark is None:
            point_is_usual = spelling.point_is_usual and self.earlier.decimal != ","
            doubtful = self.digits.str.contains("," if point_is_usual else "[.,]")
            if (doubtful & self.fits["."]).any():
                raise ValueError(
                    f"{name_cell(self.cells, doubtful & self.fits['.'])}, which may have decimals "
                    "or thousands: drop the thousands separator, or name the decimal mark "
                    "(--decimal)."
                )
            mark = "."
        stray = self.filled & ~self.fits[mark]
        if stray.any():
            unit = f" (in {self.unit})" if self.unit else ""
            raise ValueError(
                f"{name_cell(self.cells, stray)}, where a number such as 1{mark}5{unit} belongs: "
                "correct or empty the cell, or declare the column a category."
            )
        plain = self.digits.str.replace(_THOUSANDS[mark], "", regex=True)
        plain = plain.str.replace(",", ".", regex=False).str.removeprefix("+")
        values = plain.where(self.filled).astype("float64[pyarrow]").astype("float64")
        return self._as_fractions(values) if self.unit == "%" else values

    def _as_fractions(self, values: pd.Series) -> pd.Series:
        doubtful = ~self.percent & (values.abs() >= 1)
        if doubtful.any():
            raise ValueError(
                f"{name_cell(self.cells, doubtful)}, among percentages: add its percent sign, or "
                "write it as a fraction."
            )
        return values.mask(self.percent, values / 100)


def may_hold_numbers(cells: pd.Series, earlier: Notation) -> bool:
    """A long column is spared a full reading if none of a sample is a number."""
    if len(cells) < _LONG:
        return True
    sample = pd.concat([cells[cells != ""].head(_CELLS_FOR_UNIT), some_filled(cells)])
    return any(fits.any() for fits in Numbers(sample.reset_index(drop=True), earlier).fits.values())


def stack_numbers(
    columns: dict[int, pd.Series], earlier: Notation
) -> dict[tuple[int, ...], Numbers]:
    """Faultless number columns that are spelled alike, end to end: one pass for a wide table."""
    if len(columns) < _WIDE:
        return {}
    texts = [c if c.dtype == TEXT else as_text(c) for c in columns.values()]
    stacked = without_blanks(as_text(pd.concat(texts, ignore_index=True)))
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
        groups[tuple(np.array(list(columns))[group])] = Numbers(cells.rename(STACKED), earlier)
    return groups


def _unit_of(filled: pd.Series) -> str:
    """The column's percent sign, or its one currency and its one unit, with a space between."""
    if filled.str.contains(_PERCENT).any():
        return "%"
    sample = filled.head(_CELLS_FOR_UNIT).str.replace(_FINE_SPACES, " ", regex=True)
    # Among bare numbers, a stray word must not pass for a unit.
    fewest_cells = {
        f"({_CURRENCY})": 1,
        f"[0-9] ?({_TOUCHING_UNIT})$": 2,
        "[0-9] ([A-Za-z]{1,3})$": 2,
        "[0-9] ([A-Za-z]+)$": max(2, len(sample)),
    }
    found = []
    for pattern, fewest in fewest_cells.items():
        symbols = sample.str.extract(pattern)[0].dropna()
        if symbols.nunique() == 1 and len(symbols) >= fewest:
            found.append(symbols.iloc[0])
    return " ".join(dict.fromkeys(found))


def _undecorated(cells: pd.Series, unit: str) -> pd.Series:
    """Drop the unit, and write every kind of minus sign plainly."""
    digits = cells.str.replace(_FINE_SPACES, " ", regex=True)
    for symbol in map(re.escape, reversed(unit.split())):
        digits = digits.str.replace(f" ?{symbol}([-)]?)$", r"\1", regex=True)
        if symbol != "%":
            digits = digits.str.replace(f"^([-+\u2212\u2013(]?) ?{symbol} ?", r"\1", regex=True)
    digits = digits.str.replace("^[\u2212\u2013]", "-", regex=True)
    digits = digits.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    return digits.str.replace("^([0-9.,]+)-$", r"-\1", regex=True)
