"""The likelihood of labelled pairs under `Reasons`, in nats, and its maximisation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from um2l.fitting.search import kernels
from um2l.fitting.search.reasons import Reasons
from um2l.fitting.search.steps import Quartets, Steps, by_parameters
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel
from um2l.model.penalties import L21
from um2l.solvers.base import Budget, Solution
from um2l.solvers.lbfgs import Slope, minimize

LEVELS = np.arange(-8.0, 1.0)
_STIFFNESS_WEIGHT = 30.0
_USUAL_SIZE = 2.0
_TERMS_PER_THREAD = 2**18


@dataclass(frozen=True)
class Evidence:
    """The `steps` of `pairs`, the links first. `settled` is odds that are already explained.

    `variances` are the columns' among the items: pairs may have been chosen to agree in one.
    """

    steps: Steps
    pairs: Array
    n_links: int
    weights: Array
    settled: Array
    variances: Array

    def take(self, kept: Array, settled: Array) -> "Evidence":
        n_links = int(kept[: self.n_links].sum())
        steps = self.steps if kept.all() else self.steps.take(kept)
        by_pair = (self.pairs[kept], n_links, self.weights[kept], settled[kept])
        return Evidence(steps, *by_pair, self.variances)

    @cached_property
    def link_share(self) -> float:
        return float((self.weights[: self.n_links].sum() + 0.5) / (self.weights.sum() + 1))

    @cached_property
    def noise(self) -> float:
        """The size that a useless column's gradient has by chance, which sets every penalty."""
        return float(np.sqrt(self.weights.sum() * self.link_share * (1 - self.link_share)))

    def total(self, odds: Array, reasons: Reasons) -> Array:
        """Each pair's odds, given what the reasons add to them, (K, p)."""
        return odds.sum(axis=0) + self.settled + odds_of(reasons.leak)

    def log_losses(self, added: Array, base: Array, miss: float) -> Array:
        """The negative log-likelihood of the odds `base`, (p,), plus each row of `added`."""
        out, labels = np.empty(len(added)), (self.weights, self.n_links, _chance_of(miss))
        in_parallel(
            lambda rows: kernels.log_losses(added[rows], base, *labels, out[rows]),
            spans(len(added), _TERMS_PER_THREAD // len(base) + 1),
        )
        return out

    def loss_of(self, reasons: Reasons) -> float:
        explained = self.steps.odds(reasons).sum(axis=0, keepdims=True)
        rest = self.settled + odds_of(reasons.leak)
        return float(self.log_losses(explained, rest, reasons.miss)[0])

    def with_best_levels(self, reasons: Reasons) -> Reasons:
        """Choose the leak and the miss from a grid: far below their best, they have no gradient."""
        explained = self.steps.odds(reasons).sum(axis=0, keepdims=True)

        def log_loss(leak: float, miss: float) -> float:
            return float(self.log_losses(explained, self.settled + odds_of(leak), miss)[0])

        leak = min(LEVELS, key=lambda level: log_loss(level, reasons.miss))
        miss = min(LEVELS, key=lambda level: log_loss(leak, level))
        return replace(reasons, leak=float(leak), miss=float(miss))

    def fit(
        self,
        start: Reasons,
        strength: float,
        budget: Budget,
        confined: bool = False,
        hold_levels: bool = False,
    ) -> Reasons:
        """Minimise log loss + `strength` x noise x l2,1; if `confined`, on the start's columns."""
        start = start.uncombined(~self.steps.signed)
        shape, size = start.parameters.shape, start.parameters.size
        alpha = strength * self.noise
        free = np.ones(shape, bool)
        free[:, 1:] = self.steps.signed
        if confined:
            free &= start.weights[:, None] > 0

        # Where links are far closer than is typical of the columns, weights must be large.
        sizes = start.weights.sum(axis=1) / (_USUAL_SIZE * start.biases.clip(2))
        relief = sizes.clip(1)[:, None] ** -0.5
        firmness = _STIFFNESS_WEIGHT * alpha / len(self.weights) * relief**4

        def unpack(point: Array) -> Reasons:
            return Reasons(point[:size].reshape(shape), point[size:-2], point[-2], point[-1])

        def function(point: Array) -> Slope:
            reasons = unpack(point)
            value, by_rows, by_levels = self._loss_and_slopes(reasons)
            mobility = np.full(len(point), float(not hold_levels))
            for part, rows in zip(reasons.parts, (slice(0, 1), slice(1, None)), strict=False):
                penalty = L21().evaluate(part.scaled(relief), 1e-6)
                value += alpha * penalty.value
                by_rows[:, rows] += alpha * relief[:, None] * penalty.gradient
                stiffness = (firmness * penalty.stiffness)[:, None]
                mobility[:size].reshape(shape)[:, rows] = free[:, rows] / (1 + stiffness)
            return Slope(value, np.append(by_rows * free, by_levels), mobility)

        def keep_going(point: Array) -> bool:
            budget.on_step(lambda: Solution(unpack(point).parts[0]))
            return not budget.out_of_time

        first = np.concatenate([start.parameters.ravel(), start.biases, [start.leak, start.miss]])
        return unpack(minimize(function, first, budget.max_iter, budget.tol, keep_going).point)

    def overdispersion(self, reasons: Reasons) -> float:
        """How much more the errors of an item's pairs agree than independent ones would."""
        total = self.total(self.steps.odds(reasons), reasons)
        slopes = np.empty_like(total)
        kernels.slopes(total, self.weights, self.n_links, _chance_of(reasons.miss), slopes)
        errors = (slopes * total).repeat(2).astype(float)
        by_item = np.bincount(self.pairs.ravel(), errors)
        return max(1.0, float(by_item @ by_item / (errors @ errors + 1e-9)))

    def _loss_and_slopes(self, reasons: Reasons) -> tuple[float, Array, Array]:
        """The derivatives are by the parameters, and by the biases, the leak and the miss."""
        model, blocks = tuple(Quartets.of(reasons)), self.steps.blocks
        labels = (self.weights, self.settled, self.n_links)
        levels = (odds_of(reasons.leak), _chance_of(reasons.miss))
        by_quartets = np.zeros((len(blocks), *model[0].shape), np.float32)
        by_levels = np.zeros((len(blocks), len(reasons) + 2))

        def serve(i: int) -> float:
            pairs = (self.steps.packs, blocks[i].start, blocks[i].stop)
            return kernels.add_gradient(*pairs, model, labels, levels, by_quartets[i], by_levels[i])

        value = sum(in_parallel(serve, range(len(blocks))))
        return value, by_parameters(by_quartets.sum(axis=0), reasons), by_levels.sum(axis=0)


def odds_of(level: float) -> np.float32:
    return np.float32(np.exp(min(max(level, -kernels.LARGEST_EXPONENT), kernels.LARGEST_EXPONENT)))


def _chance_of(level: float) -> np.float32:
    """Short of one, at which no pair could be labelled a link."""
    return np.float32(min(expit(level), 1 - 1e-6))
