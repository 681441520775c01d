"""Tune on the validation part, refit on both parts, and label the test part."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from um2l.experiments.methods import Method
from um2l.experiments.records import Tree
from um2l.experiments.time_limit import within_time_limit
from um2l.kernels.arrays import Array
from um2l.neighbors.votes import BANDWIDTHS, soft_vote, soft_vote_scores

#: As many as `UM2LClassifier` consults by default.
SOFT_VOTERS = 48
_ROWS_TO_WARM_UP = 40


def fit(given: Tree, method: Method) -> Tree:
    """The option `grid` lists the values to tune over. Past the limit, nothing is predicted."""
    options = dict(method.options)
    grid = list(ParameterGrid(options.pop("grid", {})))
    if options.get("n_metrics") == "classes":
        options["n_metrics"] = len(np.unique(given["final"]["y"]))
    estimator = replace(method, options=options).build()
    learned = within_time_limit(
        lambda: _tune_and_refit(estimator, grid, given), given["time_limit"]
    )
    if learned is None:
        print(f"Stopped after {given['time_limit']} seconds of processor time.", flush=True)
        return {"fit_seconds": np.nan}
    return learned


def _tune_and_refit(estimator: Any, grid: list[Tree], given: Tree) -> Tree:
    tuning, final = given["tuning"], given["final"]
    takes_our_vote = hasattr(estimator, "neighbors")
    _load_compiled_code(estimator, grid[0])
    start = time.process_time()
    learned: Tree = {}
    settings = grid[:1]
    if len(grid) > 1 or takes_our_vote:
        errors, briers = zip(
            *(_validate(model, tuning) for model in _fit_each(estimator, grid, tuning)), strict=True
        )
        soft, bandwidth = np.unravel_index(np.argmin(briers), np.shape(briers))
        settings = [grid[np.argmin(errors)], grid[soft]]
        learned["validation_error"] = min(errors)
    models = _fit_each(estimator, settings, final)
    model = next(models)
    learned |= {"fit_seconds": time.process_time() - start, "chosen": settings[0]}
    learned["predicted"] = model.predict(final["X_asked"])
    if takes_our_vote:
        model = model if settings[0] == settings[1] else next(models)
        found = model.neighbors(final["X_asked"], SOFT_VOTERS)
        shares = soft_vote(found, model.labels_, len(model.classes_), BANDWIDTHS[bandwidth])
        learned["soft_vote"] = {
            "chosen": settings[1] | {"bandwidth": BANDWIDTHS[bandwidth]},
            "validation_brier": float(np.min(briers)),
            "predicted": model.classes_[shares.argmax(axis=1)],
        }
    return learned


def _fit_each(estimator: Any, grid: list[Tree], problem: Tree) -> Iterator[Any]:
    X, y = problem["X"], problem["y"]
    if hasattr(estimator, "fit_each"):
        return estimator.fit_each(X, y, grid, unlabeled=problem["X_asked"])
    return (clone(estimator).set_params(**setting).fit(X, y) for setting in grid)


def _validate(model: Any, tuning: Tree) -> tuple[float, Array]:
    """The error of the model's own vote, and the Brier score of ours at each bandwidth."""
    X, y = tuning["X_asked"], tuning["y_asked"]
    if not hasattr(model, "neighbors"):
        return 1 - model.score(X, y), np.zeros(1)
    found = model.neighbors(X, max(SOFT_VOTERS, model.n_consulted))
    error = np.mean(model.classes_[model.vote(found).argmax(axis=1)] != y)
    n_classes = max(y.max(), tuning["y"].max()) + 1
    return float(error), soft_vote_scores(found, tuning["y"], n_classes, y).mean(axis=1)


def _load_compiled_code(estimator: Any, setting: Tree) -> None:
    """A process pays for that once, and it would swamp the time of a quick method."""
    if hasattr(estimator, "neighbors") or hasattr(estimator, "metric_distances"):
        X = np.random.default_rng(0).normal(size=(_ROWS_TO_WARM_UP, 2))
        with warnings.catch_warnings(action="ignore"):
            clone(estimator).set_params(**setting).fit(X, X[:, 0] > 0).predict(X)
