"""What text and tags have in common: a string a cell, which is cut into tokens on demand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.checks import check_choice
from um2l.columns.base import Column
from um2l.columns.tokens import hashed
from um2l.files.cells import TEXT
from um2l.kernels.arrays import Array

_MOST_SHOWN = 60


@dataclass(frozen=True, eq=False)
class StringColumn(Column):
    """`cells` is a pandas array of strings, with "" for a blank."""

    cuts: ClassVar[Mapping[str, Callable[[str], list[str]]]]

    def tokens(self, cut: str) -> sparse.csr_array:
        """Counts of hashed tokens, (n, 2**30), for one of `cuts`. A blank is an empty row."""
        check_choice("cut", cut, self.cuts)
        return hashed(self.cells.tolist(), self.cuts[cut])

    @cached_property
    def lengths(self) -> Array:
        return pd.Series(self.cells).str.len().to_numpy(np.int32)

    def joined(self, other: Self) -> Self:
        both = pd.concat([pd.Series(self.cells), pd.Series(other.cells)])
        return replace(self, cells=both.array)

    def blanks(self) -> Array:
        return (self.lengths == 0)[:, None]

    def describe(self, rows: Array, name: str) -> Array:
        return np.array([self._shown(cell) for cell in self.cells[rows].tolist()], object)

    def _shown(self, cell: str) -> str:
        start = " ".join(cell.split())
        return start if len(start) <= _MOST_SHOWN else start[: _MOST_SHOWN - 3] + "..."

    def to_tree(self) -> dict[str, Any]:
        text = np.frombuffer("".join(self.cells.tolist()).encode(), np.uint8)
        return super().to_tree() | {"cells": {"utf8": text, "lengths": self.lengths}}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        text, ends = tree["cells"]["utf8"].tobytes().decode(), tree["cells"]["lengths"].cumsum()
        cells = [text[start:end] for start, end in pairwise([0, *ends.tolist()])]
        return super().from_tree(tree | {"cells": pd.array(cells, dtype=TEXT)})
