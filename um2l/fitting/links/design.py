"""What a fit may choose from: the comparisons on a common scale, and the traits of popularity."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from um2l.comparisons.base import BLANK, WIDE, Comparer
from um2l.comparisons.chosen import ComparisonList
from um2l.comparisons.numbers import NumberComparer
from um2l.fitting.geometry.link_items import Effect
from um2l.fitting.links.pruning import Offer
from um2l.fitting.links.sampling import Sample
from um2l.fitting.links.views import PrincipalScores
from um2l.kernels.arrays import Array, dense
from um2l.kernels.sharing import for_each
from um2l.model.likelihood import PairLikelihood
from um2l.model.reasons import Reasons
from um2l.model.steps import Steps

#: Of the squared difference of two standard normals, which is every comparison's yardstick.
_DEVIATION, _MEDIAN = np.sqrt(8), 0.91
# The share of links that lie below a comparison's offset.
_CLOSEST_LINKS = 0.1


class Trait(NamedTuple):
    """Number `place` of comparer `owner`. `design` is its features times `axes`, less `centre`."""

    owner: int
    place: int
    axes: Array
    centre: Array
    design: Array
    components: PrincipalScores | None

    def effect(self, coefficients: Array) -> Effect:
        offset = float(self.centre @ coefficients)
        variance = float(np.var(self.design @ coefficients.astype(np.float32)))
        return Effect(self.owner, self.place, self.axes @ coefficients, offset, variance)


def traits_for(
    comparers: list[Comparer], items: list[Any], n_items: int, rng: np.random.Generator
) -> list[Trait]:
    """Each with a total variance of one. Wide ones are cut to their leading components."""
    seeds = rng.integers(2**31, size=len(comparers))

    def traits_of(owner: int) -> list[Trait]:
        traits = []
        for place, features in enumerate(comparers[owner].all_traits(items[owner])):
            is_wide = features.shape[1] >= WIDE or sparse.issparse(features)
            components = PrincipalScores.of(features, seeds[owner]) if is_wide else None
            axes, scores = (
                components.leading() if components else (np.eye(features.shape[1]), dense(features))
            )
            design = scores - (centre := scores.mean(axis=0))
            if (size := np.sqrt(np.vdot(design, design) / len(design))) > 1e-6:
                design = (design / size).astype(np.float32, copy=False)
                traits.append(Trait(owner, place, axes / size, centre / size, design, components))
        return traits

    return [trait for own in for_each(traits_of, range(len(comparers)), n_items) for trait in own]


@dataclass(frozen=True)
class Design:
    """The `comparisons` that vary, of the training `items` as their comparers prepared them.

    A fit sees each step times its entry of `scales`, and odds over `unit`, the usual sampling rate.
    """

    comparisons: ComparisonList
    items: list[Any]
    scales: Array
    offsets: Array
    unit: float

    @classmethod
    def of(cls, comparers: list[Comparer], items: list[Any], probe: Sample) -> Self:
        offered = ComparisonList.of(comparers)
        values = offered.steps(items, probe.pairs) ** 2
        varying = np.flatnonzero(np.ptp(values, axis=1) > 1e-9 * values.max(axis=1, initial=0))
        comparisons, values = offered.select(varying), values[varying]
        factors, signed = _DEVIATION / values.std(axis=1), comparisons.marked("is_signed")
        # A heavy tail inflates the deviation, and would squeeze all the other pairs together.
        medians = np.array([np.median(row[row > 0]) for row in values[signed]])
        factors[signed] = (_MEDIAN / medians).clip(factors[signed], factors[signed] * 1e6)
        offsets = np.quantile(values[:, : probe.n_links], _CLOSEST_LINKS, axis=1) * factors
        offsets[signed] = 0
        unit = float(np.exp(np.log(probe.rates[probe.n_links :]).mean()))
        return cls(comparisons, items, np.sqrt(factors), offsets, unit)

    def offer(self, n_columns: int) -> Offer:
        basic, keys = self.comparisons.marked("is_basic"), self.comparisons.keys
        columns = np.unique([key[1].hex() for key in keys], return_inverse=True)[1]
        blank = np.array([comparison == BLANK for comparison in self.comparisons.comparisons])
        return Offer(
            basic if basic.any() else ~basic,
            self._plain(),
            columns,
            blank,
            self.comparisons.marked("is_vague"),
            n_columns,
        )

    def _plain(self) -> Array:
        """The weights of the distance that needs no learning, in which each column counts once."""
        plain = self.comparisons.marked("is_plain")
        comparers = [self.comparisons.comparers[owner] for owner in self.comparisons.owners]
        is_alone = np.array([isinstance(comparer, NumberComparer) for comparer in comparers])
        pooled = [comparers[at].columns for at in np.flatnonzero(plain & ~is_alone)]
        plain &= ~(
            is_alone & np.isin([c.columns[0] for c in comparers], np.concatenate([[], *pooled]))
        )
        weights = (plain if plain.any() else ~plain) * np.sqrt([len(c.columns) for c in comparers])
        return weights / weights.sum()

    def select(self, chosen: Array) -> Self:
        scales, offsets = self.scales[chosen], self.offsets[chosen]
        return replace(
            self, comparisons=self.comparisons.select(chosen), scales=scales, offsets=offsets
        )

    def likelihood(self, sample: Sample) -> PairLikelihood:
        def steps_of(block: slice) -> Array:
            return self.comparisons.steps(self.items, sample.pairs[block]) * self.scales[:, None]

        signed, ones = self.comparisons.marked("is_signed"), np.ones(len(sample.pairs), np.float32)
        steps = Steps.of(steps_of, len(sample.pairs), signed, self.offsets)
        # Weights say which pairs matter more, not that there are more of them.
        weights = sample.weights * sample.weights.sum() / (sample.weights @ sample.weights)
        weights, rates = weights.astype(np.float32), (sample.rates / self.unit).astype(np.float32)
        return PairLikelihood(
            steps, np.asfortranarray(sample.pairs), sample.n_links, weights, rates, ones, 0 * ones
        )

    def outward(self, reasons: Reasons) -> Reasons:
        """From the fit's scale to that of the comparers and of all pairs."""
        shift = np.log(self.unit)
        biases = reasons.biases + reasons.parameters[:, 0] ** 2 @ self.offsets + shift
        levels = float(reasons.leak + shift), float(reasons.miss - shift)
        return Reasons(reasons.parameters * self.scales, biases, *levels)

    def inward(self, reasons: Reasons) -> Reasons:
        shift, parameters = np.log(self.unit), reasons.parameters / self.scales
        biases = reasons.biases - parameters[:, 0] ** 2 @ self.offsets - shift
        return Reasons(parameters, biases, reasons.leak - shift, reasons.miss + shift)
