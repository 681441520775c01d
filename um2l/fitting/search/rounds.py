"""Rounds of proposing reasons for the links that are still unexplained."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from um2l.fitting.search.evidence import Evidence
from um2l.fitting.search.reasons import Reasons
from um2l.fitting.search.simplify import Simplifier
from um2l.solvers.base import Budget

_PROPOSALS = 10
_MOST_ROUNDS = 20
_PATIENCE = 2
_SHARPENING = 0.05  # the share of the score that a round must gain without a new feature
_EXPLAINED_ODDS = 3.0
_FEWEST_LINKS = 5
# Penalties, in units of a useless feature's gradient. A weak one would memorise the pairs.
_WEIGHTING_STRENGTH, _COMBINING_STRENGTH = 0.15, 0.35
# Soft proposals feel faint reasons; sharp ones tell apart reasons that often hold together.
_SHARP_BIAS = 4.0


@dataclass(frozen=True)
class ReasonSearch:
    """`n_candidates` counts the columns there were to try, before any screening."""

    evidence: Evidence
    n_candidates: int
    budget: Budget
    rng: np.random.Generator

    def run(self, rank: int) -> Reasons:
        """The reasons that earn their keep. They have a low-rank part only if that does too."""
        weightings = self._round(self.nothing(0), sharp=True)
        if not rank:
            return self.continued(weightings)
        combinations = self._better(
            self._round(self.nothing(rank), sharp=False),
            self._settled(self._widened(weightings, rank)),
        )
        if self._better(combinations, weightings) is combinations:
            return self.continued(combinations)
        return self._better(self.continued(weightings), self.continued(combinations))

    def resized(self, reasons: Reasons, count: int) -> Reasons:
        """The best `count` of these reasons; if they are fewer, also any that nearly qualify."""
        judge = self.simplifier(reasons)
        if 0 < len(reasons) < count and (rest := self._unexplained(reasons)) is not None:
            lenient = Simplifier(rest, self.n_candidates, judge.inflation / 2, judge.budget)
            fresh = lenient.without_idle_columns(self._proposals(rest, reasons, sharp=True))
            reasons = reasons.joined(
                lenient.without_weak_reasons(lenient.refit(fresh), lenient=True)
            )
        while len(reasons) > count:
            reasons = judge.refit(reasons.without(int(judge.gains(reasons).argmin())))
        return reasons

    def simplifier(self, *rivals: Reasons) -> Simplifier:
        inflation = min(self.evidence.overdispersion(reasons) for reasons in rivals)
        return Simplifier(self.evidence, self.n_candidates, inflation, self._steps(40))

    def nothing(self, rank: int) -> Reasons:
        parameters = np.empty((0, 1 + rank, self.evidence.steps.n_columns))
        return Reasons(parameters, np.empty(0), float(logit(self.evidence.link_share)), miss=-4.0)

    def _better(self, holder: Reasons, challenger: Reasons) -> Reasons:
        return min(holder, challenger, key=self.simplifier(holder, challenger).score)

    def continued(self, best: Reasons) -> Reasons:
        """Rounds from `best` on, until a soft one and a sharp one in a row find nothing new."""
        failures = 0
        for _ in range(_MOST_ROUNDS):
            if failures >= _PATIENCE or self.budget.out_of_time:
                break
            found = self._round(best, sharp=failures > 0)
            judge = self.simplifier(best, found)
            gain = judge.score(best) - judge.score(found)
            is_new = np.count_nonzero(found.weights) != np.count_nonzero(best.weights)
            bar = max(judge.prices(found).min(), 0 if is_new else _SHARPENING * judge.score(best))
            failures = 0 if gain > bar else failures + 1
            best = found if gain > 0 else best
        return self.simplifier(best).separated(best)

    def completed(self, reasons: Reasons) -> Reasons:
        judge = self.simplifier(reasons)
        for _ in range(_MOST_ROUNDS):
            reasons, before = judge.with_plausible_columns(reasons), reasons
            if reasons is before or self.budget.out_of_time:
                break
        return reasons

    def _unexplained(self, known: Reasons) -> Evidence | None:
        settled = self.evidence.steps.odds(known).sum(axis=0)
        rest = self.evidence.take(settled < _EXPLAINED_ODDS, settled)
        return (
            rest if min(rest.n_links, len(rest.weights) - rest.n_links) >= _FEWEST_LINKS else None
        )

    def _round(self, known: Reasons, sharp: bool) -> Reasons:
        if (rest := self._unexplained(known)) is not None:
            fresh = self._proposals(rest, known, sharp)
            judge = Simplifier(rest, self.n_candidates, 1.0, self.budget)
            known = known.joined(judge.without_weak_reasons(fresh, lenient=True))
        return self._settled(known)

    def _proposals(self, rest: Evidence, known: Reasons, sharp: bool) -> Reasons:
        """Fresh reasons that compete for the links in `rest`.

        Feature weights come first, with the levels held so that no proposal can bow out.
        """
        level = float(logit(rest.link_share))
        bias = _SHARP_BIAS if sharp else level + 2.5 - np.log(_PROPOSALS)
        weights = self.rng.dirichlet(np.ones(rest.steps.n_columns), (_PROPOSALS, 1))
        roots = np.sqrt(weights * (_SHARP_BIAS if sharp else 1))
        fresh = Reasons(roots, np.full(_PROPOSALS, bias), level - 3, known.miss)
        fresh = rest.fit(fresh, _WEIGHTING_STRENGTH, self._steps(80), hold_levels=True)
        if known.rank:
            return rest.fit(self._widened(fresh, known.rank), _COMBINING_STRENGTH, self._steps(50))
        return rest.fit(fresh, _WEIGHTING_STRENGTH / 3, self._steps(40))

    def _widened(self, weightings: Reasons, rank: int) -> Reasons:
        """Move most of each feature's weight into random low-rank rows."""
        weights = weightings.weights
        weights = weights + 0.02 * weights.mean(axis=1, keepdims=True) + 1e-4
        parameters = np.pad(0.5 * weightings.parameters, [(0, 0), (0, rank), (0, 0)])
        return replace(weightings, parameters=parameters).shaken(0.75 * weights, self.rng)

    def _settled(self, reasons: Reasons) -> Reasons:
        """Fit all reasons together, with every feature on offer again, and then simplify."""
        if len(reasons):
            added = np.full(reasons.weights.shape, 0.05 / self.evidence.steps.n_columns)
            start = self.evidence.with_best_levels(reasons.shaken(added, self.rng))
            start = replace(start, leak=max(start.leak, -5.0), miss=max(start.miss, -5.0))
            strength = _COMBINING_STRENGTH / 2 if reasons.rank else _WEIGHTING_STRENGTH / 3
            reasons = self.evidence.fit(start, strength, self._steps(50))
        return self.simplifier(reasons).simplified(reasons)

    def _steps(self, count: int) -> Budget:
        return replace(self.budget, max_iter=count, tol=1e-5)
