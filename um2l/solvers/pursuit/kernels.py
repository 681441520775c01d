"""The compiled loops of the search, in float32, a panel of pairs at a time.

A panel is (columns, PANEL), so a reason costs only as much as the columns that it uses. Rows of
coefficients go in quartets, which share each load: first the diagonals of four reasons at a time,
for the squared steps, and then the low-rank rows of one reason at a time.
"""

from typing import Any

import numpy as np

from um2l.model.arrays import Array
from um2l.model.exponentials import exp, log
from um2l.model.kernels import compiled, subroutine
from um2l.model.panels import PANEL, QUARTET, project, project_back

LARGEST_EXPONENT = 30

_ZERO, _ONE, _LIMIT = np.float32(0), np.float32(1), np.float32(LARGEST_EXPONENT)


@compiled
def fill_panels(points: Array, pairs: Array, edges: Array, panels: Array) -> None:
    """A pair's step in a column, or the step's length where `edges` gives it several features."""
    for t in range(len(panels)):
        own = pairs[t * PANEL : (t + 1) * PANEL]
        for column in range(len(edges) - 1):
            start, stop, out = edges[column], edges[column + 1], panels[t, column]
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
def copy_pairs(panels: Array, homes: Array, slots: Array, out: Array) -> None:
    """Take the pairs that are in the panels `homes`, at `slots`."""
    for t in range(len(out)):
        own = range(np.uint64(t * PANEL), np.uint64(min((t + 1) * PANEL, len(homes))))
        for column in range(panels.shape[1]):
            for p in own:
                out[t, column, p - np.uint64(t * PANEL)] = panels[homes[p], column, slots[p]]


@compiled
def fill_odds(panels: Array, first: int, stop: int, model: tuple[Array, ...], out: Array) -> None:
    """What each reason adds to the odds of the pairs from `first` to `stop`, into (K, p)."""
    quartets, _, _, biases = model
    projected = np.empty((len(quartets), QUARTET, PANEL), np.float32)
    odds = np.empty((len(biases), PANEL), np.float32)
    for start in range(first, stop, PANEL):
        _panel_odds(panels[start // PANEL], model, projected, odds)
        for k in range(len(biases)):
            row = out[k, start:stop]
            for s in range(min(PANEL, len(row))):
                row[s] = odds[k, s]


@compiled
def surprises(
    added: Array, base: Array, weights: Array, n_links: int, missed: float, out: Array
) -> None:
    """The negative log-likelihood of the odds `base` plus each row of `added`."""
    for row in range(len(added)):
        out[row] = 0
        for start in range(0, len(base), 8 * PANEL):  # short sums, for their precision
            own = slice(start, start + 8 * PANEL)
            more, odds, counts, value = added[row, own], base[own], weights[own], _ZERO
            for s in range(len(odds)):
                value += counts[s] * _terms(odds[s] + more[s], s < n_links - start, missed)[0]
            out[row] += value


@compiled
def slopes(odds: Array, weights: Array, n_links: int, missed: float, out: Array) -> tuple[Any, Any]:
    """The surprise and its derivative by the miss; those by the `odds` go to `out`."""
    value = by_miss = _ZERO
    for s in range(len(weights)):
        terms = _terms(odds[s], s < n_links, missed)
        value += weights[s] * terms[0]
        out[s] = weights[s] * terms[1]
        by_miss += weights[s] * terms[2]
    return value, by_miss


@compiled
def add_gradient(
    panels: Array,
    first: int,
    stop: int,
    model: tuple[Array, ...],
    labels: tuple[Array, Array, int],
    levels: tuple[float, float],
    by_quartets: Array,
    by_levels: Array,
) -> float:
    """The surprise of the pairs from `first` to `stop`.

    `by_levels` gains its derivatives by the biases, the log of the leak and the miss.
    """
    (quartets, columns, counts, biases), (weights, settled, n_links) = model, labels
    leak, missed = levels
    n_diagonal, value = -(-len(biases) // QUARTET), 0.0
    forces = np.empty((len(quartets), QUARTET, PANEL), np.float32)
    odds = np.empty((len(biases), PANEL), np.float32)
    totals, by_total = np.empty(PANEL, np.float32), np.empty(PANEL, np.float32)
    for start in range(first, stop, PANEL):
        panel, own = panels[start // PANEL], slice(start, min(start + PANEL, stop))
        _panel_odds(panel, model, forces, odds)
        before = settled[own]
        for s in range(PANEL):
            totals[s], by_total[s] = leak + (before[s] if s < len(before) else _ZERO), 0
        for k in range(len(biases)):
            for s in range(PANEL):
                totals[s] += odds[k, s]
        surprise, by_miss = slopes(totals, weights[own], n_links - start, missed, by_total)
        value += surprise
        by_leak = _ZERO
        for s in range(PANEL):
            by_leak += by_total[s]
        by_levels[-2] += leak * by_leak
        by_levels[-1] += by_miss
        for k in range(len(biases)):
            by_distance, by_bias = forces[k // QUARTET, k % QUARTET], _ZERO
            for s in range(PANEL):
                by_distance[s] = -by_total[s] * odds[k, s]
                by_bias -= by_distance[s]
            by_levels[k] += by_bias
            for row in range(QUARTET if len(quartets) > n_diagonal else 0):
                for s in range(PANEL):
                    forces[n_diagonal + k, row, s] *= by_distance[s]
        for q in range(len(quartets)):
            project_back(forces[q], panel, columns[q, : counts[q]], q < n_diagonal, by_quartets[q])
    return value


@subroutine
def _terms(odds: float, is_link: bool, missed: float) -> tuple[Any, Any, Any]:
    """One pair's surprise, and its derivatives by the odds and by the miss."""
    constant, share = (_ZERO, _ONE - missed) if is_link else (_ONE, missed)
    likelihood = constant + share * odds
    inverse = _ONE / likelihood
    by_miss = (-missed if is_link else missed) * (missed - _ONE) * odds * inverse
    return log((_ONE + odds) * inverse), (constant - share) * inverse / (_ONE + odds), by_miss


@subroutine
def _panel_odds(panel: Array, model: tuple[Array, ...], projected: Array, odds: Array) -> None:
    quartets, columns, counts, biases = model
    n_diagonal = -(-len(biases) // QUARTET)
    for q in range(len(quartets)):
        project(quartets[q], panel, columns[q, : counts[q]], q < n_diagonal, projected[q], 0)
    for k in range(len(biases)):
        distances, bias = projected[k // QUARTET, k % QUARTET], biases[k]
        if len(quartets) > n_diagonal:
            rows = projected[n_diagonal + k]
            for s in range(PANEL):
                distances[s] += (
                    rows[0, s] ** 2 + rows[1, s] ** 2 + rows[2, s] ** 2 + rows[3, s] ** 2
                )
        for s in range(PANEL):
            odds[k, s] = exp(min(max(bias - distances[s], -_LIMIT), _LIMIT))
