"""Finding the reasons: rounds of proposals for the links that are still unexplained."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from um2l.fitting.links.descent import Descent, descend, with_best_levels
from um2l.fitting.links.errors import Noise
from um2l.fitting.links.plausible import with_plausible
from um2l.fitting.links.popularity import Popularity
from um2l.fitting.links.pruning import GENTLE, NEGLIGIBLE, Offer, Pruner, price_of
from um2l.kernels.arrays import Array
from um2l.kernels.packed import QUARTET
from um2l.model.likelihood import PairLikelihood
from um2l.model.reasons import Reasons
from um2l.solvers.base import Budget

_PROPOSALS = 10
# A pair at these odds is explained, and is set aside while new reasons are proposed.
_EXPLAINED = 3.0
# The penalty of a fit that selects, in units of a useless comparison's gradient.
_SELECTING = 0.15
# Sharp proposals, at this bias, part reasons that often coincide. Soft ones feel faint reasons.
_SHARP = 4.0
# The weight that is spread over the comparisons which are offered again: zero has no gradient.
_REVIVAL = 0.05
# The penalty of a broad reason, in standard errors of a weight.
_SHRINKAGE = 0.7


@dataclass
class ReasonSearch:
    """`likelihood` always holds the present `popularity`. `budget` is that of each trial fit."""

    likelihood: PairLikelihood
    popularity: Popularity
    offer: Offer
    budget: Budget
    rng: np.random.Generator

    def run(self, may_combine: bool, count: int | None) -> tuple[Reasons, bool]:
        """Narrow reasons, whose comparisons each earn their price; or one broad reason, if True."""
        nothing, popular = self._nothing(), replace(self)
        broad = popular._broad(popular.with_popularity(nothing).reasons)
        # Popularity would also soak up what undiscovered reasons leave, and so hide them.
        starts = [self._round(nothing, sharp=True)]
        if may_combine and (self.likelihood.steps.signed & self.offer.basic).sum() > 1:
            starts += [self._round(self._widened(nothing), sharp=False)]
            starts += [self._settled(self._widened(starts[0]), self.offer.basic)]
        found = self._best(*starts)
        is_promising = (count or 1) > 1 or self._beats(found, popular, broad)
        if is_promising:
            found = self._continued(found)
            if not found.rank and len(starts) > 1:
                found = self._best(found, self._continued(self._best(*starts[1:])))
            found = self._completed(self._resized(found, count))
        elif popular.popularity.shape < np.inf:  # no clean rule makes hubs, so prefer breadth
            return self._taking(popular, broad)
        found = self._enriched(self.with_popularity(found).reasons)
        if (count or 1) > 1 or (is_promising and len(found) > 1):
            return self._completed(self._resized(found, count)), False
        if not is_promising:
            found = self._best(self._resized(found, 1), self._pruner(broad).pruned(broad))
        found = found if len(found) else self._plain(nothing)
        if self._needs_breadth(found, popular, broad):
            return self._taking(popular, broad)
        apart = found if count else self._pruner(found).separated(found)
        return apart if len(apart) else found, False

    def with_popularity(self, reasons: Reasons, strength: float | None = None) -> Descent:
        """Choose popularity's priors for these reasons, and fit both together."""
        self._choose_priors(reasons)
        return self._refit(reasons, strength, self.budget)

    def finished(self, reasons: Reasons, strength: float, budget: Budget) -> Descent:
        for _ in range(2):  # the priors depend on the fit
            self._choose_priors(reasons)
            if self.popularity.is_used:
                reasons = self._refit(reasons, strength, self.budget).reasons
        # A nudge, since a line search in float32 cannot leave a point that is nearly the best.
        return self._refit(reasons.shaken(NEGLIGIBLE * reasons.weights, self.rng), strength, budget)

    def _choose_priors(self, reasons: Reasons) -> None:
        likelihood, n_items = self.likelihood, len(self.popularity.own)
        by_pair = likelihood.gradient(reasons).by_pairs, likelihood.information(reasons)
        slopes, information = (likelihood.by_item(values, n_items) for values in by_pair)
        price = price_of(1, len(self.popularity.traits) + 1)
        self.popularity = self.popularity.chosen(slopes, information, price)
        self.likelihood = likelihood.with_popularity(self.popularity.values)

    def _refit(self, reasons: Reasons, strength: float | None, budget: Budget) -> Descent:
        likelihood = self.likelihood
        strength = self.strength(reasons, is_broad=False) if strength is None else strength
        found = descend(likelihood, reasons, strength, budget, self.popularity)
        self.popularity = found.popularity or self.popularity
        self.likelihood = likelihood.with_popularity(self.popularity.values)
        return found

    def strength(self, reasons: Reasons, is_broad: bool) -> float:
        """The weights of a broad reason paid no price, so they are shrunk by their own noise."""
        if is_broad:
            return _SHRINKAGE * Noise.of(self.likelihood, trimmed(reasons)).gradient
        return GENTLE * self.likelihood.noise

    def is_noise(self, reasons: Reasons) -> bool:
        """Whether all the reasons together earn less than useless comparisons might."""
        pruner = self._pruner(reasons)
        level = np.log(
            self.likelihood.link_share / np.mean(self.likelihood.boosts / self.likelihood.rates)
        )
        without = with_best_levels(self.likelihood, replace(reasons.select([]), leak=level))
        without = descend(self.likelihood, without, 0, self.budget).reasons
        gain = self.likelihood.loss(without) - self.likelihood.loss(reasons)
        return bool(
            gain
            < pruner.prices(reasons).min() + pruner.inflation * np.count_nonzero(reasons.weights)
        )

    def score(self, reasons: Reasons) -> float:
        return self._pruner(reasons).score(reasons)

    def _nothing(self) -> Reasons:
        level = float(logit(self.likelihood.link_share))
        return Reasons(np.empty((0, 1, len(self.offer.basic))), np.empty(0), level, miss=-_SHARP)

    def _plain(self, nothing: Reasons) -> Reasons:
        return replace(
            nothing,
            parameters=np.sqrt(self.offer.plain)[None, None],
            biases=np.array([nothing.leak]),
        )

    def _broad(self, nothing: Reasons) -> Reasons:
        """One reason with every comparison on offer, under a penalty but without prices."""
        offered = np.ones_like(self.offer.basic)
        reasons = self._proposed(self.likelihood, nothing, offered, 1, sharp=False)
        for _ in range(2):  # the noise, and popularity's priors, depend on the fit
            strength = self.strength(reasons, is_broad=True)
            reasons = trimmed(
                self.with_popularity(self.revived(reasons, offered), strength).reasons
            )
        return reasons

    def _taking(self, popular: ReasonSearch, broad: Reasons) -> tuple[Reasons, bool]:
        self.likelihood, self.popularity = popular.likelihood, popular.popularity
        return broad, True

    def _beats(self, narrow: Reasons, popular: ReasonSearch, broad: Reasons) -> bool:
        """Once each has its popularity, and has paid for what it was free to choose."""
        pruner, trial = popular._pruner(broad), replace(self)
        bar = popular.likelihood.loss(broad) + pruner.inflation * np.count_nonzero(broad.weights)
        bar += popular.popularity.freedom
        if replace(pruner, likelihood=self.likelihood).score(narrow) < bar:
            return True
        narrow = trial._enriched(trial.with_popularity(narrow).reasons)
        score = replace(pruner, likelihood=trial.likelihood).score(narrow)
        return bool(score + trial.popularity.freedom < bar)

    def _needs_breadth(self, narrow: Reasons, popular: ReasonSearch, broad: Reasons) -> bool:
        """Whether the broad reason's further comparisons earn a price together."""
        pruner, strength = popular._pruner(broad), popular.strength(broad, is_broad=True)
        alike = descend(self.likelihood, narrow, strength, self.budget).reasons
        extra = max(0, int(np.count_nonzero(broad.weights) - np.count_nonzero(narrow.parameters)))
        gain = self.likelihood.loss(alike) - popular.likelihood.loss(broad)
        gain += self.popularity.freedom - popular.popularity.freedom
        return bool(gain > pruner.inflation * extra + pruner.prices(broad).min())

    def _completed(self, reasons: Reasons) -> Reasons:
        while not self.budget.out_of_time and (
            more := with_plausible(self._pruner(reasons), reasons)
        ):
            reasons = more
        return reasons

    def _enriched(self, reasons: Reasons) -> Reasons:
        """With the comparisons that are not basic, if they earn a price beyond their own."""
        richer = self._settled(reasons, ~self.offer.is_vague)
        pruner = self._pruner(reasons, richer)
        gain = pruner.score(reasons) - pruner.score(richer)
        return richer if gain > pruner.prices(richer).min() else reasons

    def _resized(self, reasons: Reasons, count: int | None) -> Reasons:
        """The best `count` reasons. Too few are made up by any that nearly qualify, then copies."""
        if count is None:
            return reasons
        pruner = self._pruner(reasons)
        if 1 < count > len(reasons) and (rest := self._unexplained(reasons)):
            lenient = Pruner(rest, self.offer, pruner.inflation / 2, self.budget)
            fresh = self._proposed(rest, reasons, self.offer.basic, _PROPOSALS, sharp=True)
            fresh = lenient.refit(lenient.without_idle_comparisons(fresh))
            reasons = reasons.joined(lenient.without_weak_reasons(fresh, lenient=True))
        while len(reasons) > count:
            reasons = pruner.refit(reasons.without(int(pruner.gains(reasons).argmin())))
        if len(reasons) == count or count == 1:
            return reasons
        reasons = reasons if len(reasons) else self._plain(reasons)
        copies = reasons.select(np.arange(count) % len(reasons))
        copies = replace(copies, biases=copies.biases - np.log(count / len(reasons)))
        return copies.shaken(_REVIVAL * copies.weights, self.rng)

    def _pruner(self, *rivals: Reasons) -> Pruner:
        inflation = min(Noise.of(self.likelihood, reasons).inflation for reasons in rivals)
        return Pruner(self.likelihood, self.offer, inflation, self.budget)

    def _best(self, *rivals: Reasons) -> Reasons:
        return min(rivals, key=self._pruner(*rivals).score)

    def _continued(self, best: Reasons) -> Reasons:
        """Rounds from `best` on, until a soft one and a sharp one in a row find no new reason."""
        failures = 0
        while failures < 2 and not self.budget.out_of_time:
            found = self._round(best, sharp=failures > 0)
            pruner = self._pruner(best, found)
            gain = pruner.score(best) - pruner.score(found)
            is_new = np.count_nonzero(found.weights) != np.count_nonzero(best.weights)
            failures = 0 if is_new and gain > pruner.prices(found).min() else failures + 1
            best = found if gain > 0 else best
        return self._pruner(best).separated(best)

    def _unexplained(self, known: Reasons) -> PairLikelihood | None:
        likelihood = self.likelihood
        settled = likelihood.steps.odds(known).sum(axis=0)
        rest = likelihood.take(settled * likelihood.boosts < _EXPLAINED * likelihood.rates, settled)
        return rest if 0 < rest.n_links < len(rest.pairs) else None

    def _round(self, known: Reasons, sharp: bool) -> Reasons:
        if (rest := self._unexplained(known)) is not None:
            fresh = self._proposed(rest, known, self.offer.basic, _PROPOSALS, sharp)
            pruner = Pruner(rest, self.offer, 1.0, self.budget)
            known = known.joined(pruner.without_weak_reasons(fresh, lenient=True))
        return self._settled(known, self.offer.basic)

    def _proposed(
        self, rest: PairLikelihood, known: Reasons, offered: Array, count: int, sharp: bool
    ) -> Reasons:
        """Fresh reasons that compete for the links in `rest`.

        Their weights come first, with the levels held so that no proposal can bow out.
        """
        level, strength = float(logit(rest.link_share)), _SELECTING * rest.noise
        bias = _SHARP if sharp else level + 2.5 - np.log(count)
        weights = self.rng.exponential(size=(count, 1, len(offered))) * offered
        roots = np.sqrt(weights / weights.sum(axis=2, keepdims=True) * (_SHARP if sharp else 1))
        fresh = Reasons(roots, np.full(count, bias), level - 3, known.miss)
        fresh = descend(rest, fresh, strength, self.budget, hold_levels=True).reasons
        if known.rank:  # five times the parameters memorise the pairs sooner
            return descend(rest, self._widened(fresh), 2 * strength, self.budget).reasons
        return descend(rest, fresh, strength / 3, self.budget).reasons

    def _widened(self, weightings: Reasons) -> Reasons:
        """Move most of each comparison's weight into random low-rank rows."""
        weights = weightings.weights
        weights = weights + (0.02 * weights.mean(axis=1, keepdims=True) + 1e-4) * self.offer.basic
        parameters = np.pad(0.5 * weightings.parameters, [(0, 0), (0, QUARTET), (0, 0)])
        return replace(weightings, parameters=parameters).shaken(0.75 * weights, self.rng)

    def revived(self, reasons: Reasons, offered: Array) -> Reasons:
        return reasons.shaken(
            np.tile(_REVIVAL * offered / max(offered.sum(), 1), (len(reasons), 1)), self.rng
        )

    def _settled(self, reasons: Reasons, offered: Array) -> Reasons:
        """Fit all reasons together, with the `offered` comparisons back in play, and then prune."""
        if len(reasons):
            start = with_best_levels(self.likelihood, self.revived(reasons, offered))
            start = replace(
                start, leak=max(start.leak, -_SHARP - 1), miss=max(start.miss, -_SHARP - 1)
            )
            strength = _SELECTING * self.likelihood.noise / (1 if reasons.rank else 3)
            reasons = descend(self.likelihood, start, strength, self.budget).reasons
        return self._pruner(reasons).pruned(reasons)


def trimmed(reasons: Reasons) -> Reasons:
    """Without the comparisons that the penalty has driven to nearly zero, but for the last."""
    weights = reasons.weights
    return reasons.masked((weights > NEGLIGIBLE) | (weights == weights.max(axis=1, keepdims=True)))
