"""From a DataFrame, an array or a sparse matrix to a typed table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from um2l.checks import check_choice
from um2l.columns.base import Column, Untyped, is_list
from um2l.columns.dummies import DummiesColumn
from um2l.columns.kinds import KINDS
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.missing import blanked
from um2l.columns.number import NumberColumn, finite
from um2l.columns.table import TypedTable
from um2l.files.cells import Spelling
from um2l.kernels.arrays import Features


def as_pandas(items: Any) -> Any:
    """A polars or Arrow table as a DataFrame whose rows go by position; anything else as it is."""
    if isinstance(items, pd.DataFrame | np.ndarray | TypedTable):
        return items
    frame = nw.from_native(items, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas().reset_index(drop=True) if isinstance(frame, nw.DataFrame) else items


def type_table(items: Any, kinds: Mapping[Any, str] | None = None) -> TypedTable:
    """Items to learn from, in any form that the estimators take. `kinds` is `column_kinds`."""
    items, kinds = as_pandas(items), checked_kinds(kinds)
    if kinds and (isinstance(items, TypedTable) or sparse.issparse(items)):
        raise ValueError("column_kinds needs a table that is neither sparse nor already typed.")
    if isinstance(items, TypedTable):
        return items
    if not isinstance(items, pd.DataFrame):
        if kinds:  # an array's columns go by their positions
            return replace(type_table(pd.DataFrame(items), kinds), ids=None)
        return TypedTable.of_matrix(as_numbers(items))
    if items.empty:
        raise ValueError(f"The items are empty: the table has shape {items.shape}.")
    check_kinds(kinds, [str(name) for name in items.columns.tolist()])
    return type_frame(items, kinds)


def checked_kinds(kinds: Any) -> dict[str, str]:
    if not isinstance(kinds, Mapping | None):
        raise ValueError(f"column_kinds must be a dict such as {{'title': 'text'}}; got {kinds!r}.")
    return {str(name): kind for name, kind in (kinds or {}).items()}


def check_kinds(kinds: Mapping[str, str], names: Sequence[str]) -> None:
    choices = [kind.kind for kind in KINDS if kind not in (DummiesColumn, LeftOutColumn)]
    for name, kind in kinds.items():
        check_choice(f"The kind of column {name!r}", kind, choices)
        if name not in names:
            raise ValueError(f"A kind is given for {name!r}, but there is no such column.")


def type_like(
    earlier: TypedTable, frame: pd.DataFrame, spelling: Spelling | None = None
) -> TypedTable:
    """New rows, held to the kinds, notations and categories of `earlier`, whose names they have."""
    block = earlier.columns[0]
    is_one_block = len(earlier.columns) == 1 and isinstance(block, NumberColumn)
    if is_one_block and not earlier.missing and all(map(block.holds, frame.dtypes.tolist())):
        return replace(earlier, columns=[replace(block, cells=finite(frame))], ids=frame.index)
    columns = {name: column for column in earlier.columns for name in column.names}
    kinds = {name: column.kind for name, column in columns.items()}
    return earlier.holding(type_frame(frame, kinds, spelling, columns, earlier.missing))


def type_frame(
    frame: pd.DataFrame,
    kinds: Mapping[str, str] | None = None,
    spelling: Spelling | None = None,
    earlier: Mapping[str, Column] | None = None,
    missing: Sequence[str] = (),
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
    nested = {name for name, dtype in dtypes.items() if _may_nest(dtype) and _nests(frame[name])}
    if missing:
        frame = blanked(frame, missing, nested)
    kinds = kinds or {}
    allowed = {dtype: _kinds_for(dtype) for dtype in set(dtypes.values())}
    declared = {name: fitting[-1] for name in names if (fitting := allowed[dtypes[name]])}
    offers = {name: allowed[dtypes[name]] for name in names}
    offers |= {name: (kind,) for name, kind in kinds.items()}

    source = Untyped(
        frame, dtypes, declared | dict(kinds), earlier or {}, spelling or Spelling(), nested
    )

    def is_offered(name: str, kind: type[Column]) -> bool:
        if offers[name]:
            return kind.kind in offers[name]
        return kind.reads_lists or name not in nested

    columns: list[Column] = []
    pending = names
    for kind in KINDS:
        if offered := [name for name in pending if is_offered(name, kind)]:
            found = kind.read(source, offered)
            taken = {name for column in found for name in column.names}
            pending = [name for name in pending if name not in taken]
            columns += found
    return replace(TypedTable.of(names, columns, frame.index), missing=list(missing))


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


def _kinds_for(dtype: Any) -> tuple[str, ...]:
    """The kinds that a dtype allows, of which the last takes any column; none if it is silent."""
    if dtype.kind == "c":
        raise ValueError(
            "Complex data not supported: give the real and imaginary parts a column each."
        )
    return tuple(kind.kind for kind in KINDS if kind.holds(dtype))


def _may_nest(dtype: Any) -> bool:
    return dtype.kind == "O" and not isinstance(dtype, pd.StringDtype | pd.CategoricalDtype)


def _nests(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dtype.type is list
    return any(map(is_list, cells))
