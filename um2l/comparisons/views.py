"""A learned view of wide rows: the few directions in which linked items agree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from um2l.comparisons.base import Comparer, Comparison, Layout
from um2l.comparisons.cells import Cells
from um2l.comparisons.overlaps import OverlapComparer
from um2l.comparisons.points import EuclideanComparer
from um2l.comparisons.profiles import Profile
from um2l.kernels.arrays import Array, Features, squared_lengths


def is_filled(points: Features) -> Array:
    """Rows that hold nothing known stand at the view's origin, at a right angle to all others."""
    return np.asarray(squared_lengths(points) > 0)


class Embedded(NamedTuple):
    """`points[i, f]` is item i under the view that is used for its pairs with the items of fold f.

    In training that view was learned without either fold. Later there is one fold.
    """

    points: Array
    folds: Array

    @classmethod
    def of(cls, points: Array) -> Embedded:
        return cls(points[:, None].astype(np.float32), np.zeros(len(points), np.intp))

    def ends(self, pairs: Array) -> tuple[Array, Array]:
        first, second = pairs.T
        return self.points[first, self.folds[second]], self.points[second, self.folds[first]]


@dataclass(frozen=True, eq=False)
class LearnedView(Comparer):
    """The points of the comparer `source`, times `directions`, less `centre`."""

    source: Comparer
    directions: Array
    centre: Array

    def comparisons(self) -> list[Comparison]:
        of_numbers = isinstance(self.source, EuclideanComparer)
        # Among columns of numbers it would stand in for the few that make a reason.
        angle = Comparison(
            "view angle",
            is_basic=isinstance(self.source, OverlapComparer)
            or (of_numbers and len(self.columns) == 1),
        )
        # New rows of words are shorter in the view than training rows, so only angles carry over.
        return [angle, Comparison("view root angle"), *[Comparison("view")] * of_numbers]

    def prepare(self, cells: Cells) -> Embedded:
        points = self.source.points(cells.prepared_by(self.source))
        assert points is not None
        return Embedded.of((points @ self.directions - self.centre) * is_filled(points)[:, None])

    def shares(self, masses: Array | None = None) -> Array:
        return self.source.shares(self.directions.var(axis=1) + 1e-30)

    def steps(self, items: Embedded, pairs: Array, wanted: Array) -> Array:
        left, right = items.ends(pairs)
        gaps = squared_lengths(left - right)
        lengths = np.sqrt(squared_lengths(left)) * np.sqrt(squared_lengths(right))
        apart = (1 - np.einsum("ij,ij->i", left, right) / lengths.clip(1e-30)).clip(0)
        return np.sqrt([apart, np.sqrt(apart), gaps])[wanted]

    def layouts(self, items: Embedded) -> list[Layout]:
        points = items.points[:, 0]
        angles = Layout(["view angle", "view root angle"], normalize(points))
        return [angles, Layout(["view"], points)]


@dataclass(frozen=True, eq=False)
class PredictedGroups(LearnedView):
    """A view whose coordinates are the log chances of belonging to each group of the network.

    `affinities` say how densely each two groups are linked, as shares of the densest.
    """

    affinities: Array

    def comparisons(self) -> list[Comparison]:
        return [Comparison("groups", is_vague=isinstance(self.source, Profile))]

    def steps(self, items: Embedded, pairs: Array, wanted: Array) -> Array:
        left, right = (softmax(side, axis=1) for side in items.ends(pairs))
        return np.sqrt(-np.log(np.einsum("ij,ij->i", left @ self.affinities, right)).clip(max=0))[
            None
        ]

    def layouts(self, items: Embedded) -> list[Layout]:
        chances = softmax(items.points[:, 0], axis=1)
        sizes, axes = np.linalg.eigh(self.affinities)
        rows = chances @ axes * np.sqrt(np.abs(sizes))
        rows /= np.sqrt(rows**2 @ np.sign(sizes))[:, None]
        return [Layout(["groups"], rows, rows * np.sign(sizes))]
