"""The compiled loops of the link likelihood, in float32, a pack of pairs at a time.

A pack is (columns, PACK), so a reason costs only as much as the columns that it uses. Rows of
coefficients go in quartets, which share each load: first the diagonals of four reasons at a time,
for the squared steps, and then the low-rank rows of one reason at a time.
"""

from typing import Any

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, subroutine, sum_before
from um2l.kernels.exponentials import exp, log
from um2l.kernels.packed import PACK, QUARTET, project, project_back

LARGEST_EXPONENT = 30

_ZERO, _ONE, _LIMIT = np.float32(0), np.float32(1), np.float32(LARGEST_EXPONENT)
_LEAST = np.float32(1e-30)

#: Each pair's weight, sampling rate and popularity factor, and how many links come first.
type Labels = tuple[Array, Array, Array, int]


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
def log_losses(added: Array, base: Array, labels: Labels, miss: float, out: Array) -> None:
    """The negative log-likelihood of the odds `base` plus each row of `added`."""
    weights, rates, boosts, n_links = labels
    for row in range(len(added)):
        out[row] = 0
        for start in range(0, len(base), 8 * PACK):  # short sums, for their precision
            own = slice(start, start + 8 * PACK)
            more, odds, value = added[row, own], base[own], _ZERO
            counts, rate, boost = weights[own], rates[own], boosts[own]
            for s in range(len(odds)):
                total = (odds[s] + more[s]) * boost[s]
                value += counts[s] * _terms(total, rate[s], s < n_links - start, miss)[0]
            out[row] += value


@compiled
def add_gradient(
    packs: Array,
    first: int,
    stop: int,
    model: tuple[Array, ...],
    labels: Labels,
    levels: tuple[float, float],
    settled: Array,
    slopes: Array,
    by_quartets: Array,
    by_levels: Array,
) -> float:
    """The log loss of the pairs from `first` to `stop`.

    `slopes` receives its derivatives by the log of each pair's odds. If the labels have no weights,
    it holds them already. `by_levels` gains those by the biases, the leak and the miss.
    """
    (quartets, columns, counts, biases), (weights, rates, boosts, n_links) = model, labels
    leak, miss = levels
    n_diagonal, value = -(-len(biases) // QUARTET), 0.0
    forces = np.empty((len(quartets), QUARTET, PACK), np.float32)
    odds = np.empty((len(biases), PACK), np.float32)
    totals, by_total = np.empty(PACK, np.float32), np.empty(PACK, np.float32)
    losses, by_miss = np.empty(PACK, np.float32), np.empty(PACK, np.float32)
    for start in range(first, stop, PACK):
        pack, own = packs[start // PACK], slice(start, min(start + PACK, stop))
        _pack_odds(pack, model, forces, odds)
        before, slope = settled[own], slopes[own]
        for s in range(PACK):
            totals[s], by_total[s] = leak + (before[s] if s < len(before) else _ZERO), 0
        for k in range(len(biases)):
            for s in range(PACK):
                totals[s] += odds[k, s]
        weight, rate, boost = weights[own], rates[own], boosts[own]
        for s in range(len(weight)):
            terms = _terms(totals[s] * boost[s], rate[s], s < n_links - start, miss)
            losses[s], by_miss[s] = weight[s] * terms[0], weight[s] * terms[2]
            slope[s] = weight[s] * terms[1]
        for s in range(len(slope)):
            by_total[s] = slope[s] / totals[s]
        value += float(sum_before(losses, len(weight)))
        by_levels[-2] += leak * sum_before(by_total, PACK)
        by_levels[-1] += sum_before(by_miss, len(weight))
        for k in range(len(biases)):
            by_distance = forces[k // QUARTET, k % QUARTET]
            for s in range(PACK):
                by_distance[s] = -by_total[s] * odds[k, s]
            by_levels[k] -= sum_before(by_distance, PACK)
            for row in range(QUARTET if len(quartets) > n_diagonal else 0):
                for s in range(PACK):
                    forces[n_diagonal + k, row, s] *= by_distance[s]
        for q in range(len(quartets)):
            project_back(forces[q], pack, columns[q, : counts[q]], q < n_diagonal, by_quartets[q])
    return value


@subroutine
def _terms(odds: float, rate: float, is_link: bool, miss: float) -> tuple[Any, Any, Any]:
    """One pair's log loss, and its derivatives by the logs of the odds and of the miss."""
    unsaturated = _ONE / (_ONE + miss * odds)
    listed = odds * unsaturated
    share = _ONE / (listed + rate)
    error = -rate * share if is_link else listed * share
    likelihood = (listed if is_link else rate) * share
    return -log(max(likelihood, _LEAST)), error * unsaturated, -error * miss * listed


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
