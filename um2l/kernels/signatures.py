"""Signatures of bytes, in which two items agree the more often the closer they are."""

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.simd import prefetch

_ROWS_AHEAD = 8
_ONES, _LOW = np.uint64(0x0101010101010101), np.uint64(0x7F7F7F7F7F7F7F7F)


@compiled
def sample_tokens(
    values: Array, columns: Array, starts: Array, first: int, salts: Array, out: Array
) -> None:
    """For each sparse row from the `first` and each odd salt, a byte of one of its tokens.

    The tokens race, with hashed times over their squared values, so two rows have the same winner
    as often as they overlap. An empty row races alone.
    """
    least = np.empty(len(salts), np.uint32)
    for row in range(first, first + len(out)):
        least[:] = 0xFFFFFFFF
        largest = 1e-30
        for at in range(starts[row], starts[row + 1]):
            largest = max(largest, values[at] ** 2)
        for at in range(starts[row], starts[row + 1]):
            _race(columns[at], min(255.0, 8 * largest / (values[at] ** 2 + 1e-30)), salts, least)
        if starts[row] == starts[row + 1]:
            _race(-1 - row, 1.0, salts, least)
        for s in range(len(salts)):
            out[row - first, s] = least[s] & 0xFF


@subroutine
def _race(token: int, slowness: float, salts: Array, least: Array) -> None:
    mixed = np.uint64(token + 2**40) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    hashed, factor = np.uint32(mixed >> np.uint64(32)), np.uint32(np.uint32(slowness) << 8)
    for s in range(len(salts)):
        drawn = np.uint32(hashed * salts[s])
        entry = np.uint32(np.uint32(drawn >> 16) * factor | np.uint32(drawn >> 8) & 0xFF)
        least[s] = min(least[s], entry)


@compiled
def meet_neighbours(keys: Array, order: Array, sides: Array, window: int, best: Array) -> None:
    """Each item meets those within `window` places of it in `order`, if their `sides` differ.

    Its row of `best` keeps the partners that agree most, each as agreement << 32 | position.
    The agreement is the number of equal bytes in two rows of at most 31 `keys`.
    """
    for place in range(len(order)):
        if place + window + _ROWS_AHEAD < len(order):
            ahead = order[place + window + _ROWS_AHEAD]
            prefetch(best, ahead)
            prefetch(keys, ahead)
        for later in range(place + 1, min(place + 1 + window, len(order))):
            if sides[place] != sides[later]:
                one, other, counts = order[place], order[later], np.uint64(0)
                for key in range(keys.shape[1]):
                    apart = keys[one, key] ^ keys[other, key]
                    # A one in each byte that is zero. Their sums stay within their own bytes.
                    counts += ~((apart & _LOW) + _LOW | apart | _LOW) >> np.uint64(7)
                agreement = np.int64(counts * _ONES >> np.uint64(56))
                for row, partner in ((one, other), (other, one)):
                    entry = agreement << 32 | np.int64(partner)
                    for at in range(best.shape[1]):  # a row stays in falling order, with no repeat
                        held = best[row, at]
                        best[row, at] = max(held, entry)
                        entry = np.int64(-1) if held == entry else min(held, entry)
