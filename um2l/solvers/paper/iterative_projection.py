"""The symmetric l2,1 proximal step of Lim, McFee and Lanckriet (ICML 2013), for comparison."""

import numpy as np

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled, sum_before
from um2l.model.reweighted import symmetric_part

_IMBALANCE = 100.0


def iterative_projection_prox(
    matrix: Array, strength: float, tol: float = 1e-11, max_iter: int = 100_000
) -> Array:
    """What `reweighted_prox` computes, by ADMM between shrinking rows and symmetrising.

    It stops once both residuals are under `tol` x d. The authors' own `tol` is 1e-4.

    Examples
    --------
    >>> iterative_projection_prox(np.diag([3.0, 0.5, -2.0]), 1.0).diagonal().round(6).tolist()
    [2.0, 0.0, -1.0]
    """
    return project(symmetric_part(matrix, strength), float(strength), float(tol), int(max_iter))


@compiled
def project(matrix: Array, strength: float, tol: float, max_iter: int) -> Array:
    """`iterative_projection_prox` of a symmetric float64 matrix, unchecked.

    The iterate Z is symmetric and the multiplier U antisymmetric, so their lower triangles do:
    an iteration is one pass over a triangle, as it is for the reweighted method.
    """
    size = len(matrix)
    iterate, multiplier = np.eye(size), np.zeros((size, size))
    rho, shrink = 1.0, np.ones(size)
    squares = _squared_lengths(matrix, iterate, multiplier, rho)
    for _ in range(max_iter):
        shrink = np.maximum(1 - strength / np.sqrt(squares + 1e-300), 0) / (1 + rho)
        asymmetry, movement = _sweep(matrix, iterate, multiplier, rho, shrink, squares)
        if max(asymmetry, rho * movement) < tol * size:
            break
        if max(asymmetry, rho * movement) > _IMBALANCE * min(asymmetry, rho * movement):
            factor = 2.0 if asymmetry > rho * movement else 0.5
            rho *= factor
            multiplier /= factor
            squares = _squared_lengths(matrix, iterate, multiplier, rho)
    # Z is zero only to the tolerance, so the support is read from the shrunken rows.
    for i in range(size):
        for j in range(i + 1):
            iterate[i, j] = iterate[j, i] = iterate[i, j] if shrink[i] * shrink[j] > 0 else 0.0
    return iterate


@compiled
def _squared_lengths(matrix: Array, iterate: Array, multiplier: Array, rho: float) -> Array:
    """Of the rows of V + rho (Z - U), from the lower triangles."""
    squares, row = np.zeros(len(matrix)), np.empty(len(matrix))
    for i in range(len(matrix)):
        for j in range(i):
            even, odd = matrix[i, j] + rho * iterate[i, j], rho * multiplier[i, j]
            row[j] = (even - odd) ** 2
            squares[j] += (even + odd) ** 2
        squares[i] = sum_before(row, i) + (matrix[i, i] + rho * iterate[i, i]) ** 2
    return squares


@compiled
def _sweep(
    matrix: Array, iterate: Array, multiplier: Array, rho: float, shrink: Array, squares: Array
) -> tuple[float, float]:
    """Update Z, U and the next `squares`. Returns ||W - Z|| and how far Z moved."""
    asymmetry = movement = 0.0
    row, skews, moves = np.empty(len(matrix)), np.empty(len(matrix)), np.empty(len(matrix))
    for i in range(len(matrix)):
        own = shrink[i]
        for j in range(i):
            even, odd = matrix[i, j] + rho * iterate[i, j], rho * multiplier[i, j]
            below, above = own * (even - odd), shrink[j] * (even + odd)
            mean, skew = (below + above) / 2, (below - above) / 2
            skews[j], moves[j] = skew**2, (mean - iterate[i, j]) ** 2
            even, odd = matrix[i, j] + rho * mean, odd + rho * skew
            iterate[i, j] = mean
            multiplier[i, j] += skew
            row[j] = (even - odd) ** 2
            squares[j] += (even + odd) ** 2
        mean = own * (matrix[i, i] + rho * iterate[i, i])
        asymmetry += 2 * sum_before(skews, i)
        movement += 2 * sum_before(moves, i) + (mean - iterate[i, i]) ** 2
        iterate[i, i] = mean
        squares[i] = sum_before(row, i) + (matrix[i, i] + rho * mean) ** 2
    return np.sqrt(asymmetry), np.sqrt(movement)
