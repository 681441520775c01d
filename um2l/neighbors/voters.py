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
        # Rows that disagree stay, so they must be rare among the kept rows as among the copies.
        allowed = _MOST_DISAGREEMENT * min(len(first), len(order) - len(first))
        if len(first) < _FEWEST_DISTINCT or (~agrees).sum() > allowed:
            return everyone
        stands_for = (~agrees).astype(float)
        stands_for[first] = np.bincount(kinds, agrees)
        return cls(order[stands_for > 0], stands_for[stands_for > 0])

    def interleaved(self, features: Features, labels: Array) -> "Voters":
        """Reordered, so that the first few of any equal rows hold the classes as all of them do."""
        _, kinds = np.unique(_row_keys(features, np.random.default_rng(0)), return_inverse=True)
        cells = (kinds * (labels.max() + 1) + labels)[self.rows]
        _, cells, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        by_cell = np.argsort(cells, kind="stable")
        turns = np.empty(len(cells))
        turns[by_cell] = np.arange(len(cells)) - (sizes.cumsum() - sizes).repeat(sizes)
        order = np.argsort((turns + 0.5) / sizes[cells], kind="stable")
        return Voters(self.rows[order], self.counts[order])


def typical_labels(features: Features, labels: Array, most_equal: int) -> Array:
    """Where more than `most_equal` rows are equal, all take the class they hold most in excess.

    No metric parts equal rows, so as each other's impostors they crowd out those that it can.
    """
    keys = _row_keys(features, np.random.default_rng(0))
    _, kinds, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if sizes.max() <= most_equal:
        return labels
    shares = np.bincount(labels) / len(labels)
    cells, counts = np.unique(kinds * len(shares) + labels, return_counts=True)
    kind, label = np.divmod(cells, len(shares))
    by_excess = np.lexsort((counts - sizes[kind] * shares[label], kind))
    typical = label[by_excess][np.bincount(kind).cumsum() - 1]
    return np.where(sizes[kinds] > most_equal, typical[kinds], labels)


def _row_keys(features: Features, rng: np.random.Generator) -> Array:
    """Equal for equal rows, exactly: BLAS would round a row's sum by its position."""
    if not isinstance(features, np.ndarray):
        return features @ rng.standard_normal(features.shape[1])
    bits = np.ascontiguousarray(features).view(np.uint32)
    return np.einsum("ij,j->i", bits, rng.integers(2**63, size=bits.shape[1], dtype=np.uint64))
