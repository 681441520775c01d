"""Fit a classifier, or a metric followed by 3-NN, and label the test part."""

import dataclasses
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    X, y = given["X_train"], given["y_train"]
    if method.options.get("n_metrics") == "classes":
        options = method.options | {"n_metrics": len(np.unique(y))}
        method = dataclasses.replace(method, options=options)
    estimator = method.build()
    classifier = estimator if hasattr(estimator, "predict") else _with_three_neighbors(estimator)
    seconds = cpu_seconds(classifier.fit, X, y)
    return {
        "fit_seconds": seconds,
        "predicted": classifier.predict(given["X_test"]),
        "model": learned_by(estimator),
    }


def _with_three_neighbors(metric: Any) -> Any:
    vote = KNeighborsClassifier(3, weights=_nearest_breaks_ties)
    return make_pipeline(SimpleImputer(), StandardScaler(), metric, vote)


def _nearest_breaks_ties(distances: np.ndarray) -> np.ndarray:
    """Weights of a majority vote. With equal ones, a three-way tie goes to the lowest label."""
    return np.tile([1.2, 1.1, 1.0], (len(distances), 1))
