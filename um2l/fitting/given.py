"""The pairs that a fit was told about, which are never suggested."""

import numpy as np

from um2l.fitting.links.sampling import pair_keys, pairs_of
from um2l.kernels.arrays import Array


class GivenPairs:
    """All positions are among the training items, where -1 stands for a new item."""

    def __init__(self, pairs: Array, n_items: int) -> None:
        keys = np.unique(pair_keys(pairs))
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        #: With how many others each item was paired.
        self.counts = np.bincount(pairs_of(keys).ravel(), minlength=n_items + 1)

    def include(self, pairs: Array) -> Array:
        keys = pair_keys(pairs)
        return (np.minimum(*pairs.T) >= 0) & (self._keys[np.searchsorted(self._keys, keys)] == keys)
