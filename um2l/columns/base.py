"""What every kind of column can do, and the untyped table that it reads its cells from."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.files.cells import Spelling, as_text, name_cell
from um2l.kernels.arrays import Array, Features

Rows = Array | slice

MAX_CELL_LENGTH = 1_000_000
# A value or word that fewer items hold may point to a person, and is kept only with the items.
FEWEST_HOLDERS = 5


@dataclass(frozen=True, eq=False)
class Column(ABC):
    """The stored `cells` of one of the user's columns, or of several that belong together.

    A kind chooses the form of its cells. The defaults suit an array with a row for each item,
    and give no features. Further fields hold its notation and what it learned, as JSON values.
    """

    kind: ClassVar[str]
    reads_lists: ClassVar[bool] = False
    has_one_unit: ClassVar[bool] = False  # its features are coordinates, to be scaled together

    names: list[str]
    cells: Any

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        """Whether a column of this dtype may be of this kind, and of none that says no."""
        return False

    @classmethod
    @abstractmethod
    def read(cls, source: Untyped, names: list[str]) -> Sequence[Self]:
        """Store those of the offered columns that are declared, or look, to be of this kind.

        They come together, because one column may show how another is written.
        """

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        """All the cells, with what `rows` alone teach. What the user should know joins `notes`."""
        return self

    def holding(self, other: Column) -> Self:
        """The cells of `other`, under this column's notation and what it has learned."""
        return replace(self, cells=other.cells)

    def remarks(self) -> list[str]:
        """What the user should know about cells that were not learned from."""
        return []

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    def take(self, rows: Rows) -> Self:
        return replace(self, cells=self.cells[rows])

    def shuffled(self, name: str, order: Array) -> Self:
        """With the user's column `name`, and any that only count along with it, in this order."""
        return self.take(order)

    def without_rows(self) -> Self:
        """What it has learned, less any value that under `FEWEST_HOLDERS` of its rows hold."""
        return self.take(slice(0))

    def joined(self, other: Self) -> Self:
        return replace(self, cells=np.concatenate([self.cells, other.cells]))

    def equals(self, other: Self) -> Array:
        """Which rows hold the same in both."""
        if sparse.issparse(self.cells) or sparse.issparse(other.cells):
            return (
                np.diff((sparse.csr_array(self.cells) != sparse.csr_array(other.cells)).indptr) == 0
            )
        ours, theirs = np.asarray(self.cells), np.asarray(other.cells)
        if ours.dtype.kind == theirs.dtype.kind == "f":  # a table may have passed through float32
            is_close = np.isclose(ours, theirs, rtol=2e-7, atol=0, equal_nan=True)
            return np.asarray(is_close.all(axis=tuple(range(1, ours.ndim))))
        is_filled = ~pd.isna(ours) & ~pd.isna(theirs)
        is_same = pd.isna(ours) == pd.isna(theirs)
        is_same[is_filled] = ours[is_filled] == theirs[is_filled]
        return np.asarray(is_same.all(axis=tuple(range(1, is_same.ndim))))

    def blanks(self) -> Array:
        """Which cells are blank, (n, len(names))."""
        return np.asarray(pd.isna(self.cells)).reshape(len(self), len(self.names))

    @property
    def feature_names(self) -> list[str]:
        return []

    @property
    def feature_sources(self) -> list[str]:
        """The user's column behind each feature."""
        return self.names[:1] * len(self.feature_names)

    def encode(self) -> Features:
        """The features for the margin objective and the classifier, with NaN for a blank."""
        return np.empty((len(self), 0))

    @abstractmethod
    def describe(self, rows: Array, name: str) -> Array:
        """What `rows` hold in the user's column `name`, as text; "" for a blank."""

    def to_tree(self) -> dict[str, Any]:
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        # In a list, a dictionary is one JSON value, whatever its keys.
        return {"kind": self.kind, "cells": state.pop("cells"), "state": [state]}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        return cls(cells=tree["cells"], **tree["state"][0])


@dataclass
class Untyped:
    """A table as it was given. `declared` has the kinds that are known beforehand, and `earlier`
    the training columns, whose notation a few new rows cannot show. `nested` are the columns that
    hold lists. All go by name.
    """

    frame: pd.DataFrame
    dtypes: Mapping[str, Any]
    declared: Mapping[str, str]
    earlier: Mapping[str, Any]
    spelling: Spelling
    nested: Collection[str] = ()
    _texts: dict[str, pd.Series] = field(default_factory=dict)

    def text(self, name: str) -> pd.Series:
        """A column as trimmed text, which is made once however many kinds look at it."""
        if name not in self._texts:
            text = self._texts[name] = as_text(self.frame[name])
            if (lengths := text.str.len().to_numpy(np.int64)).max(initial=0) > MAX_CELL_LENGTH:
                raise ValueError(
                    f"{name_cell(text, lengths == lengths.max())}, which has {lengths.max():,} "
                    f"characters, and the limit is {MAX_CELL_LENGTH:,}: shorten it."
                )
        return self._texts[name]

    def earlier_groups(self, names: list[str]) -> list[list[str]]:
        """These columns, grouped as they were in training."""
        groups = {self.earlier[n].names[0]: self.earlier[n].names for n in names if self.earlier}
        return list(groups.values())


def is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | set | frozenset | np.ndarray)


def agreed(evidence: Sequence[Any]) -> Any:
    """What all the columns that show anything show, or None."""
    distinct = set(evidence) - {None}
    return distinct.pop() if len(distinct) == 1 else None
