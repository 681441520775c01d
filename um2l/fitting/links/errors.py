"""Standard errors that count items and not pairs, since an item's errors go together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array
from um2l.kernels.sharing import for_each
from um2l.model.likelihood import PairLikelihood
from um2l.model.reasons import Reasons


class Noise(NamedTuple):
    """`gradient` is the standard error of the loss's derivative by a typical weight.

    `inflation` is its variance over what independent pairs would give.
    """

    gradient: float
    inflation: float

    @classmethod
    def of(cls, likelihood: PairLikelihood, reasons: Reasons) -> Noise:
        steps, errors = likelihood.steps, likelihood.gradient(reasons).by_pairs
        information, odds = likelihood.information(reasons), steps.odds(reasons)
        ends, totals = _ends(likelihood), likelihood.total(odds, reasons)

        def variances(k: int) -> Array:
            shares, weights = odds[k] / totals, reasons.weights[k]
            values = steps.comparisons(np.flatnonzero(weights)) ** 2
            curvature = information * shares**2
            values -= curvature @ values / (curvature.sum() + 1e-30)
            expected = curvature @ values**2
            pulls = np.multiply(values, (errors * shares)[:, None], out=values)
            alone = np.einsum("pc,pc->c", pulls, pulls)
            independent = np.maximum(alone, expected) + 1e-30
            return np.array([independent, ((ends @ pulls) ** 2).sum(axis=0) - alone])

        by_reason = for_each(variances, range(len(reasons)), len(errors))
        independent, together = np.hstack([np.empty((2, 0)), *by_reason])
        if not len(independent):
            return cls(likelihood.noise, 1.0)
        inflation = float(np.mean((together / independent).clip(1)))
        return cls(float(np.sqrt(inflation * independent.mean())), inflation)


def _ends(likelihood: PairLikelihood) -> sparse.csc_array:
    """(items, pairs), with a one for each end of a pair."""
    ends = likelihood.pairs.ravel()
    return sparse.csc_array((np.ones(len(ends), "f4"), ends, np.arange(0, len(ends) + 1, 2)))
