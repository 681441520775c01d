"""Fit a method, and read its circles off in two ways."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from um2l.discovery.groups import link_shares, members_by_lift
from um2l.experiments.methods import Method, cpu_seconds
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    """Five options are not the estimator's.

    It `learns_from` the `friendships` themselves or from the labelled `pairs` of the case, and is
    told the number of circles as its argument `count_as`, unless that is None. The friends' shares
    are averaged over `fits` random starts. `steps` and `lift` are those of `overlapping_groups`.
    """
    options = dict(method.options)
    source, fits, steps, lift = map(options.pop, ("learns_from", "fits", "steps", "lift"))
    count_as = options.pop("count_as", "n_metrics")
    friendships, count = given["friendships"], given["K"]
    arguments = {"friendships": [friendships], "pairs": [given["pairs"], given["y"]]}[source]
    shares, seconds = np.zeros((len(given["profiles"]), count)), 0.0
    for seed in np.random.default_rng(method.seed).integers(2**31, size=fits).tolist():
        start = replace(method, options=options, seed=seed)
        model = start.build(items=given["profiles"], **{count_as: count} if count_as else {})
        seconds += cpu_seconds(model.fit, *arguments)
        if hasattr(model, "fitted_"):  # groups are found on first use
            seconds += cpu_seconds(getattr, model.fitted_, "groups")
        found = _shares(model, friendships, len(shares), count)
        shares = np.pad(shares, [(0, 0), (0, max(found.shape[1] - shares.shape[1], 0))])
        # Each fit numbers its circles in its own way.
        ours, theirs = linear_sum_assignment(shares.T @ found, maximize=True)
        shares[:, ours] += found[:, theirs] / fits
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
    """A model that has groups gives those as its circles, and not its metrics."""
    if hasattr(model, "fitted_") and model.fitted_.groups:
        reasons = model.fitted_.deciding(model.table_, friendships)[2]
        shares = link_shares(friendships, reasons, model.fitted_.n_reasons, n_friends)
        return shares[:, model.n_metrics_ :]
    if hasattr(model, "groups_"):
        return model.groups_.T.astype(float)
    if hasattr(model, "deciding_reason"):
        reasons = model.deciding_reason(friendships)
    else:
        reasons = model.metric_distances(friendships).argmin(axis=1)
    return link_shares(friendships, reasons, max(n_circles, reasons.max() + 1), n_friends)
