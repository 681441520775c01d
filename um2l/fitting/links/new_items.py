"""The chances of pairs whose items are new, and so have no popularity term of their own."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, gammaincinv

from um2l.fitting.geometry.link import GRID
from um2l.fitting.links.popularity import Popularity
from um2l.kernels.arrays import Array
from um2l.model.likelihood import PairLikelihood
from um2l.model.reasons import Reasons

_GUESSES = 64


def curves_for_new_items(
    likelihood: PairLikelihood, reasons: Reasons, popularity: Popularity, unit: float
) -> Array:
    """The log odds of pairs with one and with two new items, at each point of `GRID`.

    There are two estimates, and each errs upwards: the prior's if hubs avoid each other, and the
    training pairs' where the fit flatters them. So the lower one counts.
    """
    by_prior = _averaged_over_prior(popularity.shape, reasons.miss - np.log(unit))
    return np.minimum(by_prior, _recalibrated(likelihood, reasons, popularity.own, unit))


def _averaged_over_prior(shape: float, miss: float) -> Array:
    single, curves = gammaincinv(shape, (np.arange(4 * _GUESSES) + 0.5) / (4 * _GUESSES)), []
    for factors in (single, np.sort(np.outer(single, single), axis=None)):
        means = factors.reshape(_GUESSES, -1).mean(axis=1)
        odds = 1 / (np.exp(-GRID)[:, None] * means.mean() / means + np.exp(miss))
        curves.append(np.log((odds / (1 + odds)).sum(axis=1) / (1 / (1 + odds)).sum(axis=1)))
    return np.array(curves)


def _recalibrated(likelihood: PairLikelihood, reasons: Reasons, own: Array, unit: float) -> Array:
    """Hide one and then both own terms of each pair, and refit a slope, a shift and the miss."""
    totals = likelihood.total(likelihood.steps.odds(reasons), reasons)
    logs = np.log(totals.astype(float) * likelihood.boosts * unit)
    terms, every = own[likelihood.pairs], np.arange(len(logs))
    offsets, is_link = np.log(likelihood.rates * unit), every < likelihood.n_links
    weights = likelihood.weights / likelihood.weights.sum()

    def curve(hidden: Array) -> Array:
        middle = float(np.mean((logs - hidden)[is_link]))
        centred = logs - hidden - middle

        def loss(free: Array) -> tuple[float, Array]:
            line = free[0] * centred + free[1]
            log_odds, rising = -np.logaddexp(-line, free[2]) - offsets, expit(-line - free[2])
            errors = weights * (expit(log_odds) - is_link)
            slopes = [(errors * rising) @ centred, errors @ rising, errors @ (rising - 1)]
            return float(weights @ (np.logaddexp(0, log_odds) - is_link * log_odds)), np.array(
                slopes
            )

        start = [1, middle, max(reasons.miss - np.log(unit), 0)]
        # A steeper curve would undo the penalty, which is there for the sake of new items.
        bounds = [(0.1, 1), (None, None), (None, None)]
        slope, shift, miss = minimize(loss, start, jac=True, bounds=bounds, tol=1e-7).x
        return -np.logaddexp(-slope * (GRID - middle) - shift, miss)

    return np.array([curve(terms[every, every % 2]), curve(terms.sum(axis=1))])
