"""The one rule of the search: whatever a model holds must lower the loss by more than its price."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from um2l.fitting.links.descent import LEVELS, descend, with_best_levels
from um2l.kernels.arrays import Array
from um2l.kernels.threads import in_parallel
from um2l.model.likelihood import PairLikelihood, odds_of
from um2l.model.reasons import Reasons
from um2l.solvers.base import Budget

#: The chance that a reason keeps any useless column, which sets every price.
FALSE_ALARMS = 0.02
#: The penalty of a fit that selects nothing. It only keeps a rule without exceptions finite.
GENTLE = 0.03
#: A weight that moves no pair's log odds by as much as it can be measured.
NEGLIGIBLE = 1e-3
# Each test costs a pass over the pairs, and the plain distance or a view stands for the others.
_MOST_COMPARISONS = 48
# A share of the score. Among noisy items two matches are surer than one, which a blend can say.
_WORTH_NAMING = 0.03
# Reasons whose weights have a smaller cosine than this are not worth trying to merge.
_SIMILAR = 0.3


def price_of(freedom: int, n_candidates: int) -> float:
    """The nats that the best of so many useless candidates seldom earns."""
    return float(chdtri(freedom, FALSE_ALARMS / n_candidates) / 2)


class Offer(NamedTuple):
    """What the search knows of each comparison, and how many of the user's columns there are.

    Reasons are proposed from the `basic` ones. `plain` are the weights of the distance that needs
    no learning. Those with the same entry in `columns` read the same cells.
    """

    basic: Array
    plain: Array
    columns: Array
    is_blank: Array
    is_vague: Array
    n_columns: int


@dataclass(frozen=True)
class Pruner:
    """Likelihood-ratio tests, whose bar is `inflation` times the chi-squared one."""

    likelihood: PairLikelihood
    offer: Offer
    inflation: float
    budget: Budget

    def prices(self, reasons: Reasons) -> Array:
        """The nats that each comparison must earn."""
        single, combined = (price_of(n, self.offer.n_columns) for n in (1, 1 + reasons.rank))
        return self.inflation * np.where(self.likelihood.steps.signed, combined, single)

    def costs(self, reasons: Reasons) -> Array:
        """The nats that each reason must earn: for its comparisons, and as much as one more."""
        prices = self.prices(reasons)
        return (reasons.weights > 0) @ (prices * ~self.offer.is_blank) + prices.min()

    def score(self, reasons: Reasons) -> float:
        return self.likelihood.loss(reasons) + float(self.costs(reasons).sum())

    def refit(self, reasons: Reasons) -> Reasons:
        start = with_best_levels(self.likelihood, reasons)
        return descend(self.likelihood, start, GENTLE * self.likelihood.noise, self.budget).reasons

    def pruned(self, reasons: Reasons) -> Reasons:
        reasons = self.refit(self.without_idle_comparisons(reasons))
        while len(reasons) and not self.budget.out_of_time:
            simpler = self.without_weak_reasons(self.without_idle_comparisons(reasons))
            if np.count_nonzero(simpler.weights) < np.count_nonzero(reasons.weights):
                reasons = self.refit(simpler)
            elif (merged := self._merged(reasons)) is not None:
                reasons = merged
            else:
                break
        return reasons

    def gains(self, reasons: Reasons) -> Array:
        """How far the loss rises without each reason, its links going to the leak."""
        likelihood = self.likelihood
        # Row k of `others` leaves out reason k, and its last row none.
        others = 1 - np.eye(len(reasons) + 1, len(reasons), dtype=np.float32)
        rest = others @ likelihood.steps.odds(reasons)
        by_leak = in_parallel(
            lambda leak: likelihood.losses(rest, likelihood.settled + odds_of(leak), reasons.miss),
            [*LEVELS, reasons.leak],
        )
        losses = np.min(by_leak, axis=0)
        return losses[:-1] - losses[-1]

    def without_idle_comparisons(self, reasons: Reasons) -> Reasons:
        likelihood, prices = self.likelihood, self.prices(reasons)
        odds, weights = likelihood.steps.odds(reasons), reasons.weights
        kept, everything = np.zeros(weights.shape, bool), np.arange(weights.shape[1])
        columns, is_blank = self.offer.columns, self.offer.is_blank
        information = likelihood.information(reasons)

        def test(k: int) -> None:
            tested = np.argsort(-weights[k])[
                : min(_MOST_COMPARISONS, np.sum(weights[k] > NEGLIGIBLE))
            ]
            # The last variant lacks nothing, and is what the others are compared with.
            masks = np.isin(everything, tested) & (everything != np.append(tested, -1)[:, None])
            variants = likelihood.steps.odds(reasons.select([k] * len(masks)).masked(masks))
            rest = likelihood.total(np.delete(odds, k, axis=0), reasons)
            # The bias could make up for what a comparison adds to all the doubtful pairs alike.
            doubt = information * (odds[k] / (odds[k] + rest)) ** 2
            logs = np.log(variants) @ doubt / (doubt.sum() + 1e-30)
            shifted = variants * np.exp(logs[-1] - logs)[:, None]
            losses = np.minimum(
                *(likelihood.losses(each, rest, reasons.miss) for each in (variants, shifted))
            )
            kept[k, tested] = losses[:-1] - losses[-1] > prices[tested]
            # What a blank costs goes with its column.
            in_use = np.isin(columns, columns[kept[k] & ~is_blank])
            kept[k, is_blank] = (in_use & (weights[k] > 0))[is_blank]

        in_parallel(test, range(len(reasons)))
        return reasons.masked(kept).select(np.flatnonzero(kept.any(axis=1)))

    def without_weak_reasons(self, reasons: Reasons, lenient: bool = False) -> Reasons:
        """Drop the weakest, one at a time. If `lenient`, a reason pays for only one comparison."""
        while len(reasons):
            costs = self.prices(reasons).min() if lenient else self.costs(reasons)
            profits = self.gains(reasons) - costs
            if profits.min() > 0:
                break
            reasons = reasons.without(int(profits.argmin()))
        return reasons

    def separated(self, reasons: Reasons) -> Reasons:
        """Give a column a reason of its own where a match in it is enough for a link.

        One metric can say "same school or same employer", as at most one mismatch in the two.
        That predicts as well as two metrics, but cannot name the reason.
        """
        k = 0
        while k < len(reasons) and not self.budget.out_of_time:
            used, level = reasons.weights[k] > 0, reasons.biases[k]
            for at, odds in self._sufficient_matches(reasons, k):
                score = self.score(reasons)
                allowed = score + max(2 * self.prices(reasons).min(), _WORTH_NAMING * score)
                own = self.offer.columns == at
                parts = reasons.select([k, k]).masked(np.array([own, used & ~own]))
                parts = replace(
                    parts, parameters=2 * parts.parameters, biases=np.full(2, min(level, odds + 2))
                )
                apart = self.pruned(self.refit(self.refit(reasons.without(k).joined(parts))))
                if (
                    self._entanglement(apart) < self._entanglement(reasons)
                    and self.score(apart) < allowed
                ):
                    reasons, k = apart, 0
                    break
            else:
                k += 1
        return reasons

    def _sufficient_matches(self, reasons: Reasons, k: int) -> list[tuple[int, float]]:
        """The columns in which a match alone gives much of the chance of a reason's links.

        Each comes with the log odds that the reason gives to a typical match.
        """
        likelihood, used = self.likelihood, np.flatnonzero(reasons.weights[k])
        columns = self.offer.columns[used]
        odds = likelihood.steps.odds(reasons.select([k]))[0]
        chances = odds / (1 + odds)
        usual, sufficient = float(chances @ chances / chances.sum()), []
        for at in np.unique(columns) if np.ptp(columns) else ():
            matches = np.abs(likelihood.steps.comparisons(used[columns == at])).sum(axis=1) == 0
            if matches[: likelihood.n_links].any() and np.median(chances[matches]) > usual / 3:
                sufficient.append((int(at), float(np.log(np.median(odds[matches])))))
        return sufficient

    def _merged(self, reasons: Reasons) -> Reasons | None:
        """One reason fewer, if another with much the same comparisons can take over its links."""
        directions = reasons.weights / np.linalg.norm(reasons.weights, axis=1, keepdims=True)
        likeness = directions @ directions.T - np.eye(len(reasons))
        gains, score = self.gains(reasons), self.score(reasons)
        for lesser in np.argsort(gains):
            greater = int(np.where(gains >= gains[lesser], likeness[lesser], 0).argmax())
            if likeness[lesser, greater] < _SIMILAR:
                continue
            parameters = reasons.parameters.copy()
            missing = reasons.weights[greater] == 0
            parameters[greater] += 0.1 * reasons.parameters[lesser] * missing
            merged = replace(reasons, parameters=parameters)
            merged = self.refit(self.without_idle_comparisons(self.refit(merged.without(lesser))))
            if self.score(merged) < score:
                return merged
        return None

    def _entanglement(self, reasons: Reasons) -> int:
        """Zero when every reason is one column."""
        return sum(len(set(self.offer.columns[used])) - 1 for used in reasons.weights > 0)
