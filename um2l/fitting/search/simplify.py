"""Dropping the columns and reasons that explain no more than chance would."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, logsumexp

from um2l.fitting.search.evidence import LEVELS, Evidence, odds_of
from um2l.fitting.search.kernels import LARGEST_EXPONENT
from um2l.fitting.search.reasons import Reasons
from um2l.kernels.arrays import Array
from um2l.kernels.threads import in_parallel
from um2l.solvers.base import Budget

#: The chance that a reason keeps any useless column.
_FALSE_ALARMS = 0.02
_MOST_COLUMNS = 48
_GENTLE = 0.03
_SIMILAR = 0.3
_FEWEST_MATCHES = 5
# A share of the score. Among noisy items two matches are surer than one, which a blend can say.
_WORTH_NAMING = 0.03


@dataclass(frozen=True)
class Simplifier:
    """Likelihood-ratio tests, whose bar is `inflation` times the chi-squared one."""

    evidence: Evidence
    n_candidates: int
    inflation: float
    budget: Budget

    def prices(self, reasons: Reasons) -> Array:
        """The nats that each column must earn."""
        freedom = 1 + reasons.rank * self.evidence.steps.signed
        return self.inflation * chdtri(freedom, _FALSE_ALARMS / self.n_candidates) / 2

    def costs(self, reasons: Reasons) -> Array:
        """The nats that each reason must earn: for its columns, and as much as one more."""
        prices = self.prices(reasons)
        return (reasons.weights > 0) @ prices + prices.min()

    def score(self, reasons: Reasons) -> float:
        return self.evidence.loss_of(reasons) + float(self.costs(reasons).sum())

    def refit(self, reasons: Reasons) -> Reasons:
        start = self.evidence.with_best_levels(reasons)
        return (
            self.evidence.fit(start, _GENTLE, self.budget, confined=True) if len(start) else start
        )

    def simplified(self, reasons: Reasons) -> Reasons:
        reasons = self.refit(self.without_idle_columns(reasons))
        while len(reasons) and not self.budget.out_of_time:
            simpler = self.without_weak_reasons(self.without_idle_columns(reasons))
            if np.count_nonzero(simpler.weights) < np.count_nonzero(reasons.weights):
                reasons = self.refit(simpler)
            elif (merged := self._merged(reasons)) is not None:
                reasons = merged
            else:
                break
        return reasons

    def gains(self, reasons: Reasons) -> Array:
        """How far the log loss rises without each reason, its links going to the leak."""
        evidence = self.evidence
        # Row k of `others` leaves out reason k, and its last row none.
        others = 1 - np.eye(len(reasons) + 1, len(reasons), dtype=np.float32)
        rest = others @ evidence.steps.odds(reasons)
        leaks = [odds_of(level) for level in (*LEVELS, reasons.leak)]
        by_leak = in_parallel(
            lambda leak: evidence.log_losses(rest, evidence.settled + leak, reasons.miss),
            leaks,
        )
        log_losses = np.min(by_leak, axis=0)
        return log_losses[:-1] - log_losses[-1]

    def without_idle_columns(self, reasons: Reasons) -> Reasons:
        evidence, prices = self.evidence, self.prices(reasons)
        odds, weights = evidence.steps.odds(reasons), reasons.weights
        kept, everything = np.zeros(weights.shape, bool), np.arange(weights.shape[1])

        def test(k: int) -> None:
            heaviest = np.argsort(-weights[k])[:_MOST_COLUMNS]
            columns = heaviest[weights[k, heaviest] > 1e-4]
            # The last variant lacks nothing, and is what the others are compared with.
            masks = np.isin(everything, columns) & (everything != np.append(columns, -1)[:, None])
            variants = evidence.steps.odds(reasons.select([k] * len(masks)).masked(masks))
            rest = evidence.total(np.delete(odds, k, axis=0), reasons)
            log_losses = evidence.log_losses(variants, rest, reasons.miss)
            kept[k, columns] = log_losses[:-1] - log_losses[-1] > prices[columns]

        in_parallel(test, range(len(reasons)))
        return reasons.masked(kept).select(np.flatnonzero(kept.any(axis=1)))

    def without_weak_reasons(self, reasons: Reasons, lenient: bool = False) -> Reasons:
        """Drop the weakest, one at a time. If `lenient`, a reason pays for only one column."""
        while len(reasons):
            costs = self.prices(reasons).min() if lenient else self.costs(reasons)
            profits = self.gains(reasons) - costs
            if profits.min() > 0:
                break
            reasons = reasons.without(int(profits.argmin()))
        return reasons

    def with_plausible_columns(self, reasons: Reasons) -> Reasons:
        """Take back unused features that are likelier to count as much as a reason's others do
        than not at all.

        A feature that seldom varies has few pairs to prove itself on. Its prior odds are those of
        any column's being used, shared among the reasons. A useless feature that does vary is
        ruled out by a wide margin.
        """
        evidence, steps, used = self.evidence, self.evidence.steps, reasons.weights.any(axis=0)
        unused = np.flatnonzero(~used & steps.signed)
        if not len(reasons) or not len(unused):
            return reasons
        prior = np.log(used.sum() / (self.n_candidates - used.sum()) / len(reasons))
        variances = evidence.variances + 1e-30
        gaps = np.array([steps.column(column) for column in unused]) ** 2
        odds, now = steps.odds(reasons), evidence.loss_of(reasons)
        support, guesses = np.empty((2, len(reasons), len(unused)))

        def weigh(k: int) -> None:
            own = reasons.weights[k] * variances
            rest = evidence.total(np.delete(odds, k, axis=0), reasons)
            tried = np.quantile(own[own > 0], [0.1, 0.5, 0.9])[:, None] / variances[unused]
            fits = np.empty(tried.shape)
            for row, weights in enumerate(tried.astype(np.float32)):
                lowered = np.maximum(gaps * -weights[:, None], -LARGEST_EXPONENT)
                np.multiply(np.exp(lowered, out=lowered), odds[k], out=lowered)
                fits[row] = evidence.log_losses(lowered, rest, reasons.miss)
            support[k] = logsumexp((now - fits) / self.inflation, axis=0, b=1 / len(fits)) + prior
            guesses[k] = tried[fits.argmin(axis=0), np.arange(len(unused))]

        in_parallel(weigh, range(len(reasons)))
        taken = (support > 0) & (support == support.max(axis=0))
        parameters = reasons.parameters.copy()
        parameters[:, 0, unused] = np.sqrt(guesses * taken)
        return self.refit(replace(reasons, parameters=parameters)) if taken.any() else reasons

    def separated(self, reasons: Reasons) -> Reasons:
        """Give a column a reason of its own where a match in it is enough for a link.

        One metric can say "same school or same employer", as at most one mismatch in the two.
        That predicts as well as two metrics, but cannot name the reason.
        """
        k = 0
        while k < len(reasons) and not self.budget.out_of_time:
            used, level = reasons.weights[k] > 0, reasons.biases[k]
            for column, odds in self._sufficient_columns(reasons, k):
                score = self.score(reasons)
                allowed = score + max(2 * self.prices(reasons).min(), _WORTH_NAMING * score)
                own = np.arange(len(used)) == column
                parts = reasons.select([k, k]).masked(np.array([own, used & ~own]))
                parts = replace(
                    parts, parameters=2 * parts.parameters, biases=np.full(2, min(level, odds + 2))
                )
                apart = self.simplified(self.refit(self.refit(reasons.without(k).joined(parts))))
                if (
                    self._entanglement(apart) < self._entanglement(reasons)
                    and self.score(apart) < allowed
                ):
                    reasons, k = apart, 0
                    break
            else:
                k += 1
        return reasons

    def _entanglement(self, reasons: Reasons) -> int:
        """Zero when every reason is one column."""
        return int(np.count_nonzero(reasons.weights)) - len(reasons)

    def _sufficient_columns(self, reasons: Reasons, k: int) -> list[tuple[int, float]]:
        """Of a reason's several columns, those where a match alone gives much of its links' chance.

        Each comes with the log-odds that the reason gives to a typical match.
        """
        evidence = self.evidence
        columns = np.flatnonzero(reasons.weights[k])
        odds = evidence.steps.odds(reasons.select([k]))[0]
        chances = odds / (1 + odds)
        usual = float(chances @ chances / chances.sum())
        sufficient = []
        for column in columns if len(columns) > 1 else ():
            matches = evidence.steps.column(column) == 0
            if (
                matches[: evidence.n_links].sum() >= _FEWEST_MATCHES
                and np.median(chances[matches]) > usual / 3
            ):
                sufficient.append((int(column), float(np.log(np.median(odds[matches])))))
        return sufficient

    def _merged(self, reasons: Reasons) -> Reasons | None:
        """One reason fewer, if another with much the same features can take over its links."""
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
            merged = self.refit(self.without_idle_columns(self.refit(merged.without(lesser))))
            if self.score(merged) < score:
                return merged
        return None
