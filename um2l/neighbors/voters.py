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
        order = np.random.default_rng(0).permutation(len(labels))
        everyone = cls(order, np.ones(len(order)))
        if not merge_copies:
            return everyone
        cells = _Cells.of(features, labels, order)
        n_kinds, n_agreeing = len(cells.largest), cells.largest.sum()
        allowed = _MOST_DISAGREEMENT * (len(order) - n_kinds)
        if n_kinds < _FEWEST_DISTINCT or len(order) - n_agreeing > allowed:
            return everyone
        firsts = np.sort(cells.firsts)
        return cls(order[firsts], cells.sizes[cells.of_row[firsts]].astype(float))

    def not_outvoted(self, features: Features, labels: Array) -> Array:
        """The rows to learn from: one stray label must not weigh as much as its many copies."""
        cells = _Cells.of(features, labels, self.rows)
        kinds, most = cells.kinds[cells.of_row], np.zeros(len(cells.largest))
        np.maximum.at(most, kinds, self.counts)
        return self.rows[self.counts == most[kinds]]

    def interleaved(self, features: Features, labels: Array) -> "Voters":
        """Reordered, so that the first few of any equal rows hold the classes as all of them do."""
        cells = _Cells.of(features, labels, self.rows)
        starts, turns = cells.sizes.cumsum() - cells.sizes, np.empty(len(self.rows))
        by_cell = np.argsort(cells.of_row, kind="stable")
        turns[by_cell] = np.arange(len(turns)) - starts.repeat(cells.sizes)
        order = np.argsort((turns + 0.5) / cells.sizes[cells.of_row], kind="stable")
        return Voters(self.rows[order], self.counts[order])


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
    largest: Array  # the size of each kind's largest cell

    @classmethod
    def of(cls, features: Features, labels: Array, rows: Array) -> "_Cells":
        _, kinds = np.unique(_row_keys(features)[rows], return_inverse=True)
        keys = kinds * (labels.max() + 1) + labels[rows]
        _, firsts, of_row, sizes = np.unique_all(keys)
        largest = np.zeros(kinds.max() + 1, int)
        np.maximum.at(largest, kinds[firsts], sizes)
        return cls(of_row, firsts, sizes, kinds[firsts], largest)


def _row_keys(features: Features) -> Array:
    """Equal for equal rows, exactly: BLAS would round a row's sum by its position."""
    rng = np.random.default_rng(0)
    if not isinstance(features, np.ndarray):
        return features @ rng.standard_normal(features.shape[1])
    bits = np.ascontiguousarray(features).view(np.uint32)
    return np.einsum("ij,j->i", bits, rng.integers(2**63, size=bits.shape[1], dtype=np.uint64))
