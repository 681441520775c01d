"""Answers as CSV, put together a column at a time."""

from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from um2l.files.cells import as_text
from um2l.files.numbers import PLAIN_NUMBER
from um2l.kernels.arrays import Array, spans

_ROWS_AT_ONCE = 2**16
_FIGURES = 6
_EXACT_POWERS = 22  # of ten, in a float


def write_csv(frame: pd.DataFrame, stream: TextIO, header: bool = True) -> None:
    """Write CSV in which an apostrophe keeps a spreadsheet from running text as a formula.

    Arrow's own writer quotes every text, and that of pandas takes ten times as long.
    """
    if header:
        stream.write(",".join(_cells(frame.columns.to_series()).to_pylist()) + "\n")
    for block in spans(len(frame), _ROWS_AT_ONCE) if len(frame) else ():
        columns = [_cells(column) for _, column in frame.iloc[block].items()]
        lines = compute.binary_join_element_wise(*columns, ",", null_handling="replace")
        page = compute.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        print(page[0].as_py(), file=stream)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "f":
        return _figures(column.to_numpy(float))
    codes, values = pd.factorize(column, use_na_sentinel=False)
    text = as_text(pd.Series(values)).str.replace("\r\n?", "\n", regex=True)
    text = text.mask(text.str.match("[-=+@]") & ~text.str.fullmatch(PLAIN_NUMBER), "'" + text)
    text = text.mask(text.str.contains('[,"\n]'), '"' + text.str.replace('"', '""') + '"')
    return pa.array(text, pa.string()).take(codes)


def _figures(values: Array) -> pa.Array:
    """Arrow spells a number in the fewest digits that give it back, so it is rounded first."""
    sizes = np.abs(values, where=np.isfinite(values) & (values != 0), out=np.ones_like(values))
    places = _FIGURES - 1 - np.floor(np.log10(sizes))
    is_inexact = (places < 0) | (places > _EXACT_POWERS)
    scales = 10 ** np.where(is_inexact, 0, places)
    rounded = np.round(values * scales) / scales
    rounded[is_inexact] = [float(f"{value:.{_FIGURES}g}") for value in values[is_inexact].tolist()]
    return pa.array(rounded, from_pandas=True).cast(pa.string())
