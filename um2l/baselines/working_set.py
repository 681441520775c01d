"""Objectives with a term for every pair of rows in different classes, nearly all of them zero."""

from collections.abc import Callable

import numpy as np

from um2l.baselines.margins import Function, descend
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel
from um2l.neighbors.search import View
from um2l.solvers.lbfgs import Minimum

#: A working set also holds the terms that are within this factor of becoming active.
SLACK = 1.15
_FIRST_STEPS = 4
_MOST_REJECTIONS = 8
_CELLS_PER_TILE = 2**20
_MOST_PER_ROW = 1000


def impostors_within(queries: View, references: View, labels: Array, radii: Array) -> Array:
    """Keys i n + l, sorted, of the rows l of other classes within i's squared radius.

    Where a tile of rows has over 1,000 each, an even sample of them keeps the memory linear.
    """
    n_rows = len(labels)
    ones = np.ones(n_rows, np.float32)
    # The lengths and the radius ride in the product, which is negative for an impostor.
    left = np.column_stack([-2 * queries.points, ones, queries.lengths - radii]).astype(np.float32)
    right = np.column_stack([references.points, references.lengths, ones]).astype(np.float32)
    found = []
    for label in range(labels.max() + 1):
        members, others = np.flatnonzero(labels == label), np.flatnonzero(labels != label)
        found += _below_zero(left, right, members, others, n_rows)
    return np.sort(np.concatenate(found))


def _below_zero(left: Array, right: Array, members: Array, others: Array, n: int) -> list[Array]:
    columns = np.ascontiguousarray(right[others].T)

    def search(span: slice) -> Array:
        anchors = members[span]
        cells = np.flatnonzero(left[anchors] @ columns < 0)
        cells = cells[:: len(cells) // (_MOST_PER_ROW * len(anchors)) + 1]
        row, column = np.divmod(cells, len(others))
        return anchors[row] * n + others[column]

    return in_parallel(search, spans(len(members), max(64, _CELLS_PER_TILE // len(others))))


def descend_on_working_sets(
    search: Callable[[Array], Array],
    restricted: Callable[[Array], Function],
    start: Array,
    max_iter: int,
    tol: float,
) -> Minimum:
    """Alternate L-BFGS on a working set with a full search, which has to confirm each gain.

    `search(point)` gives sorted keys of at least the active terms, and `restricted(keys)` the
    objective with only those. The values returned are of the whole objective, one a step.
    """
    point, keys = start, search(start)
    function = restricted(keys)
    value = function(point).value
    values: list[float] = []
    steps, rejections = _FIRST_STEPS, 0
    while len(values) < max_iter and rejections < _MOST_REJECTIONS:
        trial = descend(function, point, min(steps, max_iter - len(values)), tol)
        fresh = search(trial.point)
        whole = restricted(fresh)
        reached = whole(trial.point).value
        gain, unseen = value - reached, reached - trial.values[-1]
        if gain >= 0:
            values += [value] * (len(trial.values) - 1) + [reached]
            point, value = trial.point, reached
        else:
            rejections += 1
        small = tol * len(trial.values) * value
        if unseen <= small and (trial.converged or gain <= small):
            return Minimum(point, values or [value], True)
        if unseen <= gain:
            keys, function, rejections = fresh, whole, 0
            steps *= 2 if unseen <= gain / 4 else 1
        else:
            keys = _union(keys, fresh)
            function = restricted(keys)
            steps = max(2, steps // 2) if gain < 0 else steps
    return Minimum(point, values or [value], False)


def _union(first: Array, second: Array) -> Array:
    keys = np.sort(np.concatenate([first, second]))
    return keys[np.diff(keys, prepend=-1) > 0]
