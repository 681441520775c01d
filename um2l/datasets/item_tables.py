"""A mixed table of items as plain arrays and lists, which HDF5 can hold, and back."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def pack_items(items: Any) -> Any:
    """A sparse matrix is stored as it is. A DataFrame keeps its integer index and its types."""
    if sparse.issparse(items):
        return items
    columns = {str(place): _pack_column(items[name]) for place, name in enumerate(items)}
    return {"ids": items.index.to_numpy(), "names": list(items), "columns": columns}


def unpack_items(packed: Any) -> Any:
    """The DataFrame or sparse matrix that `pack_items` was given."""
    if sparse.issparse(packed):
        return packed
    columns = zip(packed["names"], packed["columns"].values(), strict=True)
    cells = {name: _unpack_column(column) for name, column in columns}
    return pd.DataFrame(cells, index=packed["ids"])


def take_items(items: Any, rows: np.ndarray) -> Any:
    """The items at these positions, with no trace of the categories that only others have."""
    if sparse.issparse(items):
        return items[rows]
    part = items.iloc[rows]
    categories = part.select_dtypes("category")
    return part.assign(**{name: part[name].cat.remove_unused_categories() for name in categories})


def ids_of(items: Any) -> np.ndarray:
    """What pairs call the items: a DataFrame's index, and otherwise positions."""
    return np.arange(items.shape[0]) if sparse.issparse(items) else items.index.to_numpy()


def _pack_column(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    cells = column.astype(object).where(column.notna(), None)
    return {"cells": cells.tolist(), "type": "category" if column.dtype == "category" else "str"}


def _unpack_column(packed: Any) -> Any:
    if isinstance(packed, np.ndarray):
        return packed
    return pd.Series(packed["cells"], dtype=packed["type"]).array
