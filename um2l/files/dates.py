"""Dates as people write them, with no guess at the order of day and month, or at the century."""

import pandas as pd

from um2l.files.cells import name_cell

_CLOCK = r"([T, ]+[0-9]{1,2}:[0-9]{2}.*)?"
_YEAR_FIRST = rf"[0-9]{{4}}([-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_CLOCK}|-(0[1-9]|1[0-2]))"
_YEAR_LAST = r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}|[0-9]{2})" + _CLOCK
_MONTH = "(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_DAY = "[0-9]{1,2}(st|nd|rd|th)?"
_MONTH_NAMED = (
    rf"([A-Za-z]+,? )?({_DAY}[-. ]+{_MONTH}|{_MONTH}[-. ]+{_DAY})[-., ]+[0-9]{{2,4}}{_CLOCK}"
    rf"|{_MONTH}[-. ]+[0-9]{{4}}"
)


def looks_like_date(cells: pd.Series) -> pd.Series:
    """Which cells have the form of a date."""
    return cells.str.fullmatch(f"({_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED})")


def _day_and_month(cells: pd.Series) -> pd.DataFrame:
    """The two leading numbers of each distinct date that ends with its year."""
    year_last = cells[cells.str.fullmatch(_YEAR_LAST)].drop_duplicates()
    return year_last.str.extract(_YEAR_LAST)[[0, 1]].astype(int).set_axis(year_last)


def day_comes_first(cells: pd.Series) -> bool | None:
    """What the days above 12 show, if there are any."""
    first, second = (_day_and_month(cells) > 12).sum()
    return bool(first > second) if first or second else None


def parse_dates(cells: pd.Series, day_first: bool | None, table_order: bool | None) -> pd.Series:
    """Read dates in the order that the user gave, else the column's, else the table's."""
    orders = (day_first, day_comes_first(cells), table_order)
    day_first = next((order for order in orders if order is not None), None)
    leading = _day_and_month(cells)
    if day_first is None and (leading[0] != leading[1]).any():
        doubtful = cells.isin(leading.index[leading[0] != leading[1]])
        raise ValueError(
            f"{name_cell(cells, doubtful)}, where the day or the month may come first: write "
            "dates like 2024-01-31, or name the order (--dates)."
        )
    # Reordered here, because the parser would swap day and month to rescue an impossible date.
    ordered = _with_centuries(cells).str.replace(
        "^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]", r"\2/\1/" if day_first else r"\1/\2/", regex=True
    )
    possible = looks_like_date(cells) & ~ordered.str.match("(1[3-9]|[2-9][0-9])/")
    dates = pd.to_datetime(ordered.where(possible), format="mixed", errors="coerce", utc=True)
    stray = dates.isna() & (cells != "")
    if stray.any():
        raise ValueError(
            f"{name_cell(cells, stray)}, where a date belongs: correct or empty the cell, or "
            "declare the column a category."
        )
    return dates.dt.tz_localize(None)


def _with_centuries(cells: pd.Series) -> pd.Series:
    """The parser would take the century nearest to today, and so a birth in 65 for one in 2065."""

    def ending_in(decades: str) -> str:
        return rf"^([^:]*[-/., ])([{decades}][0-9]{_CLOCK})$"

    is_short = cells.str.match(ending_in("0-9")) & ~cells.str.match("[0-9]{4}")
    if not is_short.any():
        return cells
    doubtful = is_short & looks_like_date(cells) & cells.str.match(ending_in("4-6"))
    if doubtful.any():
        raise ValueError(
            f"{name_cell(cells, doubtful)}, which may lie in the 1900s or the 2000s: write years "
            "with four digits."
        )
    in_full = cells.str.replace(ending_in("0-3"), r"\g<1>20\2", regex=True)
    return cells.mask(is_short, in_full.str.replace(ending_in("7-9"), r"\g<1>19\2", regex=True))
