"""How popular each item is: an additive function of its traits, and a term of its own.

Given the reasons, an item's links are a count with an expected value. So the priors come from a
negative binomial regression over the items, which costs far less than a pass over the pairs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import gammaln

from um2l.kernels.arrays import Array
from um2l.kernels.sharing import for_each

#: Of the gamma prior on exp(own term). The last is so narrow that no item has such a term.
_SHAPES = np.append(np.geomspace(0.1, 100, 25), 1e7)
#: The prior variances that are tried for a trait's effect.
_VARIANCES = np.geomspace(1e-3, 10, 17)
_SWEEPS = 4
#: Once popularity has earned its price, a further trait only needs this much evidence, in nats.
_TRAIT_PRICE = 1.5


class Coordinates(NamedTuple):
    """Popularity as a vector in which the loss curves alike in all directions.

    `penalised(point, by_values)` gives the prior's cost, and the whole derivative by the point.
    """

    start: Array
    popularity: Callable[[Array], Popularity]
    penalised: Callable[[Popularity, Array], tuple[float, Array]]


class _Weighed(NamedTuple):
    """A trait about its weighted `centre`, with the principal `axes` of its curvature."""

    features: Array
    centre: Array
    curvatures: Array
    axes: Array

    @classmethod
    def of(cls, weights: Array, features: Array) -> _Weighed:
        centre = weights @ features / weights.sum()
        scaled = features - centre
        scaled *= np.sqrt(weights)[:, None]
        return cls(features, centre, *np.linalg.eigh((scaled.T @ scaled).astype(float)))

    def times(self, effect: Array) -> Array:
        effect = effect.astype(np.float32)
        return np.asarray(self.features @ effect - self.centre @ effect)

    def along_axes(self, by_item: Array) -> Array:
        return np.asarray((by_item @ self.features - by_item.sum() * self.centre) @ self.axes)


@dataclass(frozen=True)
class Popularity:
    """`traits` are (items, features) each: centred, with a total variance of one.

    `effects` and `variances` have the coefficients and the prior variance of those that are used.
    `evidence` is the nats that all this earns, and `information` each item's curvature.
    """

    traits: list[Array]
    own: Array
    effects: dict[int, Array]
    variances: dict[int, float]
    shape: float = np.inf
    information: Array | None = None

    @classmethod
    def none(cls, traits: list[Array], n_items: int) -> Popularity:
        return cls(traits, np.zeros(n_items), {}, {})

    @property
    def is_used(self) -> bool:
        return bool(self.effects) or self.shape < np.inf

    @property
    def freedom(self) -> float:
        """The effective number of own terms, and so the nats by which they flatter the fit."""
        if self.information is None:
            return 0.0
        return float(np.sum(self.information / (self.information + self.shape)))

    @property
    def values(self) -> Array:
        return sum(
            (self.traits[at] @ effect.astype(np.float32) for at, effect in self.effects.items()),
            self.own,
        )

    def chosen(self, slopes: Array, information: Array, price: float) -> Popularity:
        """The priors that the evidence favours, or no popularity unless it earns its `price`.

        `slopes` and `information` are the loss's derivatives by each item's present value.
        """
        counts, now = (information - slopes).clip(0), self.values
        exposures = (information + 1e-9) * np.exp(-now)
        effects, variances = dict(self.effects), dict(self.variances)
        spectra: dict[int, Array] = {}
        gains: dict[int, float] = {}
        fitted = now - self.own
        for _ in range(_SWEEPS):
            shape, means, gain = _best_shape(counts, exposures * np.exp(fitted), spectra)
            pull = shape * (counts - means) / (shape + means)
            # Fisher's scoring, in which no hub pulls by more than a few log odds at a time.
            weights = shape * means / (shape + means)
            # Real hubs are more extreme than the gamma prior expects, and would pass for evidence.
            dispersion = max(1.0, pull @ pull / weights.sum())
            weights = np.maximum(weights, pull / 4)
            pull, weights = pull.astype(np.float32), weights.astype(np.float32)
            promising = self._promising(pull, weights, effects)
            weighed = for_each(
                partial(_Weighed.of, weights), [self.traits[at] for at in promising], len(now)
            )
            for at, trait in zip(promising, weighed, strict=True):
                before = trait.times(effects.pop(at)) if at in effects else 0 * pull
                curvatures, pulls = trait.curvatures, trait.along_axes(pull + weights * before)
                ratios = _VARIANCES[:, None] * curvatures.clip(0)
                evidence = (
                    _VARIANCES[:, None] * pulls**2 / dispersion / (1 + ratios) - np.log1p(ratios)
                ).sum(1) / 2
                best, after = int(evidence.argmax()), 0 * before
                for kept in (variances, spectra, gains):
                    kept.pop(at, None)
                if evidence[best] > _TRAIT_PRICE:
                    variances[at], gains[at] = _VARIANCES[best], evidence[best]
                    effects[at] = trait.axes @ (pulls * variances[at] / (1 + ratios[best]))
                    spectra[at], after = ratios[best] / weights.mean(), trait.times(effects[at])
                pull, fitted = pull - weights * (after - before), fitted + after - before
            if not effects:
                break
        shape, means, gain = _best_shape(counts, exposures * np.exp(fitted), spectra)
        if max([gain, *gains.values()]) < price:
            return self.none(self.traits, len(now))
        own = np.log((shape + counts) / (shape + means))
        if gain < _TRAIT_PRICE:
            shape, own = np.inf, 0 * own
        return Popularity(self.traits, own, effects, variances, shape, information)

    def coordinates(self) -> Coordinates:
        assert self.information is not None
        used, has_own = list(self.effects), self.shape < np.inf
        design = np.hstack(
            [np.empty((len(self.own), 0), np.float32), *(self.traits[at] for at in used)]
        )
        sizes = [len(self.effects[at]) for at in used]
        precisions = np.repeat([1 / self.variances[at] for at in used], sizes)
        # An own term would take this much of a change in the traits' effect.
        taken = self.information / (self.information + self.shape)
        scales = has_own / np.sqrt(self.information + self.shape)
        curvature = (
            design.T * (self.information * (1 - taken)).astype(np.float32)
        ) @ design + np.diag(precisions)
        whitening = (
            solve_triangular(cholesky(curvature), np.eye(len(curvature))) if used else curvature
        )
        first = np.concatenate([[], *self.effects.values()])

        def popularity(point: Array) -> Popularity:
            change = whitening @ point[: len(first)]
            own = (
                self.own
                + scales * point[len(first) :]
                - taken * (design @ change.astype(np.float32))
            )
            effects = np.split(first + change, np.cumsum(sizes)[:-1]) if used else []
            return replace(self, own=own, effects=dict(zip(used, effects, strict=True)))

        def penalised(at: Popularity, by_values: Array) -> tuple[float, Array]:
            effects, own = np.concatenate([[], *at.effects.values()]), at.own.clip(-30, 30)
            shape = self.shape if has_own else 0
            by_own = by_values + shape * np.expm1(own)
            by_effects = (by_values - taken * by_own).astype(
                np.float32
            ) @ design + precisions * effects
            cost = precisions @ effects**2 / 2 + shape * (np.expm1(own) - own).sum()
            return float(cost), np.append(by_effects @ whitening, scales * by_own)

        return Coordinates(np.zeros(len(first) + len(self.own)), popularity, penalised)

    def _promising(self, pull: Array, weights: Array, used: dict[int, Array]) -> list[int]:
        """The traits in use, and then those with a feature that could earn a place, best first."""

        def score(trait: Array) -> float:
            return float(((pull @ trait) ** 2 / (weights @ (trait * trait) + 1e-9)).max())

        scores = np.array(for_each(score, self.traits, len(pull)))
        fresh = [at for at in np.argsort(-scores) if scores[at] > _TRAIT_PRICE]
        return list(dict.fromkeys([*used, *map(int, fresh)]))


def _best_shape(
    counts: Array, expected: Array, spectra: dict[int, Array]
) -> tuple[float, Array, float]:
    """The gamma prior's shape, the counts' means under it, and its evidence against no own terms.

    `spectra` say how far each trait was fitted to these very counts.
    """
    counts, spectrum = counts.astype(float), np.concatenate([[], *spectra.values()])
    start = expected * counts.sum() / expected.sum() + 1e-12

    def judged(shape: float) -> tuple[float, float]:
        level = 1.0  # which the biases will take over
        for _ in range(2):
            shares = 1 / (shape + level * start)
            level = shares @ counts / (shares @ start) + 1e-12
        means = level * start
        ratios = means / (shape + means)
        logs = (
            gammaln(counts + shape).sum() - len(counts) * gammaln(shape) + counts @ np.log(ratios)
        )
        flattery = np.log1p(shape * ratios.mean() * spectrum).sum() / 2
        return logs - shape * np.log1p(means / shape).sum() - flattery, level

    evidence, levels = np.array(for_each(judged, _SHAPES.tolist(), len(counts))).T
    best = int(evidence.argmax())
    return float(_SHAPES[best]), levels[best] * start, float(evidence[best] - evidence[-1])
