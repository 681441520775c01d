"""Items and the pairs among them, with what every evaluation on them can reuse."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array, Features, aligned, dense, spans, squared_lengths
from um2l.kernels.pairs import gather_forces, incidence, squared_differences
from um2l.kernels.simd import WIDTH, vectors_for
from um2l.kernels.threads import in_parallel

_ROWS_PER_BLOCK = 1024
_MOST_ROW_BLOCKS = 32
_MOST_CACHED_BYTES = 2**29

type _Cache = dict[tuple[int, int], Features]


class PairGraph:
    """`features`, (n, d) dense or CSR, whose precision every product follows, and `pairs`."""

    def __init__(self, features: Features, pairs: Array, reused: bool = True) -> None:
        self.features = features
        self.pairs = np.ascontiguousarray(pairs, np.uint32)
        self.dtype = features.dtype
        self.reused = reused
        self._squared: _Cache = {}
        self._overlapping: _Cache = {}

    @cached_property
    def row_blocks(self) -> list[tuple[slice, Features]]:
        n_items = self.features.shape[0]
        size = max(_ROWS_PER_BLOCK, n_items // _MOST_ROW_BLOCKS + 1)
        return [(rows, self.features[rows]) for rows in spans(n_items, size)]

    @cached_property
    def _rows(self) -> Array:
        return np.ascontiguousarray(self.features)

    @cached_property
    def mean_squares(self) -> Array:
        return squared_lengths(self.features.T) / self.features.shape[0]

    @cached_property
    def padded(self) -> Array:
        """The features, dense, with zeros up to a whole number of vectors."""
        n_items, size = self.features.shape
        width = WIDTH * len(vectors_for(size))
        padded = aligned((n_items, -(-size // width) * width), self.dtype)
        padded[:, :size], padded[:, size:] = dense(self.features), 0
        return padded

    @cached_property
    def _incidence(self) -> tuple[Array, Array]:
        return incidence(self.pairs, self.features.shape[0], 2)

    @cached_property
    def outgoing(self) -> tuple[Array, Array]:
        return incidence(self.pairs, self.features.shape[0], 1)

    def embed(
        self, factors: Array, then: Callable[[slice, Array], None] = lambda rows, embedded: None
    ) -> Array:
        """Every item under all of `factors`, (K, r, d), in one product: (n, K, r).

        `then` is shown each block of rows while it is still in the cache.
        """
        n_metrics, rank, n_features = factors.shape
        columns = np.ascontiguousarray(factors.reshape(-1, n_features).T, self.dtype)
        embedded = aligned((self.features.shape[0], n_metrics * rank), self.dtype)

        def fill(block: tuple[slice, Features]) -> None:
            rows, features = block
            if isinstance(features, np.ndarray):
                np.matmul(features, columns, out=embedded[rows])
            else:
                embedded[rows] = features @ columns
            then(rows, embedded[rows].reshape(-1, n_metrics, rank))

        in_parallel(fill, self.row_blocks)
        return embedded.reshape(-1, n_metrics, rank)

    def pull_back(self, embedded: Array, slopes: Array) -> Array:
        """Sum of slope x (z_i - z_j)(x_i - x_j)' over the pairs, for each metric: (K, r, d)."""
        entries, starts = self._incidence
        embedded = np.ascontiguousarray(embedded, self.dtype)

        def partial_sum(block: tuple[slice, Features]) -> Array:
            rows, features = block
            forces = np.zeros(embedded[rows].shape, self.dtype)
            gather_forces(embedded, slopes, entries, starts, rows.start, forces)
            return forces.reshape(len(forces), -1).T @ features

        first, *others = in_parallel(partial_sum, self.row_blocks)
        return sum(others, first).reshape(*embedded.shape[1:], -1)

    def weigh(self, weights: Array) -> Callable[[slice], Array]:
        """The squared distances, (p, K), of a block of pairs under feature `weights`, (d, K)."""
        if not self._by_overlap:
            return lambda span: self.squared_differences(span) @ weights
        lengths = self._squares @ weights

        def distances(span: slice) -> Array:
            first, second = self.pairs[span].T
            return (lengths[first] + lengths[second] - 2 * (self._overlaps(span) @ weights)).clip(0)

        return distances

    def weigh_back(self, slopes: Array, blocks: Sequence[slice]) -> Array:
        """Sum of slope x (x_i - x_j)^2 over the pairs, for each metric: (K, d)."""
        terms = self._overlaps if self._by_overlap else self.squared_differences
        first, *others = in_parallel(lambda span: slopes[span].T @ terms(span), blocks)
        if not self._by_overlap:
            return sum(others, first)
        return (self._ends @ slopes).T @ self._squares - 2 * sum(others, first)

    def squared_differences(self, span: slice) -> Features:
        """(x_i - x_j)^2 for a block of pairs."""
        return self._kept(span, self._squared, self._square_differences)

    @property
    def _by_overlap(self) -> bool:
        """Sparse items share few features, so x_i^2 + x_j^2 - 2 x_i x_j has far fewer terms.

        It does not put equal items at exactly zero, so it serves fits and not users' queries.
        """
        return self.reused and not isinstance(self.features, np.ndarray)

    @cached_property
    def _squares(self) -> Features:
        return self.features * self.features

    @cached_property
    def _ends(self) -> sparse.csr_array:
        """(n, p), with a one for each end of a pair."""
        entries, starts = self._incidence
        ones, shape = np.ones(len(entries), self.dtype), (len(starts) - 1, len(self.pairs))
        return sparse.csr_array((ones, entries[:, 0], starts), shape)

    def _overlaps(self, span: slice) -> Features:
        return self._kept(span, self._overlapping, self._multiply)

    def _multiply(self, pairs: Array) -> Features:
        # SciPy's result may keep room for every entry of both sides.
        return (self.features[pairs[:, 0]] * self.features[pairs[:, 1]]).copy()

    def _square_differences(self, pairs: Array) -> Features:
        if isinstance(self.features, np.ndarray):
            squared = np.empty((len(pairs), self.features.shape[1]), self.dtype)
            squared_differences(self._rows, pairs, squared)
            return squared
        steps = self.features[pairs[:, 0]] - self.features[pairs[:, 1]]
        steps.data **= 2
        return steps

    def _kept(self, span: slice, cache: _Cache, build: Callable[[Array], Features]) -> Features:
        """A row for each pair of a block, kept for the next call while memory allows."""
        key = (span.start, span.stop)
        if key in cache:
            return cache[key]
        rows = build(self.pairs[span])
        size = (
            rows.nbytes if isinstance(rows, np.ndarray) else rows.data.nbytes + rows.indices.nbytes
        )
        if self.reused and size * len(self.pairs) <= _MOST_CACHED_BYTES * rows.shape[0]:
            cache[key] = rows
        return rows
