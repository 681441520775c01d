"""Positions for items that have no features, learned from their triplets or links alone."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from um2l.comparisons.chosen import ComparisonList
from um2l.comparisons.points import EuclideanComparer
from um2l.fitting.geometry.link import ItemTerms, LinkGeometry
from um2l.fitting.links.sampling import pair_keys, pairs_of
from um2l.fitting.links.views import damped
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, squared_lengths
from um2l.model.judgements import Judgements
from um2l.model.reasons import Reasons
from um2l.solvers.lbfgs import Minimum, Slope, minimize

#: A pair's odds fall as in Student's t, with this power: people are sure that far things are
#: far, but not which of them is farther.
_TAIL = 4.0
_RANKS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_RIDGES = (1.0, 0.1, 10.0)
#: The positions join so many runs, each of which settles in another local minimum.
_RUNS = 8
_ITERATIONS = 150


class _Choice(NamedTuple):
    rank: int
    ridge: float


def learn_positions(
    n_items: int, triplets: Judgements, settings: Settings
) -> tuple[Array, Minimum]:
    """Points on their principal axes, and the descent of one run."""
    choice = _choose(n_items, triplets, settings)
    runs = [_run(n_items, triplets, choice, settings) for _ in range(_RUNS)]
    points = np.hstack([run.point.reshape(n_items, -1) for run in runs]) / np.sqrt(_RUNS)
    axes, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    values = [value / len(triplets) for value in runs[0].values or [np.nan]]
    return (axes * sizes)[:, sizes >= 1e-3 * sizes[0]], runs[0]._replace(values=values)


def positions_in_network(graph: sparse.csr_array, rng: np.random.Generator) -> Array:
    """Directions in which items with the same contacts, or linked contacts, are near each other."""
    lazy = damped(graph) + sparse.eye_array(graph.shape[0]) / 2
    rank = min(_RANKS[-1], graph.shape[0])
    axes, sizes, _ = randomized_svd(lazy, rank, random_state=rng.integers(2**31))
    return np.asarray(normalize(axes * sizes**2))


def by_distance(points: Array) -> LinkGeometry:
    """The model whose one reason is the plain distance between the rows of a table of `points`."""
    size, mean = points.shape[1], 2 * points.var(axis=0).sum()
    comparer = EuclideanComparer(np.arange(size), np.zeros(size), np.ones(size))
    reasons = Reasons(np.ones((1, 1, 1)), np.array([mean]), leak=-np.inf, miss=-np.inf)
    sizes, moments = np.array([[mean / 2]]), np.array([[mean], [mean]])
    return LinkGeometry(
        ComparisonList.of([comparer]), reasons, ItemTerms([]), sizes, moments, moments[:1]
    )


def _choose(n_items: int, triplets: Judgements, settings: Settings) -> _Choice:
    """The rank and the ridge with the least loss on a fifth of the triplets."""
    is_held = settings.rng.permutation(len(triplets)) < len(triplets) // 5
    train, test, tried = triplets.take(~is_held), triplets.take(is_held), {}

    def loss(choice: _Choice) -> float:
        if choice not in tried:
            points = _run(n_items, train, choice, settings).point.reshape(n_items, -1)
            first, second = points[test.as_pairs().rows.T]
            close, far = _TAIL * np.log(_TAIL + squared_lengths(first - second)).reshape(2, -1)
            tried[choice] = float(np.logaddexp(0, close - far) @ test.weights)
        return tried[choice]

    best = min((_Choice(_RANKS[2], ridge) for ridge in _RIDGES), key=loss)
    for at, rank in enumerate(_RANKS):
        best = min(best, best._replace(rank=rank), key=loss)
        if at - _RANKS.index(best.rank) >= 2 or not settings.may_tune:
            break
    return best


def _run(n_items: int, triplets: Judgements, choice: _Choice, settings: Settings) -> Minimum:
    keys, places = np.unique(pair_keys(triplets.as_pairs().rows), return_inverse=True)
    (close, far), weights = places.reshape(2, -1), triplets.weights / triplets.weights.mean()
    signs = (np.tile([1.0, -1.0], len(keys)), pairs_of(keys).ravel(), 2 * np.arange(len(keys) + 1))
    differences = sparse.csr_array(signs, (len(keys), n_items))

    def function(point: Array) -> Slope:
        steps = differences @ point.reshape(n_items, -1)
        widened = _TAIL + squared_lengths(steps)
        logs = _TAIL * np.log(widened)
        errors = weights * expit(logs[close] - logs[far])
        pulls = np.bincount(close, errors, len(keys)) - np.bincount(far, errors, len(keys))
        gradient = differences.T @ (steps * (2 * _TAIL * pulls / widened)[:, None])
        value = weights @ np.logaddexp(0, logs[close] - logs[far]) + choice.ridge * point @ point
        return Slope(float(value), gradient.ravel() + 2 * choice.ridge * point, np.ones(len(point)))

    start, budget = 0.1 * settings.rng.standard_normal(n_items * choice.rank), settings.budget
    return minimize(function, start, _ITERATIONS, budget.tol, lambda _: not budget.out_of_time)
