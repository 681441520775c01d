"""A table's items as a link model's comparers prepared them, ready to be paired."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from um2l.comparisons.chosen import ComparisonList
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel
from um2l.model.reasons import Reasons

_STEPS_PER_BLOCK, _MOST_PAIRS_PER_BLOCK = 2**19, 2**15


class Effect(NamedTuple):
    """Trait `place` of comparer `owner` adds its features times `coefficients`, less `offset`.

    `variance` is that of the result among the training items.
    """

    owner: int
    place: int
    coefficients: Array
    offset: float
    variance: float


@dataclass(frozen=True, eq=False)
class LinkItems:
    """`parts` has what each comparer prepared, of `size` items. `found` keeps searches of them."""

    comparisons: ComparisonList
    reasons: Reasons
    effects: list[Effect]
    parts: list[Any]
    size: int
    found: dict[type, Any] = field(default_factory=dict, init=False)

    @cached_property
    def popularity(self) -> Array:
        """What the items' columns say of it."""
        total = np.zeros(self.size)
        for owner, place, coefficients, offset, _ in self.effects:
            traits = self.comparisons.comparers[owner].all_traits(self.parts[owner])
            total += traits[place] @ coefficients - offset
        return total

    def steps(self, pairs: Array, shown: bool = False) -> Array:
        """Predicted groups put an item at some distance even from itself, the more so the less sure
        they are. That is a kind of popularity, so distances that are `shown` leave it out.
        """
        steps = self.comparisons.steps(self.parts, pairs)
        for at, floors in self.floors.items() if shown else ():
            steps[at] = np.sqrt((steps[at] ** 2 - floors[pairs].mean(axis=1)).clip(0))
        return steps

    def distances(self, pairs: Array) -> Array:
        """The d_k that are shown, (p, K)."""
        return self._by_block(
            pairs, lambda some: self.reasons.squared_distances(self.steps(some, shown=True))
        )

    def log_sums(self, pairs: Array) -> Array:
        """The log of the odds that the leak and the reasons add up to."""

        def combined(some: Array) -> Array:
            each = self.reasons.biases - self.reasons.squared_distances(self.steps(some))
            return np.asarray(reduce(np.logaddexp, each.T, self.reasons.leak))

        return self._by_block(pairs, combined)

    def by_columns(self, pairs: Array) -> Array:
        """The log odds, listed or not, for all that the columns say."""
        return self.log_sums(pairs) + self.popularity[pairs[:, 0]] + self.popularity[pairs[:, 1]]

    def _by_block(self, pairs: Array, measure: Callable[[Array], Array]) -> Array:
        size = min(_MOST_PAIRS_PER_BLOCK, _STEPS_PER_BLOCK // len(self.comparisons) + 2**10)
        return np.concatenate(in_parallel(lambda at: measure(pairs[at]), spans(len(pairs), size)))

    @cached_property
    def floors(self) -> dict[int, Array]:
        selves = np.arange(self.size).repeat(2).reshape(-1, 2)
        return {
            at: self.comparisons.select(np.array([at])).steps(self.parts, selves)[0] ** 2
            for at, each in enumerate(self.comparisons.comparisons)
            if each.name == "groups"
        }
