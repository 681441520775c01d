"""A dense low-rank embedding from triplets, for items without features or with many weak ones."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from um2l.fitting.links.sampling import pair_keys
from um2l.kernels.arrays import Array, Features, squared_lengths
from um2l.model.graph import PairGraph
from um2l.model.judgements import Judgements
from um2l.model.metrics import Factored
from um2l.solvers.base import Budget
from um2l.solvers.lbfgs import Slope, minimize

#: The log odds of a pair are those of Student's t with about this many degrees of freedom: people
#: are sure that far things are far, but not which of them is farther.
_TAIL = 4.0
_RANKS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_RIDGES = (1.0, 0.1, 10.0)
#: The final embedding joins so many runs, each of which settles in another local minimum.
_RUNS = 4


class Shape(NamedTuple):
    rank: int
    ridge: float


def best_shape(
    features: Features,
    train: Judgements,
    test: Judgements,
    budget: Budget,
    rng: np.random.Generator,
) -> tuple[Shape, Array]:
    """The shape with the least loss on `test`, and its directions as learned from `train`."""
    tried: dict[Shape, tuple[float, Array]] = {}

    def loss(shape: Shape) -> float:
        if shape not in tried:
            directions = _run(features, train, shape, budget, rng)
            margins = triplet_margins(features @ directions, test.rows)
            tried[shape] = float(np.logaddexp(0, -margins) @ test.weights), directions
        return tried[shape][0]

    best = min((Shape(_RANKS[2], ridge) for ridge in _RIDGES), key=loss)
    for at, rank in enumerate(_RANKS):
        best = min(best, best._replace(rank=rank), key=loss)
        if at - _RANKS.index(best.rank) >= 2 or budget.out_of_time:
            break
    return best, tried[best][1]


def learn_directions(
    features: Features, triplets: Judgements, shape: Shape, budget: Budget, rng: np.random.Generator
) -> Array:
    """(d, r): `features` times these are points whose distances agree with the triplets."""
    runs = [_run(features, triplets, shape, budget, rng) for _ in range(_RUNS)]
    return np.hstack(runs) / np.sqrt(_RUNS)


def triplet_margins(points: Array, triplets: Array) -> Array:
    close, far = (squared_lengths(points[triplets[:, 0]] - points[triplets[:, k]]) for k in (1, 2))
    return _TAIL * np.log((_TAIL + far) / (_TAIL + close))


def _run(
    features: Features, triplets: Judgements, shape: Shape, budget: Budget, rng: np.random.Generator
) -> Array:
    keys, places = np.unique(pair_keys(triplets.as_pairs().rows), return_inverse=True)
    graph = PairGraph(features, np.column_stack([keys >> 32, keys & 0xFFFFFFFF]))
    (close, far), everything = places.reshape(2, -1), slice(0, len(keys))
    weights = triplets.weights / triplets.weights.mean()

    def function(point: Array) -> Slope:
        measured = Factored(point.reshape(1, shape.rank, -1)).measure(graph)
        widened = _TAIL + measured.distances(everything)[:, 0].astype(float)
        logs = _TAIL * np.log(widened)
        margins = logs[far] - logs[close]
        errors = weights * expit(-margins)
        pulls = np.bincount(close, errors, len(keys)) - np.bincount(far, errors, len(keys))
        slopes = (pulls * _TAIL / widened).astype(graph.dtype)[:, None]
        value = weights @ np.logaddexp(0, -margins) + shape.ridge * point @ point
        gradient = measured.gradient(slopes, [everything]).ravel() + 2 * shape.ridge * point
        return Slope(float(value), gradient, np.ones(len(point)))

    start = 0.1 * rng.standard_normal(shape.rank * features.shape[1])
    found = minimize(function, start, budget.max_iter, budget.tol, lambda _: not budget.out_of_time)
    return found.point.reshape(shape.rank, -1).T
