"""The likelihood of labelled pairs under `Reasons`, in nats, and its maximisation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from um2l.model.arrays import Array
from um2l.model.graph import PairGraph
from um2l.model.penalties import L21
from um2l.solvers.base import Budget, Solution
from um2l.solvers.lbfgs import Slope, minimize
from um2l.solvers.pursuit.reasons import Reasons

LEVELS = np.arange(-8.0, 1.0)
_LARGEST_EXPONENT = 30
_STIFFNESS_WEIGHT = 30.0
_USUAL_SIZE = 2.0


def _exp(exponents: Array) -> Array:
    return np.exp(
        exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT).astype(np.float32, copy=False)
    )


@dataclass(frozen=True)
class Evidence:
    """Pairs of dense float32 items, the links first. `settled` is odds that are already explained.

    `sources` names the user's column behind each feature; a column is kept or dropped whole.
    """

    graph: PairGraph
    n_links: int
    weights: Array
    settled: Array
    sources: Array

    def take(self, kept: Array, settled: Array) -> "Evidence":
        graph = PairGraph(self.graph.features, self.graph.pairs[kept])
        n_links = int(kept[: self.n_links].sum())
        return Evidence(graph, n_links, self.weights[kept], settled[kept], self.sources)

    def narrowed(self, columns: Array) -> "Evidence":
        graph = PairGraph(np.ascontiguousarray(self.graph.features[:, columns]), self.graph.pairs)
        return replace(self, graph=graph, sources=self.sources[columns])

    @cached_property
    def link_share(self) -> float:
        return float((self.weights[: self.n_links].sum() + 0.5) / (self.weights.sum() + 1))

    @cached_property
    def noise(self) -> float:
        """The size that a useless feature's gradient has by chance, which sets every penalty."""
        return float(np.sqrt(self.weights.sum() * self.link_share * (1 - self.link_share)))

    def odds(self, reasons: Reasons) -> Array:
        """What each reason adds to each pair's odds, (p, K)."""
        if not len(reasons):
            return np.zeros((len(self.weights), 0), np.float32)
        everything = slice(0, len(self.weights))
        distances = sum(part.measure(self.graph).distances(everything) for part in reasons.parts)
        return _exp(reasons.biases.astype(np.float32) - distances)

    def total(self, odds: Array, reasons: Reasons) -> Array:
        leak = _exp(np.array(reasons.leak))
        return odds @ np.ones(odds.shape[1], np.float32) + self.settled + leak

    def surprise(self, total: Array, miss: float) -> Array:
        """The negative log-likelihood of `total` odds, (p,) or one for each row of (m, p)."""
        terms = np.log1p(total)
        terms[..., : self.n_links] -= np.log(total[..., : self.n_links]) - np.logaddexp(0, miss)
        terms[..., self.n_links :] -= np.log1p(np.float32(expit(miss)) * total[..., self.n_links :])
        return (terms * self.weights).sum(axis=-1, dtype=float)

    def surprise_of(self, reasons: Reasons) -> float:
        return float(self.surprise(self.total(self.odds(reasons), reasons), reasons.miss))

    def with_best_levels(self, reasons: Reasons) -> Reasons:
        """Choose the leak and the miss from a grid: far below their best, they have no gradient."""
        explained = self.odds(reasons).sum(axis=1) + self.settled
        totals = explained + np.exp(LEVELS, dtype=np.float32)[:, None]
        best = int(self.surprise(totals, reasons.miss).argmin())
        miss = min(LEVELS, key=lambda level: float(self.surprise(totals[best], level)))
        return replace(reasons, leak=float(LEVELS[best]), miss=float(miss))

    def slopes(self, total: Array, miss: float) -> tuple[Array, float]:
        """The surprise's derivatives by each pair's total odds, and by `miss`."""
        missed, n_links = np.float32(expit(miss)), self.n_links
        linked, unlinked = total[:n_links], total[n_links:]
        doubt = 1 / (1 + missed * unlinked)
        slopes = self.weights / (1 + total)
        slopes[:n_links] /= -linked
        slopes[n_links:] *= (1 - missed) * doubt
        by_miss = missed * self.weights[:n_links].sum()
        return slopes, float(by_miss - (1 - missed) * (self.weights[n_links:] @ (1 - doubt)))

    def fit(
        self,
        start: Reasons,
        strength: float,
        budget: Budget,
        confined: bool = False,
        hold_levels: bool = False,
    ) -> Reasons:
        """Minimise surprise + `strength` x noise x l2,1; if `confined`, on the start's features."""
        used = start.weights.sum(axis=0) > 0
        if confined and 0 < used.sum() < len(used):
            narrow = replace(start, parameters=start.parameters[..., used])
            narrow = self.narrowed(used).fit(narrow, strength, budget, confined)
            parameters = np.zeros_like(start.parameters)
            parameters[..., used] = narrow.parameters
            return replace(narrow, parameters=parameters)

        start = self._tied(start)
        shape, size = start.parameters.shape, start.parameters.size
        everything, alpha = slice(0, len(self.weights)), strength * self.noise
        free = start.weights > 0 if confined else np.ones_like(start.weights)

        # Where links are far closer than is typical of the features, weights must be large.
        sizes = start.weights @ self._shares / (_USUAL_SIZE * start.biases.clip(2))
        relief = np.sqrt(self._shares / sizes.clip(1)[:, None])
        has_categories = self._shares.min() < 1

        def unpack(point: Array) -> Reasons:
            return Reasons(point[:size].reshape(shape), point[size:-2], point[-2], point[-1])

        def function(point: Array) -> Slope:
            reasons = unpack(point)
            parts = reasons.parts
            measurements = [part.measure(self.graph) for part in parts]
            exponents = reasons.biases.astype(np.float32)
            for measurement in measurements:
                exponents = exponents - measurement.distances(everything)
            odds = _exp(exponents)
            total = self.total(odds, reasons)
            value = float(self.surprise(total, reasons.miss))
            slopes, by_miss = self.slopes(total, reasons.miss)
            gradient, mobility = np.empty(len(point)), np.full(len(point), float(not hold_levels))
            gradient[size:] = *(slopes @ odds), slopes.sum() * _exp(point[-2]), by_miss
            odds *= -slopes[:, None]
            row_spans = (slice(0, 1), slice(1, None))
            for part, measurement, rows in zip(parts, measurements, row_spans, strict=False):
                penalty = L21().evaluate(part.scaled(relief), 1e-6)
                value += alpha * penalty.value
                by_part = measurement.gradient(odds, [everything])
                by_part += alpha * relief[:, None] * penalty.gradient
                gradient[:size].reshape(shape)[:, rows] = by_part
                stiffness = _STIFFNESS_WEIGHT * alpha / len(total) * relief**4 * penalty.stiffness
                mobility[:size].reshape(shape)[:, rows] = (free / (1 + stiffness))[:, None]
            if has_categories:
                by_row = gradient[:size].reshape(shape)
                by_row[:, 0] = self._column_means(by_row[:, 0])
                mobility[:size].reshape(shape)[:, 1:] *= self._shares == 1
            return Slope(value, gradient, mobility)

        def keep_going(point: Array) -> bool:
            budget.on_step(lambda: Solution(unpack(point).parts[0]))
            return not budget.out_of_time

        first = np.concatenate([start.parameters.ravel(), start.biases, [start.leak, start.miss]])
        return unpack(minimize(function, first, budget.max_iter, budget.tol, keep_going).point)

    @cached_property
    def _shares(self) -> Array:
        """Each feature's part in its column."""
        return 1 / np.bincount(self.sources)[self.sources]

    @cached_property
    def _layout(self) -> tuple[Array, Array]:
        """Where each column's features start, and each feature's place among the columns."""
        return np.unique(self.sources, return_index=True, return_inverse=True)[1:]

    def column_sums(self, values: Array) -> Array:
        """Add up `values`, (K, d), within each column."""
        return np.add.reduceat(values, self._layout[0], axis=1)

    def _column_means(self, values: Array) -> Array:
        return self.column_sums(values)[:, self._layout[1]] * self._shares

    def _tied(self, reasons: Reasons) -> Reasons:
        """Give a column's categories one weight: with a weight each, they could memorise items."""
        grouped = self._shares < 1
        parameters = reasons.parameters * ~grouped
        parameters[:, 0, grouped] = np.sqrt(self._column_means(reasons.weights))[:, grouped]
        return replace(reasons, parameters=parameters)

    def overdispersion(self, reasons: Reasons) -> float:
        """How much more the errors of an item's pairs agree than independent ones would."""
        total = self.total(self.odds(reasons), reasons)
        errors = (self.slopes(total, reasons.miss)[0] * total).repeat(2).astype(float)
        by_item = np.bincount(self.graph.pairs.ravel(), errors)
        return max(1.0, float(by_item @ by_item / (errors @ errors + 1e-9)))
