"""The proximal step of the l2,1 norm over symmetric matrices, by reweighting.

Ye et al. (NIPS 2016, Lemma 1), with the weight 1 / ||m_i|| where they print half of that.
The start, the momentum and the test for zero rows are ours.
"""

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, sum_before

# A length of zero could never grow, so none starts below this share of the strength.
_LEAST_START = 0.02
_SHORTEST = 1e-100
# Rows shorter than this share of the strength are tested for being zero, now and then.
_SUSPECT, _SCREEN_EVERY = 0.1, 8


def reweighted_prox(
    matrix: Array, strength: float, tol: float = 1e-11, max_iter: int = 100_000
) -> Array:
    """The symmetric M that minimises ||M - matrix||_F^2 / 2 + strength x sum_i ||m_i||.

    Rows that are zero at the minimum come out exactly zero. M need not be PSD.

    Parameters
    ----------
    matrix : ndarray of shape (d, d)
        Only its symmetric part matters.
    strength : float
    tol : float
        Stop once no row's length changes by more than this share of `strength`.
    max_iter : int

    Examples
    --------
    >>> reweighted_prox(np.diag([3.0, 0.5, -2.0]), 1.0).diagonal().round(6).tolist()
    [2.0, 0.0, -1.0]
    """
    return reweight(symmetric_part(matrix, strength), float(strength), float(tol), int(max_iter))


def symmetric_part(matrix: Array, strength: float) -> Array:
    """Check the arguments of a proximal step."""
    matrix = np.asarray(matrix, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"matrix must be square; got shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise ValueError("matrix contains NaN or infinity.")
    if not 0 <= strength < np.inf:
        raise ValueError(f"strength must be a number from 0 up; got {strength!r}.")
    return np.ascontiguousarray((matrix + matrix.T) / 2)


@compiled
def reweight(matrix: Array, strength: float, tol: float, max_iter: int) -> Array:
    """`reweighted_prox` of a symmetric float64 matrix, unchecked.

    M_ij = V_ij / (1 + (1/r_i + 1/r_j) / 2), with r the row lengths in units of `strength`, so
    only r is iterated, and M is written once.
    """
    if strength == 0:
        return matrix.copy()
    size = len(matrix)
    lengths = np.empty(size)
    for i in range(size):
        total = 0.0
        for j in range(size):
            total += matrix[i, j] * matrix[i, j]
        lengths[i] = max(np.sqrt(total) / strength - 1, _LEAST_START)
    kept, block, settled = np.arange(size), matrix, False
    previous, run = lengths.copy(), 0
    for done in range(max_iter):
        is_last = settled or done == max_iter - 1  # writing M is the last reweighting
        if is_last or done % _SCREEN_EVERY == 0:
            alive = np.flatnonzero(~_surely_zero(block, lengths, strength))
            if len(alive) < len(kept):
                kept, lengths, previous = kept[alive], lengths[alive], previous[alive]
                block = _submatrix(block, alive)
        if is_last:
            break
        change, run = _advance(lengths, _reweighted(block, lengths, strength), previous, run)
        settled = change <= tol

    weights = 0.5 + 0.5 / lengths
    result = np.empty_like(block)
    for i in range(len(kept)):
        for j in range(len(kept)):
            result[i, j] = block[i, j] / (weights[i] + weights[j])
    if len(kept) == size:
        return result
    whole = np.zeros((size, size))
    for i in range(len(kept)):
        for j in range(len(kept)):
            whole[kept[i], kept[j]] = result[i, j]
    return whole


@compiled
def _reweighted(block: Array, lengths: Array, strength: float) -> Array:
    """The row lengths after one reweighting, in one pass over a triangle."""
    weights = 0.5 + 0.5 / lengths
    squares, row = np.zeros(len(block)), np.empty(len(block))
    for i in range(len(block)):
        weight = weights[i]
        for j in range(i):
            row[j] = square = (block[i, j] / (weight + weights[j])) ** 2
            squares[j] += square
        squares[i] = sum_before(row, i) + (block[i, i] / (2 * weight)) ** 2
    return np.maximum(np.sqrt(squares) / strength, _SHORTEST)


@compiled
def _advance(lengths: Array, updated: Array, previous: Array, run: int) -> tuple[float, int]:
    """Move `lengths` to `updated` and, by Nesterov's momentum, beyond: short rows change slowly.

    Returns the largest change, and `run`, the count of updates since one went the other way.
    """
    change = agreement = 0.0
    for i in range(len(lengths)):
        rate = updated[i] / lengths[i] - 1
        # A row that still grows has not settled, however short it is.
        change = max(change, abs(rate) * lengths[i], rate * _LEAST_START)
        agreement += rate * (updated[i] - previous[i])
    run = run + 1 if agreement > 0 else 0
    momentum = max(run - 1, 0) / (run + 2)
    for i in range(len(lengths)):
        growth = (updated[i] - previous[i]) / max(updated[i], previous[i])
        lengths[i], previous[i] = updated[i] * (1 + momentum * growth), updated[i]
    return change, run


@compiled
def _surely_zero(block: Array, lengths: Array, strength: float) -> Array:
    """Rows with a proof that they are zero at the minimum.

    A set of rows is zero if its entries can be shared out so that no row carries a length above
    strength / 2. A row carries all of an entry whose other row is outside the set, and two rows
    inside split theirs by `lengths`. Overloaded rows leave the set until none is left.
    """
    size = len(block)
    inside = lengths < _SUSPECT
    loads = np.zeros(size)
    for i in range(size):
        if not inside[i]:
            continue
        total = 0.0
        for j in range(size):
            share = lengths[j] / (lengths[i] + lengths[j])
            total += (block[i, j] * (share if inside[j] else 1.0)) ** 2
        loads[i] = total
    changed = True
    while changed:
        changed = False
        for j in range(size):
            if inside[j] and loads[j] > strength**2 / 4:
                inside[j], changed = False, True
                for i in range(size):
                    share = lengths[j] / (lengths[i] + lengths[j])
                    loads[i] += block[j, i] ** 2 * (1 - share**2)
    return inside


@compiled
def _submatrix(matrix: Array, rows: Array) -> Array:
    block = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        for j in range(len(rows)):
            block[i, j] = matrix[rows[i], rows[j]]
    return block
