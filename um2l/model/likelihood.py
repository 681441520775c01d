"""The negative log-likelihood of pairs or triplets under `Reasons`, in nats."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import expit

from um2l.kernels.arrays import Array, spans
from um2l.kernels.likelihood import LARGEST_EXPONENT, Labels, add_gradient, log_losses
from um2l.kernels.threads import in_parallel
from um2l.model.reasons import Reasons
from um2l.model.steps import Quartets, Steps, by_parameters

_TERMS_PER_THREAD = 2**18


class Gradient(NamedTuple):
    """`by_levels` is by the biases, the leak and the miss; `by_pairs` by each pair's log odds."""

    value: float
    by_parameters: Array
    by_levels: Array
    by_pairs: Array


@dataclass(frozen=True)
class PairLikelihood:
    """The `steps` of `pairs`, the links first. The other arrays are float32, with an entry a pair.

    A pair had `rates` times the chance to be among these as a non-link that it had as a link, so
    its odds here are divided by that. `boosts` are the factors exp(a_i + a_j) of popularity, and
    `settled` are odds that other reasons have explained.
    """

    steps: Steps
    pairs: Array
    n_links: int
    weights: Array
    rates: Array
    boosts: Array
    settled: Array

    #: The ends of a pair whose popularity counts.
    sides: ClassVar[tuple[int, ...]] = (0, 1)

    def take(self, kept: Array, settled: Array) -> Self:
        steps = self.steps if kept.all() else self.steps.take(kept)
        by_pair = (values[kept] for values in (self.weights, self.rates, self.boosts, settled))
        return type(self)(steps, self.pairs[kept], int(kept[: self.n_links].sum()), *by_pair)

    def with_popularity(self, popularity: Array) -> Self:
        factors = np.exp(popularity.clip(-LARGEST_EXPONENT / 2, LARGEST_EXPONENT / 2), dtype="f4")
        return replace(self, boosts=reduce(np.multiply, map(factors.take, self._ends)))

    def by_item(self, by_pair: Array, n_items: int) -> Array:
        """From derivatives by each pair's log odds to those by each item's popularity."""
        return reduce(np.add, (np.bincount(ends, by_pair, n_items) for ends in self._ends))

    @property
    def _ends(self) -> list[Array]:
        return [self.pairs[:, side] for side in self.sides]

    @cached_property
    def link_share(self) -> float:
        return float((self.weights[: self.n_links].sum() + 0.5) / (self.weights.sum() + 1))

    @cached_property
    def noise(self) -> float:
        """The size that a useless comparison's gradient has by chance."""
        return float(np.sqrt(self.weights.sum() * self.link_share * (1 - self.link_share)))

    def total(self, odds: Array, reasons: Reasons) -> Array:
        """Each pair's odds before popularity, given what the reasons add to them, (K, p)."""
        return odds.sum(axis=0) + self.settled + odds_of(reasons.leak)

    def losses(self, added: Array, base: Array, miss: float) -> Array:
        """The loss at the odds `base`, (p,), plus each row of `added`."""
        out = np.empty(len(added))
        in_parallel(
            lambda rows: log_losses(added[rows], base, self._labels, odds_of(miss), out[rows]),
            spans(len(added), _TERMS_PER_THREAD // len(base) + 1),
        )
        return out

    def loss(self, reasons: Reasons) -> float:
        explained = self.steps.odds(reasons).sum(axis=0, keepdims=True)
        return float(self.losses(explained, self.settled + odds_of(reasons.leak), reasons.miss)[0])

    def gradient(self, reasons: Reasons) -> Gradient:
        return self._pull_back(reasons, self._labels, np.empty(len(self.pairs), np.float32))

    def information(self, reasons: Reasons) -> Array:
        """The expected curvature of the loss in each pair's log odds."""
        listed, unsaturated = self._listed_odds(
            self.total(self.steps.odds(reasons), reasons), reasons.miss
        )
        chances = listed / (listed + self.rates)
        return self.weights * chances * (1 - chances) * unsaturated**2

    @property
    def _labels(self) -> Labels:
        return self.weights, self.rates, self.boosts, self.n_links

    def _listed_odds(self, totals: Array, miss: float) -> tuple[Array, Array]:
        """The odds of a listed link, and the derivative of their log by that of `totals`."""
        odds = totals * self.boosts
        unsaturated = 1 / (1 + odds_of(miss) * odds)
        return odds * unsaturated, unsaturated

    def _pull_back(self, reasons: Reasons, labels: Labels, slopes: Array) -> Gradient:
        model, blocks = tuple(Quartets.of(reasons, self.steps.offsets)), self.steps.blocks
        given = (
            model,
            labels,
            (odds_of(reasons.leak), odds_of(reasons.miss)),
            self.settled,
            slopes,
        )
        by_quartets = np.zeros((len(blocks), *model[0].shape), np.float32)
        by_levels = np.zeros((len(blocks), len(reasons) + 2))

        def serve(i: int) -> float:
            pairs = (self.steps.packs, blocks[i].start, blocks[i].stop)
            return add_gradient(*pairs, *given, by_quartets[i], by_levels[i])

        value = sum(in_parallel(serve, range(len(blocks))))
        levels = by_levels.sum(axis=0)
        by_rows = by_parameters(by_quartets.sum(axis=0), levels[:-2], reasons, self.steps.offsets)
        return Gradient(value, by_rows, levels, slopes)


class TripletLikelihood(PairLikelihood):
    """The "links" are the triplets' close pairs, and their far pairs follow in the same order.

    The log odds that a triplet holds are its close pair's less its far pair's.
    """

    sides = (1,)  # the anchor's would cancel

    def losses(self, added: Array, base: Array, miss: float) -> Array:
        margins = self._margins(base + added, miss)[0]
        return np.logaddexp(0, -margins).astype(float) @ self.weights[: self.n_links]

    def gradient(self, reasons: Reasons) -> Gradient:
        totals, weights = (
            self.total(self.steps.odds(reasons), reasons),
            self.weights[: self.n_links],
        )
        margins, unsaturated = self._margins(totals, reasons.miss)
        errors = weights * expit(-margins)
        errors = np.append(-errors, errors)
        found = self._pull_back(reasons, (weights[:0], *self._labels[1:]), errors * unsaturated)
        found.by_levels[-1] = errors @ (unsaturated - 1)
        return found._replace(value=float(np.logaddexp(0, -margins).astype(float) @ weights))

    def information(self, reasons: Reasons) -> Array:
        margins, unsaturated = self._margins(
            self.total(self.steps.odds(reasons), reasons), reasons.miss
        )
        return self.weights * np.tile(expit(margins) * expit(-margins), 2) * unsaturated**2

    def _margins(self, totals: Array, miss: float) -> tuple[Array, Array]:
        listed, unsaturated = self._listed_odds(totals, miss)
        log_odds = np.log(listed)
        return log_odds[..., : self.n_links] - log_odds[..., self.n_links :], unsaturated


def odds_of(level: float) -> np.float32:
    return np.float32(np.exp(min(max(level, -LARGEST_EXPONENT), LARGEST_EXPONENT)))
