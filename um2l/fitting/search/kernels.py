"""The compiled loops of the search, in float32, a pack of pairs at a time.

A pack is (columns, PACK), so a reason costs only as much as the columns that it uses. Rows of
coefficients go in quartets, which share each load: first the diagonals of four reasons at a time,
for the squared steps, and then the low-rank rows of one reason at a time.
"""

from typing import Any

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine
from um2l.kernels.exponentials import exp, log
from um2l.kernels.packed import PACK, QUARTET, project, project_back

LARGEST_EXPONENT = 30

_ZERO, _ONE, _LIMIT = np.float32(0), np.float32(1), np.float32(LARGEST_EXPONENT)


@compiled
def fill_packs(points: Array, pairs: Array, edges: Array, packs: Array) -> None:
    """A pair's step in a column, or the step's length where `edges` gives it several features."""
    for t in range(len(packs)):
        own = pairs[t * PACK : (t + 1) * PACK]
        for column in range(len(edges) - 1):
            start, stop, out = edges[column], edges[column + 1], packs[t, column]
            if stop - start == 1:
                for s in range(len(own)):
                    out[s] = points[own[s, 0], start] - points[own[s, 1], start]
                continue
            for s in range(len(own)):
                squares = _ZERO
                for feature in range(start, stop):
                    squares += (points[own[s, 0], feature] - points[own[s, 1], feature]) ** 2
                out[s] = np.sqrt(squares)


@compiled
def copy_pairs(packs: Array, homes: Array, slots: Array, out: Array) -> None:
    """Take the pairs that are in the packs `homes`, at `slots`."""
    for t in range(len(out)):
        own = range(np.uint64(t * PACK), np.uint64(min((t + 1) * PACK, len(homes))))
        for column in range(packs.shape[1]):
            for p in own:
                out[t, column, p - np.uint64(t * PACK)] = packs[homes[p], column, slots[p]]


@compiled
def fill_odds(packs: Array, first: int, stop: int, model: tuple[Array, ...], out: Array) -> None:
    """What each reason adds to the odds of the pairs from `first` to `stop`, into (K, p)."""
    quartets, _, _, biases = model
    projected = np.empty((len(quartets), QUARTET, PACK), np.float32)
    odds = np.empty((len(biases), PACK), np.float32)
    for start in range(first, stop, PACK):
        _pack_odds(packs[start // PACK], model, projected, odds)
        for k in range(len(biases)):
            row = out[k, start:stop]
            for s in range(min(PACK, len(row))):
                row[s] = odds[k, s]


@compiled
def log_losses(
    added: Array, base: Array, weights: Array, n_links: int, missed: float, out: Array
) -> None:
    """The negative log-likelihood of the odds `base` plus each row of `added`."""
    for row in range(len(added)):
        out[row] = 0
        for start in range(0, len(base), 8 * PACK):  # short sums, for their precision
            own = slice(start, start + 8 * PACK)
            more, odds, counts, value = added[row, own], base[own], weights[own], _ZERO
            for s in range(len(odds)):
                value += counts[s] * _terms(odds[s] + more[s], s < n_links - start, missed)[0]
            out[row] += value


@compiled
def slopes(odds: Array, weights: Array, n_links: int, missed: float, out: Array) -> tuple[Any, Any]:
    """The log loss and its derivative by the miss; those by the `odds` go to `out`."""
    value = by_miss = _ZERO
    for s in range(len(weights)):
        terms = _terms(odds[s], s < n_links, missed)
        value += weights[s] * terms[0]
        out[s] = weights[s] * terms[1]
        by_miss += weights[s] * terms[2]
    return value, by_miss


@compiled
def add_gradient(
    packs: Array,
    first: int,
    stop: int,
    model: tuple[Array, ...],
    labels: tuple[Array, Array, int],
    levels: tuple[float, float],
    by_quartets: Array,
    by_levels: Array,
) -> float:
    """The log loss of the pairs from `first` to `stop`.

    `by_levels` gains its derivatives by the biases, the log of the leak and the miss.
    """
    (quartets, columns, counts, biases), (weights, settled, n_links) = model, labels
    leak, missed = levels
    n_diagonal, value = -(-len(biases) // QUARTET), 0.0
    forces = np.empty((len(quartets), QUARTET, PACK), np.float32)
    odds = np.empty((len(biases), PACK), np.float32)
    totals, by_total = np.empty(PACK, np.float32), np.empty(PACK, np.float32)
    for start in range(first, stop, PACK):
        pack, own = packs[start // PACK], slice(start, min(start + PACK, stop))
        _pack_odds(pack, model, forces, odds)
        before = settled[own]
        for s in range(PACK):
            totals[s], by_total[s] = leak + (before[s] if s < len(before) else _ZERO), 0
        for k in range(len(biases)):
            for s in range(PACK):
                totals[s] += odds[k, s]
        log_loss, by_miss = slopes(totals, weights[own], n_links - start, missed, by_total)
        value += log_loss
        by_leak = _ZERO
        for s in range(PACK):
            by_leak += by_total[s]
        by_levels[-2] += leak * by_leak
        by_levels[-1] += by_miss
        for k in range(len(biases)):
            by_distance, by_bias = forces[k // QUARTET, k % QUARTET], _ZERO
            for s in range(PACK):
                by_distance[s] = -by_total[s] * odds[k, s]
                by_bias -= by_distance[s]
            by_levels[k] += by_bias
            for row in range(QUARTET if len(quartets) > n_diagonal else 0):
                for s in range(PACK):
                    forces[n_diagonal + k, row, s] *= by_distance[s]
        for q in range(len(quartets)):
            project_back(forces[q], pack, columns[q, : counts[q]], q < n_diagonal, by_quartets[q])
    return value


@subroutine
def _terms(odds: float, is_link: bool, missed: float) -> tuple[Any, Any, Any]:
    """One pair's log loss, and its derivatives by the odds and by the miss."""
    constant, share = (_ZERO, _ONE - missed) if is_link else (_ONE, missed)
    likelihood = constant + share * odds
    inverse = _ONE / likelihood
    by_miss = (-missed if is_link else missed) * (missed - _ONE) * odds * inverse
    return log((_ONE + odds) * inverse), (constant - share) * inverse / (_ONE + odds), by_miss


@subroutine
def _pack_odds(pack: Array, model: tuple[Array, ...], projected: Array, odds: Array) -> None:
    quartets, columns, counts, biases = model
    n_diagonal = -(-len(biases) // QUARTET)
    for q in range(len(quartets)):
        project(quartets[q], pack, columns[q, : counts[q]], q < n_diagonal, projected[q], 0)
    for k in range(len(biases)):
        distances, bias = projected[k // QUARTET, k % QUARTET], biases[k]
        if len(quartets) > n_diagonal:
            rows = projected[n_diagonal + k]
            for s in range(PACK):
                distances[s] += (
                    rows[0, s] ** 2 + rows[1, s] ** 2 + rows[2, s] ** 2 + rows[3, s] ** 2
                )
        for s in range(PACK):
            odds[k, s] = exp(min(max(bias - distances[s], -_LIMIT), _LIMIT))
