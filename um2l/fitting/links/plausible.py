"""Columns that seldom vary, and so have too few pairs to earn their price."""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from um2l.fitting.links.pruning import Pruner
from um2l.kernels.likelihood import LARGEST_EXPONENT
from um2l.model.reasons import Reasons


def with_plausible(pruner: Pruner, reasons: Reasons) -> Reasons | None:
    """Take in the unused numbers that are likelier to count as much as a reason's others do than
    not at all. None if there are none.

    The prior odds are those of any column's being used, shared among the reasons. A useless column
    that does vary is ruled out by a wide margin.
    """
    likelihood, offer, steps = pruner.likelihood, pruner.offer, pruner.likelihood.steps
    numbers, used = steps.signed & offer.basic, offer.columns[reasons.weights.any(axis=0)]
    unused = np.flatnonzero(numbers & ~np.isin(offer.columns, used))
    if not len(unused) or not (n_used := int(numbers.sum()) - len(unused)):
        return None
    prior = np.log(n_used / max(offer.n_columns - n_used, 1) / len(reasons))
    gaps = np.ascontiguousarray(steps.comparisons(unused).T ** 2)
    odds, now = steps.odds(reasons), likelihood.loss(reasons)
    support, guesses = np.full((2, len(reasons), len(unused)), -np.inf)
    for k, weights in enumerate(reasons.weights * numbers):
        if not len(own := np.flatnonzero(weights)):
            continue
        sizes = weights[own] * (steps.comparisons(own) ** 2).mean(axis=0)
        tried = (np.quantile(sizes, [0.1, 0.5, 0.9])[:, None] / gaps.mean(axis=1)).astype(
            np.float32
        )
        rest = likelihood.total(np.delete(odds, k, axis=0), reasons)
        lowered = (
            np.exp(np.maximum(gaps * -row[:, None], -LARGEST_EXPONENT)) * odds[k] for row in tried
        )
        losses = np.array([likelihood.losses(each, rest, reasons.miss) for each in lowered])
        support[k] = logsumexp((now - losses) / pruner.inflation, axis=0, b=1 / len(losses)) + prior
        guesses[k] = tried[losses.argmin(axis=0), np.arange(len(unused))]
    taken = (support > 0) & (support == support.max(axis=0))
    parameters = reasons.parameters.copy()
    parameters[:, 0, unused] = np.sqrt(np.where(taken, guesses, 0))
    return pruner.refit(replace(reasons, parameters=parameters)) if taken.any() else None
