"""The two indexes that propose partners. Both answer with places in their pool, or -1."""

from typing import Any

import numpy as np
from scipy import sparse

from um2l.fitting.finding.sketches import Part, Sketch
from um2l.kernels.arrays import Array, renumbered, spans

_ITEMS_PER_CELL, _SAMPLED_PER_CELL = 256, 24
_ROWS_AT_ONCE = 2**15
_MOST_COLUMNS = 2**22
#: For each partner that is asked for, a query reads so many points, and so many holders of tokens.
_POINTS_READ, _HOLDERS_READ = 32, 96


class PointIndex:
    """The nearest points of a sketch, among those in the cells around a query."""

    def __init__(self, sketch: Sketch, pool: Array) -> None:
        import faiss  # small tables never need it

        faiss.omp_set_num_threads(1)
        n_cells = len(pool) // _ITEMS_PER_CELL + 1
        sample = sketch.points(pool[:: _ITEMS_PER_CELL // _SAMPLED_PER_CELL])
        self._faiss: Any = faiss
        self._sketch = sketch
        self._index: Any = self._faiss.index_factory(sample.shape[1], f"IVF{n_cells},SQ8")
        self._index.cp.min_points_per_centroid = 1
        self._index.train(sample)
        for block in spans(len(pool), _ROWS_AT_ONCE):
            self._index.add(sketch.points(pool[block]))

    def __call__(self, queries: Array, count: int) -> Array:
        self._faiss.omp_set_num_threads(1)  # it is kept for each thread
        effort = self._faiss.SearchParametersIVF(nprobe=count * _POINTS_READ // _ITEMS_PER_CELL + 2)
        return np.asarray(self._index.search(self._sketch.aims(queries), count, params=effort)[1])


class TokenIndex:
    """The largest products over words and values. A query reads its rarest ones first."""

    def __init__(self, parts: list[Part], pool: Array) -> None:
        self._parts = parts
        self._holders = sparse.vstack([self._rows(part, pool).T.tocsr() for part in parts], "csr")
        self._counts = np.diff(self._holders.indptr)

    def __call__(self, queries: Array, count: int) -> Array:
        rows = sparse.hstack([self._rows(part, queries) for part in self._parts], "csr")
        owners = np.arange(len(queries)).repeat(np.diff(rows.indptr))
        order = np.argsort(owners << 32 | self._counts[rows.indices])
        read = np.append(0, self._counts[rows.indices[order]].cumsum())
        rows.data[order[read[1:] - read[rows.indptr[owners]] > count * _HOLDERS_READ]] = 0
        rows.eliminate_zeros()
        return padded(largest_products(rows, self._holders, count), count)

    @staticmethod
    def _rows(part: Part, rows: Array) -> sparse.csr_array:
        whole = sparse.csr_array(part.rows)
        some, width = whole[rows], min(whole.shape[1], 4 * whole.nnz + 1, _MOST_COLUMNS)
        values = (some.data * np.sqrt(part.slope)).astype(np.float32)
        return sparse.csr_array((values, some.indices % width, some.indptr), (len(rows), width))


def largest_products(
    left: sparse.csr_array, right: sparse.csr_array, count: int
) -> sparse.csr_array:
    """`left @ right`, with only the `count` largest entries of each row."""
    from sparse_dot_topn import sp_matmul_topn

    used, places = renumbered(left.indices)  # the library copies all of `right` that it is given
    left, right = (
        sparse.csr_array((left.data, places, left.indptr), (left.shape[0], len(used))),
        right[used],
    )
    both = (sparse.csr_matrix(each, dtype=np.float32) for each in (left, right))
    return sparse.csr_array(sp_matmul_topn(*both, top_n=count))


def padded(rows: sparse.csr_array, count: int) -> Array:
    """The columns of each row's entries, (n, count), filled up with -1."""
    columns = np.full((rows.shape[0], count), -1)
    columns[np.arange(count) < np.diff(rows.indptr)[:, None]] = rows.indices
    return columns
