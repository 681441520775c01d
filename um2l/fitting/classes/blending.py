"""The neighbours' vote and the classes' shapes, each trusted as far as held-out rows bear out.

Neighbours know where the classes meet, but in many dimensions a tight class is nearest to
everything. Its shape knows better.
"""

from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from um2l.fitting.classes.shapes import Shapes
from um2l.kernels.arrays import Array, Features

_UNSEEN_SHARE = 0.02  # of the vote, for all classes alike
_PULL = 3.0  # towards the plain vote: the precision of a normal prior


class Blend(NamedTuple):
    """A class's log odds are `weights` times the two `opinions` of it, plus its offset."""

    shapes: Shapes
    weights: Array
    offsets: Array

    @classmethod
    def fit(cls, shapes: Shapes, held_out: Array, truth: Array) -> Blend:
        """Logistic regression on the `opinions` of rows that neither voted nor shaped a class."""
        is_true = truth[:, None] == np.arange(held_out.shape[2])
        plain = np.append([1.0, 0.0], np.zeros(held_out.shape[2]))

        def loss(point: Array) -> tuple[float, Array]:
            logs = log_softmax(np.tensordot(point[:2], held_out, 1) + point[2:], axis=1)
            errors, moved = np.exp(logs) - is_true, point - plain
            slopes = np.append(np.tensordot(held_out, errors), errors.sum(axis=0))
            return _PULL / 2 * moved @ moved - logs[is_true].sum(), slopes + _PULL * moved

        bounds = [(0, None)] * 2 + [(None, None)] * held_out.shape[2]
        best = minimize(loss, plain, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5).x
        return cls(shapes, best[:2], best[2:])

    def probabilities(self, votes: Array, features: Features) -> Array:
        both = opinions(votes, self.shapes.log_densities(features))
        odds = np.tensordot(self.weights, both, 1) + self.offsets
        if isinstance(features, np.ndarray):
            # Weights that add up to more than one claim a certainty that blanks take away.
            odds /= max(1, self.weights.sum()) ** np.isnan(features).mean(axis=1, keepdims=True)
        return softmax(odds, axis=1)

    def to_tree(self) -> dict[str, Any]:
        shapes = {field.name: getattr(self.shapes, field.name) for field in fields(Shapes)}
        return self._asdict() | {"shapes": shapes}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Blend:
        return cls(Shapes(**tree["shapes"]), tree["weights"], tree["offsets"])


def opinions(votes: Array, log_densities: Array) -> Array:
    """(2, n, classes). Neither can rule a class out: real tails are longer than normal ones."""
    behind = log_densities.max(axis=1, keepdims=True) - log_densities
    return np.array([np.log(votes + _UNSEEN_SHARE / votes.shape[1]), -np.log1p(behind)])
