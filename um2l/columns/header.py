"""Telling a first row of values from a header."""

import pandas as pd

from um2l.columns.base import is_list
from um2l.columns.codes import patterns
from um2l.files.cells import as_text

_FEWEST_ROWS = 10


def refuse_values_as_names(cells: pd.DataFrame) -> None:
    """Refuse a header whose every name recurs in its column, or could be one more of its ids."""
    if len(cells) < _FEWEST_ROWS:
        return
    n_recurring = 0
    for name, column in cells.items():
        if any(map(is_list, column.dropna().head(1))):
            return
        text, form = as_text(column), patterns(pd.Series([name]))[0]
        if (text == name).any():
            n_recurring += 1
        elif not (text.is_unique and (patterns(text) == form).mean() > 0.5):
            return
    # pandas names columns 0, 1, 2, and a table of small counts holds those too.
    may_be_positions = n_recurring == cells.shape[1] and cells.columns.str.isdecimal().all()
    if n_recurring and not may_be_positions:
        shown = ", ".join(map(repr, cells.columns[:3]))
        raise ValueError(
            f"It has no header: its first row ({shown}) holds values. Put column names above it."
        )
