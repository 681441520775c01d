"""Which of the user's columns make two items close, and which keep them apart."""

import numpy as np

from um2l.fitting.scaling import FeatureSpace
from um2l.kernels.arrays import Array, Features, dense, spans
from um2l.model.metrics import Metrics

CELLS_PER_BLOCK = 2**20
# Two items are alike in a column where they differ by under half as much as two at random.
ALIKE_BELOW = 0.25


def telling_columns(
    space: FeatureSpace,
    metrics: Metrics,
    column_variances: Array,
    all_features: Features,
    all_blanks: Array | None,
    pairs: Array,
    reasons: Array,
    count: int,
    unlinked: Array,
) -> tuple[Array, Array]:
    """`Geometry.telling_columns`, for pairs of rows of internal features."""
    alike, apart = np.full((2, len(pairs), count), -1)
    for k in np.unique(reasons):
        support = np.flatnonzero(metrics.diagonals[k])
        metric = type(metrics)(metrics.parameters[[k]][:, :, support])
        columns, starts = np.unique(space.sources[support], return_index=True)
        variances = np.add.reduceat(space.variances[support], starts)
        weights = column_variances[k, columns]
        features = all_features[:, support]
        blanks = None if all_blanks is None else all_blanks[:, support[starts]]
        decided = np.flatnonzero(reasons == k)
        for block in spans(len(decided), max(1, CELLS_PER_BLOCK // len(support))):
            rows = decided[block]
            first, second = (dense(features[side]) for side in pairs[rows].T)
            steps = first - second
            gaps = np.add.reduceat(steps**2, starts, axis=1) / (2 * variances)
            # These terms add up to the squared distance.
            shares = np.add.reduceat(steps * metric.apply(steps, 0), starts, axis=1)
            known = np.ones_like(gaps, bool) if blanks is None else ~blanks[pairs[rows]].any(axis=1)
            is_alike = gaps < ALIKE_BELOW
            shares[~known] = 0
            is_unexplained = unlinked[rows] & ~(shares * ~is_alike > 0).any(axis=1)
            is_alike &= ~(
                is_unexplained[:, None] & (shares == shares.max(axis=1)[:, None]) & (shares > 0)
            )
            shares[is_alike] = 0
            if space.is_sparse:
                known &= (first != 0) | (second != 0)  # a word that both lack explains nothing
            closeness = np.where(known & is_alike, weights * (1 - gaps), 0)
            for chosen, scores in ((alike, closeness), (apart, shares)):
                best = largest_positive(scores, count)
                chosen[rows, : best.shape[1]] = np.append(columns, -1)[best]
    return alike, apart


def largest_positive(scores: Array, count: int) -> Array:
    rows = np.arange(len(scores))
    best = np.empty((len(scores), min(count, scores.shape[1])), np.intp)
    for place in range(best.shape[1]):
        column = scores.argmax(axis=1)
        best[:, place] = np.where(scores[rows, column] > 0, column, -1)
        scores[rows, column] = 0
    return best
