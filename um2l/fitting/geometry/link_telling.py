"""The columns in which a pair is alike or apart, under a reason of the link likelihood."""

from typing import TYPE_CHECKING, Any

import numpy as np

from um2l.comparisons.base import BLANK
from um2l.comparisons.cells import Cells
from um2l.comparisons.views import LearnedView
from um2l.fitting.geometry.telling import ALIKE_BELOW, CELLS_PER_BLOCK, largest_positive
from um2l.kernels.arrays import Array, spans

if TYPE_CHECKING:
    from um2l.fitting.geometry.link import LinkGeometry


def telling_columns(
    model: "LinkGeometry", cells: Cells, pairs: Array, reasons: Array, count: int
) -> tuple[Array, Array]:
    """Both are (p, count), padded with -1.

    A pair is alike where it is far closer than two items at random, and within the reason's reach.
    """
    comparisons = model.comparisons
    items = comparisons.prepare(cells)
    # A view is told by the columns that it is learned from.
    tellers = [
        each.source if isinstance(each, LearnedView) else each for each in comparisons.comparers
    ]
    told: list[Any] = [
        own if teller is comparer else teller.prepare(cells)
        for teller, comparer, own in zip(tellers, comparisons.comparers, items, strict=True)
    ]
    is_blank = np.array([comparison == BLANK for comparison in comparisons.comparisons])
    chosen = np.full((2, len(pairs), count), -1)
    for k in np.unique(reasons):
        weights, rows = model.reasons.weights[k] * ~is_blank, np.flatnonzero(reasons == k)
        owners = np.unique(comparisons.owners[weights > 0])
        columns = np.unique(
            np.concatenate([np.empty(0, int), *(tellers[o].columns for o in owners)])
        )
        most = max(model.reasons.biases[k] - model.reasons.leak, model.reaches[k])
        low_rank, usual = model.reasons.parameters[k, 1:], weights * model.moments
        for block in spans(len(rows), CELLS_PER_BLOCK // (len(columns) + len(weights)) + 1):
            some = pairs[rows[block]]
            steps = comparisons.steps(items, some)
            # These add up to the distance.
            shares = (weights - (low_rank**2).sum(axis=0))[:, None] * steps**2
            shares += steps * (low_rank.T @ (low_rank @ steps))
            scores = np.zeros((2, len(some), len(columns) + 1))
            for owner in owners:
                own, teller = comparisons.owners == owner, tellers[owner]
                mean, deviation = usual[:, own].sum(axis=1)
                evidence, share = mean - weights[own] @ steps[own] ** 2, shares[own].sum(axis=0)
                is_known = ~steps[own & is_blank].any(axis=0)
                is_alike = (evidence > min((1 - ALIKE_BELOW) * mean, deviation)) & (share < most)
                closeness = evidence * (
                    is_known & is_alike & ~np.asarray(teller.are_absent(told[owner], some))
                )
                apart, at = share * (is_known & ~is_alike), np.searchsorted(columns, teller.columns)
                if (agreements := teller.agreements(told[owner], some)) is None:
                    scores[:, :, at] += (
                        np.array([closeness, apart])[:, :, None]
                        * comparisons.comparers[owner].shares()
                    )
                    continue
                for side, parts in zip(
                    scores, (agreements.clip(0), (-agreements).clip(0)), strict=True
                ):
                    side[:, at] += deviation * parts / (parts.sum(axis=1, keepdims=True) + 1e-30)
            scores[1][scores[0] > 0] = 0
            for side, score in zip(chosen, scores, strict=True):
                best = largest_positive(score, count)
                side[rows[block], : best.shape[1]] = np.append(columns, [-1, -1])[best]
    return chosen[0], chosen[1]
