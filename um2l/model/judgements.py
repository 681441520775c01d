"""Pairs or triplets, a row each: the one shape that they have from the reader to the objective."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from um2l.kernels.arrays import Array, renumbered
from um2l.model.constraints import Constraints


@dataclass(frozen=True)
class Judgements:
    """`rows` are item positions: (n, 2) with boolean `links`, or (n, 3) with None."""

    rows: Array
    links: Array | None
    weights: Array

    @classmethod
    def of(cls, rows: Array, links: Array | None = None) -> Judgements:
        """Of equal weight. Pairs without labels are all links."""
        if links is None and rows.shape[1] == 2:
            links = np.ones(len(rows), bool)
        return cls(rows, links, np.ones(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Array) -> Judgements:
        links = None if self.links is None else self.links[chosen]
        return Judgements(self.rows[chosen], links, self.weights[chosen])

    def counted(self) -> Judgements:
        """Without those of no weight."""
        return self.take(self.weights > 0)

    def without_self_links(self, tell: Callable[[str], object]) -> Judgements:
        """An item is at no distance from itself under any metric, so such a link shows nothing."""
        to_itself = np.asarray(self.links) & (self.rows[:, 0] == self.rows[:, 1])
        if not to_itself.any():
            return self
        if to_itself.all():
            raise ValueError("Every link joins an item to itself: give links between two items.")
        tell(f"Links from an item to itself ({to_itself.sum():,}) are left out.")
        return self.take(~to_itself)

    def normalised(self) -> Judgements:
        """With a largest weight of one."""
        return replace(self, weights=self.weights / self.weights.max())

    def renumbered(self) -> tuple[Array, Judgements]:
        """The items that are named, and the same judgements as positions among them."""
        used, rows = renumbered(self.rows)
        return used, replace(self, rows=rows)

    def as_pairs(self) -> Judgements:
        """Triplets as all their close pairs, as links, and then all their far pairs."""
        if self.links is not None:
            return self
        pairs = np.vstack([self.rows[:, :2], self.rows[:, ::2]])
        return Judgements(pairs, np.arange(len(pairs)) < len(self), np.tile(self.weights, 2))

    @cached_property
    def constraints(self) -> Constraints:
        """Packed for the margin kernel, which measures each distinct pair once."""
        if self.links is None:
            return Constraints.from_triplets(self.rows, self.weights)
        return Constraints.from_pairs(self.rows, self.links, self.weights)
