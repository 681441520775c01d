"""Checking, scaling and splitting what the comparison methods are given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array

from um2l.checks import check_count
from um2l.kernels.arrays import Array, dense

Seed = int | np.random.Generator | None

_HELD_OUT_SHARE = 0.2


def check_counts(estimator: Any, *names: str) -> None:
    for name in names:
        check_count(name, getattr(estimator, name))


def checked_items(items: Any, n_features: int | None = None) -> Array:
    if items is None:
        raise ValueError("Pass the items' features as items=.")
    items = dense(check_array(items, accept_sparse="csr", dtype=np.float64, input_name="items"))
    if n_features not in (None, items.shape[1]):
        raise ValueError(f"items has {items.shape[1]} features, but the model has {n_features}.")
    return items


def feature_scales(items: Array) -> Array:
    """Standard deviations, with 1 for a constant feature."""
    return StandardScaler().fit(items).scale_


def checked_positions(rows: ArrayLike | None, width: int, n_items: int) -> Array:
    name = {2: "pairs", 3: "triplets"}[width]
    rows = np.asarray(rows)
    if rows.ndim != 2 or rows.shape[1] != width or rows.dtype.kind not in "iu" or not len(rows):
        raise ValueError(
            f"{name} must be item positions of shape (n, {width}), got {rows.dtype} of shape "
            f"{rows.shape}."
        )
    if rows.min() < 0 or rows.max() >= n_items:
        raise ValueError(
            f"{name} hold positions from {rows.min()} to {rows.max()}, but there are {n_items} "
            "items."
        )
    return rows.astype(np.int64)


def checked_links(y: ArrayLike | None, n_pairs: int) -> Array:
    """Labels 1/0, +1/-1 or booleans, as booleans."""
    y = np.asarray(y)
    if y.shape != (n_pairs,) or not np.isin(y, (-1, 0, 1)).all():
        raise ValueError(f"y must give each of the {n_pairs} pairs a 1 (link), or a 0 or -1.")
    if (y > 0).all() or (y <= 0).all():
        raise ValueError("y must hold both links and non-links.")
    return y > 0


def held_out(kinds: Array, rng: np.random.Generator) -> Array:
    """Mark a fifth of the constraints of each kind, on which settings are chosen."""
    marked = np.zeros(len(kinds), dtype=bool)
    for kind in np.unique(kinds):
        rows = rng.permutation(np.flatnonzero(kinds == kind))
        if len(rows) < 2:
            raise ValueError("Tuning needs at least two constraints of each kind.")
        marked[rows[: max(1, round(_HELD_OUT_SHARE * len(rows)))]] = True
    return marked


def settings(name: str, value: float | str, grid: tuple[float, ...]) -> tuple[float, ...]:
    """The values of a hyper-parameter to try: the one given, or `grid` for "auto"."""
    if value == "auto":
        return grid
    if isinstance(value, str) or not 0 <= value < np.inf:
        raise ValueError(f"{name} must be 'auto' or a number of at least 0, got {value!r}.")
    return (float(value),)
