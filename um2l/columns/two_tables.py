"""Two tables as one: their columns paired up, and their rows one after the other."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from um2l.columns.reading import as_numbers, as_pandas, check_kinds, type_frame, type_like
from um2l.columns.table import TypedTable
from um2l.columns.tokens import hashed, words
from um2l.files.cells import Spelling, as_text, fold
from um2l.files.tables import naming
from um2l.kernels.arrays import Array, dense
from um2l.kernels.pairs import sparse_overlaps

_LABELS = "items", "other_items"
_LINKS_READ, _MOST_COLUMNS_TRIED = 500, 50
#: Two columns hold the same thing if links differ in them by this much less than other pairs do.
_CLOSER_BY = 0.3


def as_frames(first: Any, other: Any) -> list[Any]:
    """Two DataFrames, or else two matrices of one width."""
    tables = [as_pandas(first), as_pandas(other)]
    if not any(isinstance(table, pd.DataFrame) for table in tables):
        tables = [as_numbers(table) for table in tables]
        if tables[0].shape[1] == tables[1].shape[1]:
            return tables
    if any(map(sparse.issparse, tables)):
        raise ValueError("If items or other_items is sparse, both must be matrices of one width.")
    return [
        table if isinstance(table, pd.DataFrame) else pd.DataFrame(table).add_prefix(prefix)
        for table, prefix in zip(tables, "xy", strict=True)
    ]


def type_two(
    tables: Sequence[Any],
    links: Array,
    kinds: Mapping[str, str],
    spellings: Sequence[Spelling | None] = (None, None),
    missing: Sequence[str] = (),
    labels: Sequence[Any] = _LABELS,
) -> TypedTable:
    """`links` have a position in each table. They pair up the columns whose names differ.

    An error names its table by one of the `labels`.
    """
    if not isinstance(tables[0], pd.DataFrame):
        first, other = (TypedTable.of_matrix(t, pd.RangeIndex(t.shape[0])) for t in tables)
        return on_side(first, 0).joined(on_side(other, 1))
    frames = [table.rename(columns=str) for table in tables]
    if n_bare := sum(frame.columns.empty for frame in frames):
        if n_bare == 1:
            message = (
                "One table has no columns to compare with the other's, so only the links count."
            )
            warnings.warn(message, stacklevel=4)
        return two_of_ids(*(frame.index for frame in frames))
    if empty := [frame.shape for frame in frames if not len(frame)]:
        raise ValueError(f"One of the two tables is empty: it has shape {empty[0]}.")
    check_kinds(kinds, [name for frame in frames for name in frame.columns])
    partners = _partners(frames, links)
    names = [{name: name for name in frames[0]}, {n: partners.get(n, n) for n in frames[1]}]
    kinds = {names[1].get(name, name): kind for name, kind in kinds.items()}
    frames[1] = frames[1].rename(columns=partners)
    # A column's kind is told by the first table that fills it.
    unfilled = [name for name in partners.values() if (as_text(frames[0][name]) == "").all()]
    told = [name for name in partners.values() if name not in unfilled]
    own = [frames[0].drop(columns=unfilled), frames[1].drop(columns=told)]

    def typed(side: int, frame: pd.DataFrame, earlier: Any = None) -> TypedTable:
        own_kinds = {name: kind for name, kind in kinds.items() if name in frame}
        with naming(labels[side]):
            return type_frame(frame, own_kinds, spellings[side], earlier, missing)

    alone = [typed(side, frame) for side, frame in enumerate(own) if len(frame.columns)]
    earlier = {name: column for each in alone for column in each.columns for name in column.names}
    kinds = {name: column.kind for name, column in earlier.items()}
    columns = [name for each in alone for name in each.names]
    is_whole = len(columns) == own[0].shape[1]
    first = alone[0] if is_whole else typed(0, frames[0].reindex(columns=columns), earlier)
    other = typed(1, frames[1].reindex(columns=columns), earlier)
    headings = [{joint: name for name, joint in each.items()} for each in names]
    return replace(on_side(first, 0).joined(on_side(other, 1)), headings=headings)


def type_side(earlier: TypedTable, side: int, items: Any) -> TypedTable:
    """New rows for one of the two tables of `earlier`."""
    items, label = as_pandas(items), _LABELS[side]
    if earlier.is_matrix:
        matrix = as_numbers(items)
        if matrix.shape[1] != len(earlier.names):
            raise ValueError(f"{label} must have {len(earlier.names)} columns; got {matrix.shape}.")
        ids = items.index if isinstance(items, pd.DataFrame) else pd.RangeIndex(matrix.shape[0])
        return on_side(earlier.holding(TypedTable.of_matrix(matrix, ids)), side)
    joint, own = map(list, zip(*earlier.headings[side].items(), strict=True))
    if not isinstance(items, pd.DataFrame):
        items = pd.DataFrame(dense(items) if sparse.issparse(items) else items)
        items = items.set_axis(own, axis=1) if items.shape[1] == len(own) else items
    if (given := [str(name) for name in items.columns]) != own:
        raise ValueError(f"The columns of {label} must be {own}; got {given}.")
    frame = items.set_axis(joint, axis=1).reindex(columns=earlier.names)
    return on_side(type_like(earlier, frame), side)


def two_of_ids(first: pd.Index, other: pd.Index) -> TypedTable:
    return on_side(TypedTable.of_ids(first), 0).joined(on_side(TypedTable.of_ids(other), 1))


def on_side(table: TypedTable, side: int) -> TypedTable:
    return replace(table, is_other=np.full(len(table), bool(side)))


def _partners(frames: list[pd.DataFrame], links: Array) -> dict[str, str]:
    """For columns of the second table, the column of the first that holds the same thing."""
    first, other = (frame.columns.tolist() for frame in frames)
    by_spelling = {fold(name): name for name in first if name not in other}
    partners = {name: name for name in other if name in first}
    for name in other:
        if name not in partners and fold(name) in by_spelling:
            partners[name] = by_spelling.pop(fold(name))
    left = [name for name in first if name not in partners.values()][:_MOST_COLUMNS_TRIED]
    right = [name for name in other if name not in partners][:_MOST_COLUMNS_TRIED]
    rows = np.random.default_rng(0).permutation(links)[:_LINKS_READ]
    cells = [
        {name: _Sample(frame[name].iloc[ends]) for name in names}
        for frame, ends, names in zip(frames, rows.T, (left, right), strict=True)
    ]
    gains = {(a, b): cells[0][a].closer_to(cells[1][b]) for a, b in product(left, right)}
    for (a, b), gain in sorted(gains.items(), key=lambda each: -each[1]):
        if gain > _CLOSER_BY and b not in partners and a not in partners.values():
            partners[b] = a
    return partners


class _Sample:
    """One column at one end of some links: as numbers if it holds them, and as words."""

    def __init__(self, cells: pd.Series) -> None:
        text = as_text(cells)
        self.numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
        self.is_filled = (text != "").to_numpy(bool)
        self.is_numeric = bool(np.isfinite(self.numbers[self.is_filled]).all())
        self.words = normalize(hashed(text.tolist(), words)) if len(text) else None

    def closer_to(self, other: _Sample) -> float:
        """By what share the links differ less than chance pairs, after two standard errors."""
        rows = np.flatnonzero(self.is_filled & other.is_filled)
        if len(rows) < 2 or self.is_numeric != other.is_numeric:
            return 0.0
        first, second = np.tile(rows, 2), np.append(rows, np.roll(rows, 1))
        if self.is_numeric:
            gaps = np.abs(self.numbers[first] - other.numbers[second])
            gaps = gaps.clip(max=np.quantile(gaps[len(rows) :], 0.9))
        else:
            both = sparse.vstack([self.words, other.words], "csr")
            gaps = (
                1 - sparse_overlaps(both, np.column_stack([first, len(self.numbers) + second]))[0]
            )
        linked, chance = gaps.reshape(2, -1)
        sure = np.mean(chance - linked) - 2 * np.std(chance - linked) / np.sqrt(len(rows))
        return float(sure / (chance.mean() + 1e-6))
