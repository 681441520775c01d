"""From a DataFrame, an array or a sparse matrix to a typed table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from um2l.columns.base import Column, Untyped
from um2l.columns.kinds import KINDS
from um2l.columns.number import NumberColumn, finite
from um2l.columns.table import TypedTable
from um2l.files.cells import Spelling
from um2l.kernels.arrays import Features


def type_table(items: Any) -> TypedTable:
    """Items to learn from, in any form that the estimators take."""
    if isinstance(items, TypedTable):
        return items
    if not isinstance(items, pd.DataFrame):
        return TypedTable.of_matrix(as_numbers(items))
    if items.empty:
        raise ValueError(f"The items are empty: the table has shape {items.shape}.")
    return type_frame(items)


def type_like(
    earlier: TypedTable, frame: pd.DataFrame, spelling: Spelling | None = None
) -> TypedTable:
    """New rows, held to the kinds, notations and categories of `earlier`, whose names they have."""
    block = earlier.columns[0]
    is_one_block = len(earlier.columns) == 1 and isinstance(block, NumberColumn)
    if is_one_block and all(map(block.holds, frame.dtypes.tolist())):  # there is nothing to type
        return replace(earlier, columns=[replace(block, cells=finite(frame))], ids=frame.index)
    columns = {name: column for column in earlier.columns for name in column.names}
    kinds = {name: column.kind for name, column in columns.items()}
    return earlier.holding(type_frame(frame, kinds, spelling, columns))


def type_frame(
    frame: pd.DataFrame,
    kinds: Mapping[str, str] | None = None,
    spelling: Spelling | None = None,
    earlier: Mapping[str, Column] | None = None,
) -> TypedTable:
    """Give each column the kind that `kinds` says, or else its dtype, or else its looks."""
    names = [str(name) for name in frame.columns.tolist()]
    frame = frame.set_axis(pd.Index(names, dtype=object), axis=1).infer_objects()
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"Column names must be unique, but {repeated!r} repeats.")
    dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))
    for name in [name for name, dtype in dtypes.items() if dtype.kind == "m"]:
        frame[name] = frame[name] / pd.Timedelta(days=1)
        dtypes[name] = frame[name].dtype
    by_dtype = {dtype: _kind_of(dtype) for dtype in set(dtypes.values())}
    declared = {name: shown for name, dtype in dtypes.items() if (shown := by_dtype[dtype])}
    declared |= kinds or {}

    source = Untyped(frame, dtypes, declared, earlier or {}, spelling or Spelling())
    columns: list[Column] = []
    pending = names
    for kind in KINDS:
        found = kind.read(source, [n for n in pending if declared.get(n, kind.kind) == kind.kind])
        taken = {name for column in found for name in column.names}
        pending = [name for name in pending if name not in taken]
        columns += found
    return TypedTable.of(names, columns, frame.index)


def as_numbers(X: Any) -> Features:
    """A finite or NaN float matrix: an array, or CSR without repeated entries."""
    X = check_array(
        X,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_all_finite=True if sparse.issparse(X) else "allow-nan",
        input_name="X",
    )
    if isinstance(X, np.ndarray):
        return X
    rows = sparse.csr_array(X, copy=not X.has_canonical_format)
    rows.sum_duplicates()
    return rows


def _kind_of(dtype: Any) -> str | None:
    if dtype.kind == "c":
        raise ValueError(
            "Complex data not supported: give the real and imaginary parts a column each."
        )
    return next((kind.kind for kind in KINDS if kind.holds(dtype)), None)
