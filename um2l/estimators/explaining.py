"""Which of the user's columns make two items close, and which keep them apart."""

from collections.abc import Callable

import numpy as np

from um2l.estimators.geometry import Geometry
from um2l.kernels.arrays import Array, Features, dense, renumbered, spans

_CELLS_PER_BLOCK = 2**20
# Two items are alike in a column where they differ by under half as much as two at random.
_ALIKE_BELOW = 0.25

Describe = Callable[[Array, int], Array]


def telling_columns(
    geometry: Geometry, encoded: Features, pairs: Array, reasons: Array, count: int
) -> tuple[Array, Array]:
    """For each pair under its reason, the columns that it is most alike in and most apart in.

    Both are (p, count), padded with -1.
    """
    alike, apart = np.full((2, len(pairs), count), -1)
    used, local = renumbered(pairs)
    placed = geometry.place(encoded[used])
    for k in np.unique(reasons):
        support = np.flatnonzero(geometry.metrics.diagonals[k])
        metric = type(geometry.metrics)(geometry.metrics.parameters[[k]][:, :, support])
        columns, starts = np.unique(geometry.space.sources[support], return_index=True)
        variances = np.add.reduceat(geometry.space.variances[support], starts)
        weights = geometry.column_variances[k, columns]
        features = placed.features[:, support]
        blanks = None if placed.blanks is None else placed.blanks[:, support[starts]]
        decided = np.flatnonzero(reasons == k)
        for block in spans(len(decided), max(1, _CELLS_PER_BLOCK // len(support))):
            rows = decided[block]
            first, second = (dense(features[side]) for side in local[rows].T)
            steps = first - second
            gaps = np.add.reduceat(steps**2, starts, axis=1) / (2 * variances)
            # These terms add up to the squared distance.
            shares = np.add.reduceat(steps * metric.apply(steps, 0), starts, axis=1)
            known = np.ones_like(gaps, bool) if blanks is None else ~blanks[local[rows]].any(axis=1)
            is_alike = gaps < _ALIKE_BELOW
            shares[~known | is_alike] = 0
            if geometry.space.is_sparse:
                known &= (first != 0) | (second != 0)  # a word that both lack explains nothing
            closeness = np.where(known & is_alike, weights * (1 - gaps), 0)
            for chosen, scores in ((alike, closeness), (apart, shares)):
                best = _largest_positive(scores, count)
                chosen[rows, : best.shape[1]] = np.append(columns, -1)[best]
    return alike, apart


def _largest_positive(scores: Array, count: int) -> Array:
    rows = np.arange(len(scores))
    best = np.empty((len(scores), min(count, scores.shape[1])), np.intp)
    for place in range(best.shape[1]):
        column = scores.argmax(axis=1)
        best[:, place] = np.where(scores[rows, column] > 0, column, -1)
        scores[rows, column] = 0
    return best


def as_phrases(chosen: Array, names: Array, pairs: Array, describe: Describe | None) -> Array:
    """Join each row's column names; `describe(items, column)` adds the two items' values."""
    words = np.append(names.astype(object), "")[chosen]
    if describe is not None:
        for column in np.unique(chosen[chosen >= 0]):
            rows, places = np.nonzero(chosen == column)
            first, second = (describe(side, column).astype(object) for side in pairs[rows].T)
            values = np.where(first == second, first, first + " vs " + second)
            words[rows, places] += " (" + values + ")"
    phrases = words[:, 0]
    for place in range(1, chosen.shape[1]):
        phrases = np.where(chosen[:, place] >= 0, phrases + ", " + words[:, place], phrases)
    return phrases
