"""Which training items vote, and in what order ties among them are broken."""

from typing import NamedTuple

import numpy as np

from um2l.model.arrays import Array, Features

_FEWEST_DISTINCT = 40
_MOST_DISAGREEMENT = 0.05


class Voters(NamedTuple):
    """Positions among the items, and how many identical items each stands for."""

    rows: Array
    counts: Array

    @classmethod
    def of(cls, features: Features, labels: Array, merge_copies: bool = True) -> "Voters":
        """The order is scrambled: in a table sorted by label, one class would win every tie.

        Copies of a row would be its own neighbours, in mining and in tuning alike, so they are
        merged. Equal rows that are few in kind, or that disagree, are not copies but discrete data.
        """
        rng = np.random.default_rng(0)
        order = rng.permutation(len(labels))
        everyone = cls(order, np.ones(len(order)))
        if not merge_copies:
            return everyone
        keys = _row_keys(features, rng)[order]
        _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
        agrees = labels[order] == labels[order][first][kinds]
        if len(first) < _FEWEST_DISTINCT or (~agrees).sum() > _MOST_DISAGREEMENT * (
            len(order) - len(first)
        ):
            return everyone
        stands_for = (~agrees).astype(float)
        stands_for[first] = np.bincount(kinds, agrees)
        return cls(order[stands_for > 0], stands_for[stands_for > 0])


def _row_keys(features: Features, rng: np.random.Generator) -> Array:
    """Equal for equal rows, exactly: BLAS would round a row's sum by its position."""
    if not isinstance(features, np.ndarray):
        return features @ rng.standard_normal(features.shape[1])
    bits = np.ascontiguousarray(features).view(np.uint32)
    return np.einsum("ij,j->i", bits, rng.integers(2**63, size=bits.shape[1], dtype=np.uint64))
