"""Values that the user declares to be blanks, such as -999 or "unknown"."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from um2l.files.cells import as_text

# What a program may append to a whole number or to a date.
_PADDING = r"(?:[.,]0+|[ T]00:00(?::00)?)?"


def blanked(frame: pd.DataFrame, missing: Sequence[str], skipped: Collection[str]) -> pd.DataFrame:
    """The frame with a blank for each of these values, in any letter case."""
    values = (re.sub(f"{_PADDING}$", "", value.strip(), count=1) for value in missing)
    pattern = f"(?i)(?:{'|'.join(map(re.escape, values))}){_PADDING}"
    numbers = pd.to_numeric(pd.Series(missing), errors="coerce").dropna()
    columns = {}
    for name, cells in frame.items():
        if cells.dtype.kind in "iuf":
            cells = cells.mask(cells.isin(numbers))
        elif name not in skipped:
            cells = cells.mask(as_text(cells).str.fullmatch(pattern).to_numpy(bool))
        columns[name] = cells.array
    return pd.DataFrame(columns, index=frame.index)
