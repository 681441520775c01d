"""Which training items vote, and in what order ties among them are broken."""

from typing import NamedTuple

import numpy as np

from um2l.kernels.arrays import Array, Features

_FEWEST_DISTINCT = 40
_MOST_DISAGREEMENT = 0.05


class Voters(NamedTuple):
    """Positions among the items, and how many identical items each stands for."""

    rows: Array
    counts: Array

    @classmethod
    def everyone(cls, n_items: int) -> Voters:
        """The order is scrambled: in a table sorted by label, one class would win every tie."""
        return cls(np.random.default_rng(0).permutation(n_items), np.ones(n_items))

    def interleaved(self, features: Features, labels: Array) -> Voters:
        """Reordered, so that the first few of any equal rows hold the classes as all of them do."""
        cells = _Cells.of(features, labels, self.rows)
        starts, turns = cells.sizes.cumsum() - cells.sizes, np.empty(len(self.rows))
        by_cell = np.argsort(cells.of_row, kind="stable")
        turns[by_cell] = np.arange(len(turns)) - starts.repeat(cells.sizes)
        order = np.argsort((turns + 0.5) / cells.sizes[cells.of_row], kind="stable")
        return Voters(self.rows[order], self.counts[order])


def without_copies(features: Features, labels: Array) -> tuple[Voters, Array]:
    """The voters, and the rows to learn from: a stray label among copies has only its vote.

    Copies of a row would be its own neighbours, in mining and in tuning alike, so they are
    merged. Equal rows that are few in kind, or that disagree, are not copies but discrete data.
    """
    everyone = Voters.everyone(len(labels))
    cells = _Cells.of(features, labels, everyone.rows)
    n_kinds = cells.kinds.max() + 1
    largest = np.zeros(n_kinds, int)
    np.maximum.at(largest, cells.kinds, cells.sizes)
    allowed = _MOST_DISAGREEMENT * (len(labels) - n_kinds)
    if n_kinds < _FEWEST_DISTINCT or len(labels) - largest.sum() > allowed:
        return everyone, everyone.rows
    in_order = np.argsort(cells.firsts)
    rows, counts = everyone.rows[cells.firsts[in_order]], cells.sizes[in_order]
    return Voters(rows, counts.astype(float)), rows[counts == largest[cells.kinds[in_order]]]


def typical_labels(features: Features, labels: Array, most_equal: int) -> Array:
    """Where more than `most_equal` rows are equal, all take the class they hold most in excess.

    No metric parts equal rows, so as each other's impostors they crowd out those that it can.
    """
    cells = _Cells.of(features, labels, np.arange(len(labels)))
    totals, shares = np.bincount(cells.kinds, cells.sizes), np.bincount(labels) / len(labels)
    if totals.max() <= most_equal:
        return labels
    held = labels[cells.firsts]
    by_excess = np.lexsort((cells.sizes - totals[cells.kinds] * shares[held], cells.kinds))
    typical = held[by_excess][np.bincount(cells.kinds).cumsum() - 1]
    kinds = cells.kinds[cells.of_row]
    return np.where(totals[kinds] > most_equal, typical[kinds], labels)


class _Cells(NamedTuple):
    """Equal rows are of one kind, and those of one kind and class make a cell."""

    of_row: Array
    firsts: Array
    sizes: Array
    kinds: Array

    @classmethod
    def of(cls, features: Features, labels: Array, rows: Array) -> _Cells:
        _, kinds = np.unique(_row_keys(features)[rows], return_inverse=True)
        keys = kinds * (labels.max() + 1) + labels[rows]
        _, firsts, of_row, sizes = np.unique_all(keys)
        return cls(of_row, firsts, sizes, kinds[firsts])


def _row_keys(features: Features) -> Array:
    """Equal for equal rows, exactly: BLAS would round a row's sum by its position."""
    rng = np.random.default_rng(0)
    if not isinstance(features, np.ndarray):
        return features @ rng.standard_normal(features.shape[1])
    bits = np.ascontiguousarray(features).view(np.uint32)
    return np.einsum("ij,j->i", bits, rng.integers(2**63, size=bits.shape[1], dtype=np.uint64))
