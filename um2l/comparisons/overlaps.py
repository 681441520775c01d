"""Words, tags and other sparse rows, compared by what two items both hold."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from um2l.columns.base import FEWEST_HOLDERS
from um2l.comparisons.base import BLANK, WIDE, Comparer, Comparison, Layout, or_blank
from um2l.comparisons.cells import Cells
from um2l.kernels.arrays import Array, Features, dense
from um2l.kernels.pairs import sparse_overlaps


@dataclass(frozen=True, eq=False)
class OverlapComparer(Comparer):
    """Compares TF-IDF rows. `cut` says how text becomes tokens; "values" takes numbers as they are.

    `common` are the tokens that are not rare, and `rarities` their weights, followed by that of
    all others. If `is_topical`, the tokens say what an item is about; others only help to match it.
    """

    cut: str
    is_topical: bool
    common: Array
    rarities: Array

    @classmethod
    def fit(cls, columns: Array, cells: Cells, cut: str, is_topical: bool) -> Self:
        rows = _tokens(cells, columns, cut)
        held, counts = np.unique(rows.indices, return_counts=True)
        is_common = counts >= FEWEST_HOLDERS
        rarities = 1 + np.log(
            (rows.shape[0] + FEWEST_HOLDERS) / np.append(counts[is_common], FEWEST_HOLDERS / 2)
        )
        comes_weighted = cut == "values" and (rows.data % 1).any()
        return cls(columns, cut, is_topical, held[is_common], rarities ** (not comes_weighted))

    def comparisons(self) -> list[Comparison]:
        cosine = Comparison(f"cosine of {self.cut}", is_basic=True, is_plain=self.is_topical)
        others = (Comparison(f"{name} of {self.cut}") for name in ("root cosine", "containment"))
        return [cosine, *others, BLANK]

    def prepare(self, cells: Cells) -> sparse.csr_array:
        rows = _tokens(cells, self.columns, self.cut)
        rows.data *= self.rarities[self._places(rows)]
        return normalize(rows, copy=False)

    def steps(self, items: sparse.csr_array, pairs: Array, wanted: Array) -> Array:
        cosine, contained = sparse_overlaps(items, pairs)
        # An empty text is unknown, but a row of zeros is known to share nothing.
        is_blank = (np.diff(items.indptr) == 0) & (self.cut != "values")
        values = [1 - cosine, 1 - np.sqrt(cosine.clip(0)), 1 - contained]
        return or_blank(values, is_blank, pairs)[wanted]

    def layouts(self, items: sparse.csr_array) -> list[Layout]:
        return [Layout([each.name for each in self.comparisons()], items)]

    def traits(self, items: sparse.csr_array) -> list[Features]:
        sizes = np.diff(items.indptr)
        return [np.column_stack([np.log1p(sizes), sizes == 0])] if self.is_topical else []

    def holdings(self, items: sparse.csr_array) -> sparse.csr_array | None:
        if self.cut == "pieces":
            return None
        held, places = np.unique(items.indices, return_inverse=True)
        ones = np.ones_like(items.data)
        return sparse.csr_array((ones, places, items.indptr), (items.shape[0], max(1, len(held))))

    def points(self, items: sparse.csr_array) -> Features | None:
        if not self.is_topical or len(self.common) < WIDE:
            return None
        shape = (items.shape[0], len(self.common) + 1)
        return sparse.csr_array((items.data, self._places(items), items.indptr), shape)[:, :-1]

    def agreements(self, items: sparse.csr_array, pairs: Array) -> Array | None:
        if self.cut != "values":
            return None
        first, second = (dense(items[side]) for side in pairs.T)
        return np.where(first * second > 0, first * second, -((first - second) ** 2))

    def _places(self, rows: sparse.csr_array) -> Array:
        places = pd.Index(self.common, rows.indices.dtype).get_indexer(rows.indices)
        places[places < 0] = len(self.common)
        return np.asarray(places)


def _tokens(cells: Cells, columns: Array, cut: str) -> sparse.csr_array:
    given = cells.numbers(columns) if cut == "values" else cells.tokens(columns, cut)
    rows = sparse.csr_array(given, dtype=np.float32, copy=True)
    rows.data = np.nan_to_num(rows.data) if cut == "values" else 1 + np.log(rows.data)
    rows.eliminate_zeros()
    rows.sort_indices()
    # Or every block of pairs would convert them anew.
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows, np.int32)
    return rows
