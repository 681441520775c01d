"""Items as encoded rows, and constraints as positions among them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d

from um2l.kernels.arrays import Array, Features

_SHOWN = 3


@dataclass(frozen=True)
class Items:
    """`ids` is the index of a DataFrame; None where items go by position."""

    encoded: Features
    ids: pd.Index | None

    def __len__(self) -> int:
        return int(self.encoded.shape[0])

    def name(self, positions: Array) -> Array:
        return positions if self.ids is None else np.asarray(self.ids)[positions]


def as_numbers(X: Any, name: str) -> Features:
    """A finite or NaN float matrix: an array, or CSR without repeated entries."""
    X = check_array(
        X,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_all_finite=True if sparse.issparse(X) else "allow-nan",
        input_name=name,
    )
    if isinstance(X, np.ndarray):
        return X
    rows = sparse.csr_array(X, copy=not X.has_canonical_format)
    rows.sum_duplicates()
    return rows


def as_labels(y: Any) -> Array:
    """A vector without blanks, of the type that was given: scikit-learn makes Int64 a float."""
    plain = getattr(getattr(y, "dtype", None), "numpy_dtype", None)
    if plain is not None and plain.kind in "biu" and not pd.isna(y).any():
        y = y.to_numpy(plain)
    labels = column_or_1d(y, warn=True)
    blank = pd.isna(labels) | (np.isinf(labels) if labels.dtype.kind == "f" else False)
    if blank.any():
        raise ValueError(
            f"Input y contains NaN, None or infinity in {blank.sum():,} row(s), first at "
            f"position {blank.argmax()}: leave out the rows without a label."
        )
    return labels


def as_constraint_array(constraints: Any, width: int) -> Array:
    """(n, width) ids or positions, or (n, width, d) features."""
    name = "pairs" if width == 2 else "triplets"
    try:
        array = np.asarray(constraints)
    except ValueError as error:
        raise ValueError(f"Each row of {name} must hold exactly {width} items.") from error
    if array.dtype.kind == "U" and not isinstance(constraints, np.ndarray):
        array = np.array(constraints, dtype=object)  # NumPy would turn [7, "a"] into text
    if array.ndim and not len(array):
        raise ValueError(f"There are no constraints: {name} is empty.")
    if array.ndim not in (2, 3) or array.shape[1] != width:
        raise ValueError(
            f"{name} must have shape (n, {width}) for ids or positions, or (n, {width}, d) for "
            f"features; got {array.shape}."
        )
    return array


def distinct_items(features: Array) -> tuple[Any, Array]:
    """The distinct rows of an (n, width, d) array, and the (n, width) positions among them."""
    frame = pd.DataFrame(features.reshape(-1, features.shape[2])).infer_objects()
    positions, _ = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    table = frame.iloc[np.unique(positions, return_index=True)[1]].reset_index(drop=True)
    is_numeric = features.dtype.kind in "biuf"
    return table.to_numpy() if is_numeric else table, positions.reshape(features.shape[:2])


def locate(named: Array, ids: pd.Index | None, n_items: int) -> Array:
    """The positions of the items that `named` holds: by label if there are `ids`."""
    if ids is None:
        return _checked_positions(named, n_items)
    if not ids.is_unique:
        raise ValueError(
            f"Item ids must be unique, but {_listed(ids[ids.duplicated()])} repeat(s)."
        )
    positions = ids.get_indexer(named.ravel()).reshape(named.shape)
    if (positions < 0).any():
        raise ValueError(
            f"Unknown item id(s): {_listed(named[positions < 0])}. "
            f"The items have ids such as {_listed(ids[:2])}."
        )
    return positions


def _checked_positions(named: Array, n_items: int) -> Array:
    numbers = named
    if named.dtype.kind not in "iu":
        numbers = pd.to_numeric(named.ravel(), errors="coerce").reshape(named.shape).astype(float)
        whole = (numbers == np.floor(numbers)) & (named.dtype.kind not in "bUS")
        if not whole.all():
            raise ValueError(
                "When items is an array, constraints hold row positions, which are whole numbers; "
                f"got {_listed(named[~whole])}. To use ids, make them the index of a DataFrame."
            )
    outside = (numbers < 0) | (numbers >= n_items)
    if outside.any():
        raise ValueError(
            f"Position(s) {_listed(named[outside])} are out of range: the {n_items:,} items have "
            f"positions 0 to {n_items - 1}."
        )
    return numbers.astype(np.intp)


def _listed(values: Any) -> str:
    distinct = pd.Index(values).unique().tolist()
    more = f" and {len(distinct) - _SHOWN:,} more" if len(distinct) > _SHOWN else ""
    return ", ".join(map(repr, distinct[:_SHOWN])) + more
