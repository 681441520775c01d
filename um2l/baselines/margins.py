"""Pieces of the large-margin objectives, on top of the model's kernels and L-BFGS."""

from collections.abc import Callable

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.constraints import Constraints
from um2l.model.graph import PairGraph
from um2l.model.losses import LOSSES
from um2l.model.metrics import Measurement
from um2l.model.objective import Objective, Parts, Smoothing
from um2l.solvers.lbfgs import Minimum, Slope, minimize

Function = Callable[[Array], Slope]


class Hinge:
    """The weighted hinge loss of `constraints`, its corner rounded over a width of sqrt(tol)."""

    def __init__(self, features: Array, constraints: Constraints, tol: float) -> None:
        self._objective = Objective.build(features, constraints, Parts(loss=LOSSES["hinge"]))
        self._smoothing = Smoothing(corner=np.sqrt(tol))
        self.graph = self._objective.graph

    def __call__(self, distances: Array) -> tuple[float, Array]:
        """The loss, and its derivatives by the pairs' squared `distances`, (p, 1)."""
        measured = Measurement(distances.__getitem__, lambda slopes, _: slopes)
        loss = self._objective.loss(measured, 1, smoothing=self._smoothing)
        return loss.value, loss.slopes


def slope(value: float, gradient: Array, mobility: Array | float = 1.0) -> Slope:
    """A value and a gradient of any shape, as L-BFGS takes them."""
    mobility = np.full(gradient.shape, mobility, float)
    return Slope(float(value), gradient.astype(float, copy=False).ravel(), mobility.ravel())


def descend(function: Function, start: Array, max_iter: int, tol: float) -> Minimum:
    """L-BFGS on an array of any shape. The values are never empty."""
    point, values, converged = minimize(
        lambda flat: function(flat.reshape(start.shape)), start.astype(float).ravel(), max_iter, tol
    )
    return Minimum(point.reshape(start.shape), values or [function(start).value], converged)


def scatter(graph: PairGraph, weights: Array | float) -> Array:
    """The weighted sum of (x_i - x_j)(x_i - x_j)' over the graph's pairs."""
    slopes = np.full((len(graph.pairs), 1), weights, graph.dtype)
    return graph.pull_back(graph.features[:, None, :], slopes)[0].astype(float)


def matrix_power(matrix: Array, power: float) -> Array:
    """A power of a positive semi-definite matrix."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values.clip(0) ** power) @ vectors.T
