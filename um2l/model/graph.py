"""Items and the pairs among them, with what every evaluation on them can reuse."""

from functools import cached_property

import numpy as np

from um2l.model import kernels
from um2l.model.arrays import Array, Features, spans
from um2l.model.threads import in_parallel

_ROWS_PER_BLOCK = 1024
_MOST_ROW_BLOCKS = 32
_MOST_CACHED_BYTES = 2**29


class PairGraph:
    """`features`, (n, d) dense or CSR, whose precision every product follows, and `pairs`."""

    def __init__(self, features: Features, pairs: Array, reused: bool = True) -> None:
        self.features = features
        self.pairs = np.ascontiguousarray(pairs, np.uint32)
        self.dtype = features.dtype
        self._reused = reused
        self._squared: dict[tuple[int, int], Features] = {}

    @cached_property
    def _row_blocks(self) -> list[tuple[slice, Features]]:
        n_items = self.features.shape[0]
        size = max(_ROWS_PER_BLOCK, n_items // _MOST_ROW_BLOCKS + 1)
        return [(rows, self.features[rows]) for rows in spans(n_items, size)]

    @cached_property
    def _incidence(self) -> tuple[Array, Array]:
        return kernels.incidence(self.pairs, self.features.shape[0])

    def embed(self, factors: Array) -> Array:
        """Every item under all of `factors`, (K, r, d), in one product: (n, K, r)."""
        n_metrics, rank, n_features = factors.shape
        columns = np.ascontiguousarray(factors.reshape(-1, n_features).T, self.dtype)
        embedded = np.empty((self.features.shape[0], n_metrics * rank), self.dtype)

        def fill(block: tuple[slice, Features]) -> None:
            rows, features = block
            if isinstance(features, np.ndarray):
                np.matmul(features, columns, out=embedded[rows])
            else:
                embedded[rows] = features @ columns

        in_parallel(fill, self._row_blocks)
        return embedded.reshape(-1, n_metrics, rank)

    def pull_back(self, embedded: Array, slopes: Array) -> Array:
        """Sum of slope x (z_i - z_j)(x_i - x_j)' over the pairs, for each metric: (K, r, d)."""
        entries, starts = self._incidence

        def partial_sum(block: tuple[slice, Features]) -> Array:
            rows, features = block
            forces = np.zeros(embedded[rows].shape, self.dtype)
            kernels.gather_forces(embedded, slopes, entries, starts, rows.start, forces)
            return forces.reshape(len(forces), -1).T @ features

        first, *others = in_parallel(partial_sum, self._row_blocks)
        return sum(others, first).reshape(*embedded.shape[1:], -1)

    def squared_differences(self, span: slice) -> Features:
        """(x_i - x_j)^2 for a block of pairs; kept for the next call while memory allows."""
        key = (span.start, span.stop)
        if key in self._squared:
            return self._squared[key]
        first, second = self.pairs[span].T
        squared = self.features[first]
        squared -= self.features[second]
        squared = squared * squared
        # `size` counts stored values, so it serves sparse features too.
        bytes_per_pair = self.dtype.itemsize * squared.size / max(1, len(first))
        if self._reused and bytes_per_pair * len(self.pairs) <= _MOST_CACHED_BYTES:
            self._squared[key] = squared
        return squared
