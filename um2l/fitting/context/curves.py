"""Log odds as a sum of one broken line for each of a pair's features."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit

from um2l.fitting.links.sampling import Sample
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel

_KNOTS = (0.25, 0.5, 0.75)
# Precisions of the priors: on a slope in log odds a deviation, on a bend, and on the miss.
_RIDGE, _SMOOTHING, _MISS_RIDGE = 0.25, 10.0, 0.25
_LOW_MISS, _HIGH_MISS = -4.0, 8.0
# The reasons always keep this much of their say.
_LEAST_SLOPE = 0.05
_MOST_STEPS, _SMALL_GAIN = 30, 0.05
_FAR = 600  # log odds whose odds are still a float
_PAIRS_AT_ONCE = 2048


@dataclass(frozen=True)
class Curves:
    """Feature f adds `slopes[f, s]` for each unit of it between `edges[f, s]` and the next edge.

    The odds u that this gives are those of a listed link as u / (1 + exp(`miss`) u).
    """

    edges: Array
    slopes: Array
    level: float
    miss: float

    def __call__(self, features: Array) -> Array:
        total = np.full(len(features), self.level)
        for values, edges, slopes in zip(features.T, self.edges, self.slopes, strict=True):
            total += slopes @ _pieces(np.ascontiguousarray(values), edges)
        return -np.logaddexp(-total, self.miss)

    def listed_or_not(self) -> Curves:
        """As if the surest pairs were all links, and only some of them listed."""
        return replace(self, level=self.level + np.logaddexp(0, self.miss), miss=-np.inf)


class CurveFit(NamedTuple):
    """`losses` are each pair's, under the fit to the half of the pairs that lacks it."""

    curves: Curves
    losses: Array


def fit_curves(features: Array, n_rising: int, sample: Sample, is_capped: bool) -> CurveFit:
    """The first feature is log odds already, which the prior leaves as they are. The first
    `n_rising` never count against a link.

    If `is_capped`, whatever keeps the surest pairs from being listed is put down to the miss: its
    prior is high, and the lines stay straight.
    """
    knots = np.quantile(features[: sample.n_links], _KNOTS, axis=0).T
    edges = np.pad(knots, [(0, 0), (1, 1)], constant_values=[(0, 0), (-np.inf, np.inf)])
    design = np.vstack([*map(_pieces, features.T, edges, strict=True), np.ones(len(features))]).T
    shape = len(knots), len(_KNOTS) + 1
    bends = np.diff(np.eye(shape[1]), axis=0) * (1e3 if is_capped else 1)
    precision = np.diag([*[0.0] * knots.shape[0] * shape[1], 1e-4, _MISS_RIDGE])
    spreads = np.diag(features.var(axis=0) + 1e-6)
    precision[:-2, :-2] = np.kron(spreads, _RIDGE * np.eye(shape[1]) + _SMOOTHING * bends.T @ bends)
    mean, least = np.zeros(len(precision)), np.full(len(precision), -np.inf)
    mean[: shape[1]], mean[-2:] = 1, (knots[0, 1], _HIGH_MISS if is_capped else _LOW_MISS)
    least[: n_rising * shape[1]], least[: shape[1]] = 0, _LEAST_SLOPE
    weights = sample.weights * sample.weights.sum() / (sample.weights @ sample.weights)
    is_link = np.arange(len(design)) < sample.n_links
    problem = _Problem(design, is_link, sample.rates, weights, mean, precision, least)
    start = np.append(mean[:-2], [0, 0] if is_capped else mean[-2:])
    point, losses = problem.solved(start), np.empty(len(design))
    for kept, held in ((0, 1), (1, 0)):
        losses[held::2] = problem.half(held).losses(problem.half(kept).solved(point))
    return CurveFit(Curves(edges, point[:-2].reshape(shape), *point[-2:]), losses)


def _pieces(values: Array, edges: Array) -> Array:
    """How much of each value lies in each stretch, counted from the middle knot."""
    lows, highs = edges[:-1, None], edges[1:, None]
    return np.asarray(values.clip(lows, highs) - edges[len(edges) // 2].clip(lows, highs))


@dataclass(frozen=True)
class _Problem:
    """A point has the coefficients of the `design`, and then the miss."""

    design: Array
    is_link: Array
    rates: Array
    weights: Array
    mean: Array
    precision: Array
    least: Array

    def half(self, first: int) -> _Problem:
        by_pair = ("design", "is_link", "rates", "weights")
        return replace(self, **{name: getattr(self, name)[first::2].copy("K") for name in by_pair})

    def losses(self, point: Array) -> Array:
        against = self._odds_against(self.design @ point[:-1], point[-1])
        return self.weights * np.log1p(np.where(self.is_link, against, 1 / against))

    def _odds_against(self, totals: Array, miss: float) -> Array:
        unlisted = np.exp(np.clip(miss, -_FAR, _FAR))
        return np.asarray((np.exp(-totals.clip(-_FAR, _FAR)) + unlisted) * self.rates)

    def solved(self, point: Array) -> Array:
        """By Fisher's scoring, within the bounds."""
        value = self._value(point)
        for _ in range(_MOST_STEPS):
            step = self._step(point)
            while (lower := self._value(point + step)) > value + _SMALL_GAIN / 2:
                step /= 2
            point, gain, value = point + step, value - lower, lower
            if gain < _SMALL_GAIN:
                break
        return point

    def _value(self, point: Array) -> float:
        apart = point - self.mean
        return float(self.losses(point).sum() + apart @ self.precision @ apart / 2)

    def _step(self, point: Array) -> Array:
        totals = self.design @ point[:-1]
        unsaturated = expit(-totals - point[-1])
        chances = 1 / (1 + self._odds_against(totals, point[-1]))
        errors = self.weights * (chances - self.is_link)
        gradient = np.append((errors * unsaturated) @ self.design, errors @ (unsaturated - 1))
        gradient += self.precision @ (point - self.mean)
        roots = np.sqrt(self.weights * chances * (1 - chances))

        def curvature(block: slice) -> Array:
            slopes = np.empty((len(point), block.stop - block.start))
            np.multiply(self.design[block].T, unsaturated[block] * roots[block], out=slopes[:-1])
            slopes[-1] = (unsaturated[block] - 1) * roots[block]
            return slopes @ slopes.T

        root = cholesky(
            sum(in_parallel(curvature, spans(len(roots), _PAIRS_AT_ONCE)), self.precision)
        )
        wanted = -solve_triangular(root, gradient, trans="T")
        return np.asarray(lsq_linear(root, wanted, (self.least - point, np.inf), "bvls").x)
