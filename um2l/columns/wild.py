"""Wild cells, such as an age of 19850312, which would squeeze all other values into a point.

At most the outer 2% at either end of a column are wild: those beyond a gap that is ten times as
wide as the range of the values on its near side. A long tail has no such gap.
"""

import math

import numpy as np

from um2l.kernels.arrays import Array, spans

Bounds = dict[str, tuple[float | None, float | None]]

_MOST_WILD = 0.02
_GAP = 10
_FEWEST_ROWS = 20
_STEP_BEYOND = 0.02  # of the range, so that a wild cell stays the largest
_ROWS_AT_A_GLANCE = 256
_CELLS_A_BATCH = 2**21
_MOST_NAMED = 5


def learn_bounds(cells: Array, names: list[str], notes: list[str]) -> Bounds:
    """The lowest and the highest value that counts, for the columns that have wild cells."""
    if len(cells) < _FEWEST_ROWS:
        return {}
    bounds: Bounds = {}
    n_wild = 0
    with np.errstate(over="ignore", invalid="ignore"):
        suspects = _suspects(cells)
        for batch in spans(len(suspects), max(1, _CELLS_A_BATCH // len(cells))):
            ordered = np.sort(np.ascontiguousarray(cells[:, suspects[batch]].T), axis=1)
            counts = (~np.isnan(ordered)).sum(axis=1)
            for count in np.unique(counts[counts >= _FEWEST_ROWS]):
                values = ordered[counts == count, :count]
                lows, highs = -_ceilings(-values[:, ::-1]), _ceilings(values)
                n_wild += int(((values < lows[:, None]) | (values > highs[:, None])).sum())
                for at, *ends in zip(suspects[batch][counts == count], lows, highs, strict=True):
                    low, high = (float(end) if math.isfinite(end) else None for end in ends)
                    if (low, high) != (None, None):
                        bounds[names[at]] = low, high
    if bounds:
        notes.append(_note(list(bounds), n_wild))
    return bounds


def clipped(cells: Array, names: list[str], bounds: Bounds) -> Array:
    cells = cells.copy()
    for name, (low, high) in bounds.items():
        column = cells[:, names.index(name)]
        np.clip(column, low, high, out=column)
    return cells


def _suspects(cells: Array) -> Array:
    """The columns that reach far beyond the middle half of a sample. Only they need sorting."""
    sample = np.sort(cells[:: len(cells) // _ROWS_AT_A_GLANCE + 1], axis=0)
    counts, columns = (~np.isnan(sample)).sum(axis=0), np.arange(cells.shape[1])
    middle = sample[3 * counts // 4, columns] - sample[counts // 4, columns]
    reach = np.fmax.reduce(cells) - np.fmin.reduce(cells)
    return np.flatnonzero((reach > _GAP * middle) | (counts < _FEWEST_ROWS))


def _ceilings(ordered: Array) -> Array:
    """For each ascending row, a value just above those that are not wild, or infinity."""
    n_outer = math.ceil(_MOST_WILD * ordered.shape[1])
    tail = ordered[:, -n_outer - 1 :].astype(np.float64)
    ranges = tail[:, :-1] - ordered[:, [n_outer]]
    # Where nearly all cells are equal, as in a rare 0/1 column, the others are all that it says.
    is_gap = (np.diff(tail) > _GAP * ranges) & (ranges[:, :1] > 0)
    ceilings = tail[:, :-1] + _STEP_BEYOND * ranges
    return np.where(is_gap, ceilings, np.inf).min(axis=1)


def _note(names: list[str], n_wild: int) -> str:
    listed = ", ".join(map(repr, names[:_MOST_NAMED]))
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED:,} more"
    columns = f"Column {listed} has" if len(names) == 1 else f"Columns {listed} have"
    cells = "a cell" if n_wild == 1 else f"{n_wild:,} cells"
    return (
        f"{columns} {cells} very far from all others. Such a cell counts as if it were merely the "
        "largest or the smallest."
    )
