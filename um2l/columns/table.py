"""The typed table: columns with their stored cells, and the items' ids."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.checks import check_memory
from um2l.columns.base import Column, Rows
from um2l.columns.kinds import KINDS
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.number import NumberColumn
from um2l.columns.wild import Bounds
from um2l.kernels.arrays import Array, Features, renumbered

_BYTES_A_FEATURE = 16  # the encoded table, and its scaled copy
_MOST_BLANKS_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class TypedTable:
    """`names` are the user's columns in their order; each is in one of `columns`.

    `ids` is None where items go by position. `is_matrix` says that the names are made up, for an
    array. `notes` tell what `learn` found. `missing` are the values that the user declared blank.

    It may hold two tables, whose ids may overlap. Then `is_other` marks the second one's rows, and
    `headings` has, for each table, its own name for each of the columns that it has.
    """

    names: list[str]
    columns: list[Column]
    ids: pd.Index | None = None
    is_matrix: bool = False
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    is_other: Array | None = None
    headings: list[dict[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, names: list[str], columns: list[Column], ids: pd.Index | None = None) -> Self:
        """With the columns put in the user's order."""
        position = {name: at for at, name in enumerate(names)}
        return cls(names, sorted(columns, key=lambda column: position[column.names[0]]), ids)

    @classmethod
    def of_matrix(
        cls, matrix: Features, ids: pd.Index | None = None, bounds: Bounds | None = None
    ) -> Self:
        names = _made_up_names(matrix.shape[1])
        block = NumberColumn(names, matrix, digits=6, bounds=bounds or {})
        return cls(names, [block], ids, is_matrix=True)

    @classmethod
    def of_ids(cls, ids: pd.Index) -> Self:
        """Items with no features."""
        return cls.of_matrix(np.empty((len(ids), 0)), ids)

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def is_sparse(self) -> bool:
        return self.is_matrix and sparse.issparse(self.columns[0].cells)

    @property
    def item_names(self) -> pd.Index:
        """The ids, or else the positions."""
        return pd.RangeIndex(len(self)) if self.ids is None else self.ids

    def side(self, number: int) -> Array:
        """The rows of the first table, or of the second. All rows, if there is only one."""
        if self.is_other is None:
            return np.arange(len(self))
        return np.flatnonzero(self.is_other == number)

    def take(self, rows: Rows) -> Self:
        ids = None if self.ids is None else self.ids[rows]
        is_other = None if self.is_other is None else self.is_other[rows]
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, ids=ids, is_other=is_other)

    def shuffled(self, name: str, order: Array) -> Self:
        columns = [c.shuffled(name, order) if name in c.names else c for c in self.columns]
        return replace(self, columns=columns)

    def column_of(self, name: str) -> Any:
        return next(column for column in self.columns if name in column.names)

    def without_rows(self) -> Self:
        """No row and no id, and no value or word that only a few rows hold."""
        columns = [column.without_rows() for column in self.columns]
        return replace(self.take(slice(0)), columns=columns, ids=None)

    def named_by(self, positions: Array) -> tuple[Self, Array]:
        """Only the rows that `positions` name, and the same positions among those."""
        used, local = renumbered(positions)
        return self if len(used) == len(self) else self.take(used), local

    def joined(self, other: Self) -> Self:
        """These rows and then those of `other`, in which equal cells are stored alike."""
        both = zip(self.columns, self.holding(other).columns, strict=True)
        ids = None if self.ids is None or other.ids is None else self.ids.append(other.ids)
        columns, is_other = [ours.joined(theirs) for ours, theirs in both], None
        if self.is_other is not None and other.is_other is not None:
            is_other = np.append(self.is_other, other.is_other)
        return replace(self, columns=columns, ids=ids, is_other=is_other)

    def positions_of(self, other: Self, may_differ: bool = False) -> Array:
        """Where each row of `other` stands here, with the same id and the same cells; else -1.

        If its cells `may_differ`, the id alone counts, unless the ids are only row numbers that
        happen to recur: whole numbers, under most of which the cells are not the same.
        """
        ours, theirs = self.item_names, other.item_names
        if ours.dtype != theirs.dtype:  # the command line has every id as text
            ours, theirs = ours.astype(str), theirs.astype(str)
        positions = np.full(len(other), -1)
        for number in range(1 + (self.is_other is not None)):
            here, there = self.side(number), other.side(number)
            if (known := ours[here]).is_unique:
                positions[there] = np.append(here, -1)[known.get_indexer(theirs[there])]
        rows = np.flatnonzero(positions >= 0)
        both = zip(self.take(positions[rows]).columns, other.take(rows).columns, strict=True)
        is_changed = ~np.all([own.equals(given) for own, given in both], axis=0)
        are_numbers = (
            other.item_names.dtype.kind in "iu" or theirs[rows].astype(str).str.isdigit().all()
        )
        if not may_differ or (are_numbers and 2 * is_changed.sum() > len(rows)):
            positions[rows[is_changed]] = -1
        return positions

    def learn(self, rows: Rows = slice(None)) -> Self:
        """The whole table, with the categories and the left-out columns that `rows` alone give."""
        notes = [
            f"Column {own!r} of the other table is compared with {joint!r}."
            for headings in self.headings
            for joint, own in headings.items()
            if own != joint
        ]
        columns = [column.learn(rows, notes) for column in self.columns]
        if all(isinstance(column, LeftOutColumn) for column in columns):
            raise ValueError(f"No column can serve as a feature. {' '.join(notes)}")
        learned = replace(self, columns=columns)
        return replace(learned, notes=notes if self.is_matrix else notes + learned._blanks(rows))

    def holding(self, other: Self) -> Self:
        """The rows of `other`, a table of the same columns, under what this one has learned."""
        both = list(zip(self.columns, other.columns, strict=False))
        if self.names != other.names or any(
            ours.names != theirs.names or ours.kind not in (theirs.kind, LeftOutColumn.kind)
            for ours, theirs in both
        ):
            raise ValueError(f"The columns must be {self.names}, each of its kind in training.")
        columns = [ours.holding(theirs) for ours, theirs in both]
        return replace(self, columns=columns, ids=other.ids, is_other=other.is_other)

    def describe(self, rows: Array, name: str) -> Array:
        """What `rows` hold in one of the user's columns, as text; "" for a blank."""
        return self.column_of(name).describe(rows, name)

    @property
    def feature_names(self) -> Array:
        names = np.array([name for each in self.columns for name in each.feature_names], object)
        return names[np.argsort(self._unsorted_sources, kind="stable")]

    @property
    def sources(self) -> Array:
        """The position of the user's column behind each feature. Features come in that order."""
        return np.sort(self._unsorted_sources)

    @property
    def sources_of_one_unit(self) -> list[int]:
        """The positions of the user's columns whose features are to be scaled together."""
        return [self.names.index(each.names[0]) for each in self.columns if each.has_one_unit]

    def encoded(self) -> Features:
        """The features, (n, d). A lone block of numbers is returned as it is; others are built."""
        if len(self.columns) == 1 and isinstance(self.columns[0], NumberColumn):
            return self.columns[0].encode()
        places = np.argsort(np.argsort(self._unsorted_sources, kind="stable"))
        check_memory(
            _BYTES_A_FEATURE * len(self) * len(places),
            f"Encoding {len(self):,} rows as {len(places):,} columns",
            "Use fewer rows, or leave out the columns with the most categories.",
        )
        encoded = np.empty((len(self), len(places)))
        for features in (column.encode() for column in self.columns):
            own, places = np.split(places, [features.shape[1]])
            is_run = len(own) and own[-1] - own[0] == len(own) - 1  # a slice is filled sooner
            encoded[:, slice(own[0], own[-1] + 1) if is_run else own] = features
        return encoded

    def to_tree(self) -> dict[str, Any]:
        """All but the ids, for HDF5."""
        shared = {"notes": self.notes, "is_other": self.is_other, "headings": self.headings}
        if self.is_matrix:
            block = self.columns[0].to_tree()
            bounds = block["state"][0]["bounds"]
            return {"matrix": block["cells"], "bounds": [bounds]} | shared
        columns = {str(at): column.to_tree() for at, column in enumerate(self.columns)}
        return {"names": self.names, "missing": self.missing, "columns": columns} | shared

    @classmethod
    def from_tree(cls, tree: dict[str, Any], ids: pd.Index | None) -> Self:
        shared = {name: tree[name] for name in ("notes", "is_other", "headings") if name in tree}
        if "matrix" in tree:
            return replace(cls.of_matrix(tree["matrix"], ids, *tree["bounds"]), **shared)
        kinds = {kind.kind: kind for kind in KINDS}
        columns = [kinds[each["kind"]].from_tree(each) for each in tree["columns"].values()]
        return replace(cls.of(tree["names"], columns, ids), missing=tree["missing"], **shared)

    @cached_property
    def _unsorted_sources(self) -> Array:
        if self.is_matrix:
            return np.arange(len(self.names))
        position = {name: at for at, name in enumerate(self.names)}
        return np.array([position[n] for each in self.columns for n in each.feature_sources], int)

    def _blanks(self, rows: Rows) -> list[str]:
        counts: dict[str, int] = {}
        for column in self.columns:
            blanks = column.blanks()
            for number, own in enumerate(self.headings):  # a table's lack of a column is no blank
                blanks = blanks & ~np.outer(self.is_other == number, ~np.isin(column.names, [*own]))
            counts |= zip(column.names, blanks[rows].sum(axis=0).tolist(), strict=True)
        listed = [f"{counts[name]:,} in {name!r}" for name in self.names if counts[name]]
        if (n_more := len(listed) - _MOST_BLANKS_LISTED) > 0:
            listed[_MOST_BLANKS_LISTED:] = [f"and more in {n_more:,} column{'s' * (n_more > 1)}"]
        return [f"Blank cells ({', '.join(listed)}) never make two items alike."] if listed else []


@lru_cache(maxsize=8)
def _made_up_names(count: int) -> list[str]:
    return [f"x{at}" for at in range(count)]
