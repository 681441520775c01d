"""Probes of single parts: one evaluation, the solvers, and the answers of a fitted model."""

from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.neighbors import NearestNeighbors

from um2l.datasets.linkage import make_linked_items
from um2l.estimators.classifier import UM2LClassifier
from um2l.experiments.convergence.solvers import problem, timed
from um2l.experiments.speed.timing import Measures, in_turns
from um2l.kernels.arrays import Array
from um2l.model.constraints import Constraints
from um2l.model.metrics import Factored
from um2l.model.objective import Objective, Parts, Smoothing
from um2l.neighbors.mining import mine_neighbors
from um2l.neighbors.search import views_of
from um2l.solvers import starts
from um2l.solvers.annealed import descend
from um2l.solvers.base import Budget, Solution
from um2l.solvers.registry import make_solver

_ROWS, _FEATURES, _METRICS, _ALPHA = 3500, 50, 5, 3e-3
_RACES = 50  # the ratio varies fourfold from one problem to the next
_PAIRS = 100_000
_BLANK = 0.3


def evaluation(seed: int) -> Measures:
    """The objective and its gradient at each point of a descent, against the two products."""
    (X, y), rng = _labelled(_ROWS, seed), np.random.default_rng(seed)
    features, anchors = X.astype(np.float32), np.arange(_ROWS)
    mined = mine_neighbors(views_of(features), y, anchors, 3, 10)
    objective = Objective.build(
        features, Constraints.from_neighbors(anchors, *mined), Parts(alpha=_ALPHA)
    )
    factors = starts.as_factors(starts.euclidean(features, _METRICS), _FEATURES, features, rng)
    points: list[Array] = []
    smoothing = Smoothing(0.5, 0.5, 1e-7)
    budget = Budget(40, on_step=lambda current: points.append(current().metrics.parameters))
    descend(objective, Solution(starts.jittered(factors, 1.0, rng)), smoothing, budget)
    columns = np.ascontiguousarray(points[0].reshape(-1, _FEATURES).T, np.float32)
    embedded = features @ columns
    whole, products = in_turns(
        lambda: [objective.evaluate(Factored(point), 0.0, smoothing) for point in points],
        lambda: [np.matmul(features, columns, out=embedded).T @ features for _ in points],
    )
    return {"evaluation": {"seconds": whole / len(points), "products": products / len(points)}}


def solvers(seed: int) -> Measures:
    """When `annealed` first reaches the objective at which `alternating` ends, from one start."""
    found = {}
    for race in range(seed, seed + _RACES):
        linked = make_linked_items(400, 4, n_features=40, random_state=race)
        pairs, y = linked.sample_pairs(6000, random_state=race)
        features = _standardised(linked.items).astype(np.float32)  # as the estimators fit
        given = {"features": features, "pairs": pairs, "links": y > 0}
        setting = problem(given, Parts(alpha=_ALPHA), 4, np.random.default_rng(race))
        ours, theirs = (
            timed(make_solver(name, {}), *setting, Budget(1000, 1e-5), race)
            for name in ("annealed", "alternating")
        )
        reached = ours["seconds"][ours["objective"] <= theirs["objective"][-1]]
        found[f"seed {race}"] = {
            "annealed": reached.min(initial=np.inf),
            "alternating": theirs["seconds"][-1],
        }
    return found


def queries(seed: int) -> Measures:
    """Our embedding of the queries is timed; scikit-learn is handed them embedded."""
    X, y = _labelled(3 * _ROWS, seed)
    known, asked, rng = X[:-_ROWS], X[-_ROWS:], np.random.default_rng(seed)
    model = UM2LClassifier(n_metrics=_METRICS, alpha=_ALPHA, n_jobs=1, random_state=seed)
    model.fit(known, y[:-_ROWS])
    searches = [
        (
            NearestNeighbors(algorithm="brute").fit(model.transform(known, k)),
            model.transform(asked, k),
        )
        for k in range(model.n_metrics_)
    ]

    def brute_force(count: int) -> object:
        return [search.kneighbors(rows, count) for search, rows in searches]

    found = {}
    for name, count in {"predict": model.n_neighbors_, "kneighbors": 5}.items():
        ask = getattr(model, name)
        ours, theirs = in_turns(partial(ask, asked), partial(brute_force, count), repeats=3)
        (single,) = in_turns(partial(ask, asked[:1]), repeats=50)
        found[name] = {"seconds": ours, "brute_force": theirs, "one_query": single}
    pairs = rng.integers(len(known), size=(_PAIRS, 2))
    for name in ("explain", "pair_distance"):
        ask = getattr(model, name)
        whole, tenth = in_turns(partial(ask, pairs), partial(ask, pairs[: _PAIRS // 10]))
        found[name] = {"seconds": whole, "tenth": tenth}
    (small,) = in_turns(partial(UM2LClassifier(n_jobs=1, random_state=seed).fit, X[:100], y[:100]))
    return found | {"small_fit": {"seconds": small}}


def blanks(seed: int) -> Measures:
    """A default classifier is asked about full rows, and about the same with some cells blank."""
    X, y = _labelled(3 * _ROWS, seed)
    model = UM2LClassifier(n_jobs=1, random_state=seed).fit(X[_ROWS:], y[_ROWS:])
    holed = np.where(np.random.default_rng(seed).random(X.shape) < _BLANK, np.nan, X)
    full, blank = in_turns(*(partial(model.predict, rows[:_ROWS]) for rows in (X, holed)))
    return {"predict": {"full": full, "blank": blank}}


def _labelled(n_rows: int, seed: int) -> tuple[Array, Array]:
    X, y = make_classification(n_rows, _FEATURES, n_informative=15, n_classes=5, random_state=seed)
    return _standardised(X), y


def _standardised(X: Array) -> Array:
    return (X - X.mean(axis=0)) / X.std(axis=0)
