"""Fit a method that is told the number of circles, and read its circles off in two ways."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from um2l.discovery.groups import link_shares, members_by_lift
from um2l.experiments.methods import Method, cpu_seconds
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    """Four options are not the estimator's.

    It `learns_from` the `friendships` themselves or from the labelled `pairs` of the case. The
    friends' shares are averaged over `fits` random starts. `steps` and `lift` are those of
    `overlapping_groups`.
    """
    options = dict(method.options)
    source, fits, steps, lift = map(options.pop, ("learns_from", "fits", "steps", "lift"))
    friendships = given["friendships"]
    arguments = {"friendships": [friendships], "pairs": [given["pairs"], given["y"]]}[source]
    shares, seconds = np.zeros((len(given["profiles"]), given["K"])), 0.0
    for seed in np.random.default_rng(method.seed).integers(2**31, size=fits).tolist():
        start = replace(method, options=options, seed=seed)
        model = start.build(items=given["profiles"], n_metrics=given["K"])
        seconds += cpu_seconds(model.fit, *arguments)
        found = _shares(model, friendships, *shares.shape)
        # Each fit numbers its circles in its own way.
        shares += found[:, linear_sum_assignment(shares.T @ found, maximize=True)[1]] / fits
    return {
        "fit_seconds": seconds,
        "shares": shares,
        "circles": read_circles(shares, friendships, steps, lift),
        "plain_circles": read_circles(shares, friendships, steps=0, lift=1),
    }


def read_circles(shares: np.ndarray, links: np.ndarray, steps: int, lift: float) -> np.ndarray:
    """A method with too few answers repeats some, since an empty circle gets the worst score."""
    circles = members_by_lift(shares, links, steps, lift).T
    return np.resize(circles[circles.any(axis=1)], circles.shape)


def _shares(model: Any, friendships: np.ndarray, n_friends: int, n_circles: int) -> np.ndarray:
    if hasattr(model, "groups_"):
        return model.groups_.T.astype(float)
    if hasattr(model, "deciding_reason"):
        reasons = model.deciding_reason(friendships)
    else:
        reasons = model.metric_distances(friendships).argmin(axis=1)
    return link_shares(friendships, reasons, n_circles, n_friends)
