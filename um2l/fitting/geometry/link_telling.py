"""The columns in which a pair is alike or apart, under a reason of the link likelihood."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from um2l.comparisons.base import BLANK, Comparer
from um2l.comparisons.cells import Cells
from um2l.comparisons.profiles import Profile
from um2l.comparisons.views import LearnedView
from um2l.fitting.geometry.link_costs import RULED_OUT, costs_of
from um2l.fitting.geometry.telling import ALIKE_BELOW, CELLS_PER_BLOCK, largest_positive
from um2l.kernels.arrays import Array, spans

if TYPE_CHECKING:
    from um2l.fitting.geometry.link import LinkGeometry


class _Teller(NamedTuple):
    """What can say how single columns stand, for a set of them, and what it prepared."""

    comparer: Comparer
    items: Any
    shares: Array


def telling_columns(
    model: LinkGeometry, cells: Cells, pairs: Array, reasons: Array, count: int, unlinked: Array
) -> tuple[Array, Array]:
    """Both are (p, count), padded with -1."""
    comparisons = model.comparisons
    items = comparisons.prepare(cells)
    tellers = [_teller(model, at, cells, items) for at in range(len(comparisons.column_sets))]
    chosen = np.full((2, len(pairs), count), -1)
    for k in np.unique(reasons):
        rows = np.flatnonzero(reasons == k)
        is_used = comparisons.set_members @ model.reasons.weights[k] > 0
        own = {at: teller for at, teller in enumerate(tellers) if teller and is_used[at]}
        columns = np.unique(np.concatenate([[], *(t.comparer.columns for t in own.values())]))
        columns = columns.astype(int)
        for block in spans(len(rows), CELLS_PER_BLOCK // (len(columns) + len(comparisons)) + 1):
            some = pairs[rows[block]]
            verdicts, spreads = _by_set(model, k, items, some, unlinked[rows[block]])
            scores = np.zeros((2, len(some), len(columns) + 1))
            for at, (comparer, told, shares) in own.items():
                places = np.searchsorted(columns, comparer.columns)
                if (agreements := comparer.agreements(told, some)) is None:
                    is_present = ~np.asarray(comparer.are_absent(told, some))
                    scores[:, :, places] += (verdicts[:, at] * is_present)[:, :, None] * shares
                    continue
                for side, parts in zip(
                    scores, (agreements.clip(0), (-agreements).clip(0)), strict=True
                ):
                    side[:, places] += spreads[at] * parts / (parts.sum(1, keepdims=True) + 1e-30)
            for side, score in zip(
                chosen, (scores[0] - scores[1], scores[1] - scores[0]), strict=True
            ):
                best = largest_positive(score, count)
                side[rows[block], : best.shape[1]] = np.append(columns, [-1, -1])[best]
    return chosen[0], chosen[1]


def _by_set(
    model: LinkGeometry, k: int, items: list[Any], pairs: Array, unlinked: Array
) -> tuple[Array, Array]:
    """How alike and how apart the pairs are in each set of columns, (2, sets, p); and the spreads.

    A pair is alike where it costs clearly less than a typical one, and apart where it costs more.
    No typical cost counts for more than just rules a link out, so this follows the tolerance.
    """
    comparisons, parameters = model.comparisons, model.reasons.parameters[k]
    steps = comparisons.steps(items, pairs)
    costs, usual = costs_of(comparisons, parameters, steps), model.usual[k][:, None]
    spreads = comparisons.set_members @ (model.reasons.weights[k] * model.moments[1])
    margins = np.minimum((1 - ALIKE_BELOW) * usual, spreads[:, None] / 2).clip(max=RULED_OUT / 2)
    is_alike, is_apart = costs < usual - margins, costs > usual
    is_blank = np.array([comparison == BLANK for comparison in comparisons.comparisons])
    is_known = comparisons.set_members[:, is_blank] @ steps[is_blank] == 0
    selves = comparisons.steps(items, pairs[:, [0, 0]])
    excess = (costs - costs_of(comparisons, parameters, selves)) * is_known
    is_unexplained = ~(is_apart & is_known).any(axis=0) & unlinked & (excess.max(axis=0) > 1e-6)
    is_apart[excess.argmax(axis=0), np.arange(len(pairs))] |= is_unexplained
    verdicts = [
        (usual - costs) * (is_alike & ~is_apart),
        np.maximum(excess, costs - usual) * is_apart,
    ]
    return np.array(verdicts) * is_known, spreads


def _teller(model: LinkGeometry, at: int, cells: Cells, items: list[Any]) -> _Teller | None:
    """A view is told by its source. A blend of columns of all kinds says nothing of any one."""
    comparisons = model.comparisons
    for owner in np.unique(comparisons.owners[comparisons.set_members[at] > 0]):
        comparer = comparisons.comparers[owner]
        if not isinstance(comparer, LearnedView):
            return _Teller(comparer, items[owner], comparer.shares())
        if not isinstance(comparer.source, Profile):
            return _Teller(comparer.source, cells.prepared_by(comparer.source), comparer.shares())
    return None
