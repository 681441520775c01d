"""A learned view of wide rows: the few directions in which linked items agree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from um2l.comparisons.base import Comparer, Comparison
from um2l.comparisons.cells import Cells
from um2l.comparisons.points import EuclideanComparer
from um2l.kernels.arrays import Array, squared_lengths


class Embedded(NamedTuple):
    """`points[i, f]` is item i under the view that is used for its pairs with the items of fold f.

    In training that view was learned without either fold. Later there is one fold.
    """

    points: Array
    folds: Array

    @classmethod
    def of(cls, points: Array) -> "Embedded":
        return cls(points[:, None].astype(np.float32), np.zeros(len(points), np.intp))


@dataclass(frozen=True, eq=False)
class LearnedView(Comparer):
    """The points of the comparer `source`, times `directions`, less `centre`."""

    source: Comparer
    directions: Array
    centre: Array

    def comparisons(self) -> list[Comparison]:
        # Among columns of numbers it would stand in for the few that make a reason.
        angle = Comparison(
            "view angle",
            is_basic=not isinstance(self.source, EuclideanComparer) or len(self.columns) == 1,
        )
        return [Comparison("view"), angle, Comparison("view root angle")]

    def prepare(self, cells: Cells) -> Embedded:
        return Embedded.of(
            self.source.points(self.source.prepare(cells)) @ self.directions - self.centre
        )

    def steps(self, items: Embedded, pairs: Array, wanted: Array) -> Array:
        first, second = pairs.T
        left, right = (
            items.points[first, items.folds[second]],
            items.points[second, items.folds[first]],
        )
        gaps = squared_lengths(left - right)
        lengths = np.sqrt(squared_lengths(left) * squared_lengths(right))
        apart = (1 - np.einsum("ij,ij->i", left, right) / lengths.clip(1e-30)).clip(0)
        return np.sqrt([gaps, apart, np.sqrt(apart)])[wanted]
