"""The compiled loops that keep each query's nearest references.

They sort by counting, not by comparing: a branch on a distance is mispredicted half the time.
"""

from typing import NamedTuple

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.packed import PACK, QUARTET, project
from um2l.kernels.simd import WIDTH, below, count_bits, load, lowest_bit, spread, store

_ONE = np.uint64(1)


class Lists(NamedTuple):
    """What is known of each query, and its sorted lists for inside its group and outside it."""

    lengths: Array
    groups: Array
    selves: Array
    inside_distances: Array
    inside_positions: Array
    outside_distances: Array
    outside_positions: Array


class Scratch(NamedTuple):
    """Room for one query's candidates, and for the starts of the runs that hold them."""

    distances: Array
    positions: Array
    runs: Array

    @classmethod
    def of(cls, lists: Lists, n_references: int) -> Scratch:
        count = max(lists.inside_distances.shape[1], lists.outside_distances.shape[1])
        size, runs = 2 * (count + WIDTH), np.empty(n_references // WIDTH + 2, np.uint32)
        return cls(np.empty(size, lists.lengths.dtype), np.empty(size, np.int64), runs)


@compiled
def sift_packs(
    quartets: Array,
    packs: Array,
    features: Array,
    products: Array,
    lengths: Array,
    first: int,
    merge: bool,
    lists: Lists,
    scratch: Scratch,
) -> None:
    """As `sift`, for products that it takes itself and that never leave the cache."""
    squared = np.bool_(False)  # a literal would get its own copy of the code
    for quartet in range(len(quartets)):
        for pack in range(len(packs)):
            project(quartets[quartet], packs[pack], features, squared, products, pack * PACK)
        sift(products, QUARTET * quartet, lengths, first, merge, lists, scratch)


@compiled
def sift(
    products: Array,
    first_query: int,
    lengths: Array,
    first: int,
    merge: bool,
    lists: Lists,
    scratch: Scratch,
) -> None:
    """Offer a tile of references, `first` onward, to the lists of the queries in `products`."""
    width, two = len(lengths), products.dtype.type(2)
    for q in range(first_query, min(first_query + len(products), len(lists.lengths))):
        row, own_length = products[q - first_query], lists.lengths[q]
        for j in range(width):
            row[j] = lengths[j] - two * row[j] + own_length
        if 0 <= lists.selves[q] - first < width:
            row[lists.selves[q] - first] = np.inf
        start = min(max(lists.groups[q, 0] - first, 0), width)
        stop = min(max(lists.groups[q, 1] - first, 0), width)
        if start < stop:
            inside = (lists.inside_distances[q], lists.inside_positions[q])
            _offer(row, start, stop, first, merge, inside[0], inside[1], scratch)
            for own in range(np.uint64(start), np.uint64(stop)):
                row[own] = np.inf
        outside = (lists.outside_distances[q], lists.outside_positions[q])
        _offer(row, np.int64(0), width, first, merge, outside[0], outside[1], scratch)


@subroutine
def _offer(
    row: Array,
    start: int,
    stop: int,
    first: int,
    merge: bool,
    distances: Array,
    positions: Array,
    scratch: Scratch,
) -> None:
    """Add what belongs in the sorted list. With `merge`, a position is listed only once."""
    count, (offered, origins, runs) = len(distances), scratch
    if not count:
        return
    bound = distances[count - 1]
    if bound == np.inf:
        bound = _ceiling(row, start, stop, count, offered)
    n_runs = np.uint64(0)
    for at in range(start, stop, WIDTH):
        runs[n_runs] = at
        n_runs += np.uint64(below(load(row, (at,), stop - at), spread(bound)) != 0)
    index = np.uint64(0)
    while index < n_runs:
        n_listed = np.uint64(0)
        while n_listed < count and positions[n_listed] >= 0:
            offered[n_listed], origins[n_listed] = distances[n_listed], positions[n_listed]
            n_listed += _ONE
        n_offered = n_listed
        while index < n_runs and n_offered < 2 * count:
            run, index = np.int64(runs[index]), index + _ONE
            mask = below(load(row, (run,), stop - run), spread(bound))
            mask &= (1 << np.minimum(stop - run, WIDTH)) - 1
            while mask:
                j, mask, slot = run + lowest_bit(mask), mask & (mask - 1), n_offered
                offered[slot], origins[slot] = row[np.uint64(j)], first + j
                if merge:
                    for held in range(n_listed):
                        slot = np.uint64(held) if origins[held] == first + j else slot
                    offered[slot] = min(offered[slot], offered[n_offered])
                n_offered += np.uint64(slot == n_offered)
        _keep_least(offered, origins, n_offered, distances, positions)
        bound = min(bound, distances[count - 1])


@subroutine
def _keep_least(
    offered: Array, origins: Array, n_offered: int, distances: Array, positions: Array
) -> None:
    """Fill the list from the first `n_offered`, in order. Of equal ones the earlier leads."""
    store(offered, (n_offered,), WIDTH, spread(offered.dtype.type(np.inf)))
    for place in range(len(positions)):
        positions[place] = -1
    for held in range(n_offered):
        place = _n_below(offered, n_offered, offered[held])
        while place < len(positions) and positions[place] >= 0:
            place += _ONE
        if place < len(positions):
            distances[place], positions[place] = offered[held], origins[held]


@subroutine
def _n_below(values: Array, size: int, bound: float) -> np.uint64:
    """Among the whole vectors that hold the first `size` values."""
    found = run = np.uint64(0)
    while run < size:
        found += np.uint64(count_bits(below(load(values, (run,), WIDTH), spread(bound))))
        run += np.uint64(WIDTH)
    return found


@subroutine
def _ceiling(row: Array, start: int, stop: int, count: int, minima: Array) -> float:
    """A value that `count` of `row[start:stop]` are below, and few more.

    The row is dealt into piles, and the answer is just above the `count`-th of their minima.
    """
    infinity = row.dtype.type(np.inf)
    n_piles = -(-2 * count // WIDTH) * WIDTH
    if n_piles > stop - start:
        return infinity
    for pile in range(0, n_piles, WIDTH):
        least = spread(infinity)
        for run in range(start + pile, stop - WIDTH + 1, n_piles):
            least = min(least, load(row, (run,), WIDTH))
        store(minima, (pile,), WIDTH, least)
    ceiling = -infinity
    for pile in range(n_piles):
        is_among_least = _n_below(minima, np.uint64(n_piles), minima[pile]) < count
        ceiling = max(ceiling, minima[pile] if is_among_least else -infinity)
    return np.nextafter(ceiling, infinity)
