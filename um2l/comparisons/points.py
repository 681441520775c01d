"""Several numbers that make one point, compared by the distance between points."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from um2l.columns.base import FEWEST_HOLDERS
from um2l.comparisons.base import (
    BLANK,
    WIDE,
    Comparer,
    Comparison,
    Layout,
    indicators,
    or_blank,
)
from um2l.comparisons.cells import Cells
from um2l.comparisons.numbers import FARTHEST
from um2l.kernels.arrays import Array, Features, dense, spans
from um2l.kernels.pairs import pair_distances

#: Popularity may rise or fall around so many places, and more widely around every fourth.
_LANDMARKS = 64
_CELLS_AT_ONCE = 2**16


class _Points(NamedTuple):
    """A blank stands at its column's mean, and adds its variance to `hidden`."""

    points: Array
    hidden: Array


@dataclass(frozen=True, eq=False)
class EuclideanComparer(Comparer):
    """The plain distance over many columns of numbers, or over one column of vectors."""

    centres: Array
    spreads: Array

    @classmethod
    def fit(cls, columns: Array, cells: Cells, standardize: bool) -> Self:
        values = np.asarray(dense(cells.numbers(columns)), float)
        centres = np.nanmean(values, axis=0)
        reaches = np.nanmax(np.abs(values - centres), axis=0).clip(1e-300)
        spreads = np.nanstd((values - centres) / reaches, axis=0) * reaches
        if not standardize:
            spreads[:] = np.sqrt(np.mean(spreads**2))
        return cls(columns, centres, np.where(spreads > 0, spreads, 1))

    def comparisons(self) -> list[Comparison]:
        return [Comparison("Euclidean", is_basic=len(self.columns) == 1, is_plain=True)]

    def prepare(self, cells: Cells) -> _Points:
        values = dense(cells.numbers(self.columns))
        points = np.empty(values.shape, np.float32)
        for block in spans(len(values), _CELLS_AT_ONCE // len(self.centres) + 1):
            points[block] = ((values[block] - self.centres) / self.spreads).clip(
                -FARTHEST, FARTHEST
            )
        is_blank = np.isnan(points)
        points[is_blank] = 0
        return _Points(points, np.count_nonzero(is_blank, axis=1))

    def steps(self, items: _Points, pairs: Array, wanted: Array) -> Array:
        gaps = np.empty((len(pairs), 1), np.float32)
        pair_distances(items.points[:, None], np.ascontiguousarray(pairs, np.uint32), gaps)
        return np.sqrt(gaps.T + items.hidden[pairs].sum(axis=1))

    def layouts(self, items: _Points) -> list[Layout]:
        return [Layout(["Euclidean"], items.points)]

    def points(self, items: _Points) -> Features | None:
        return items.points if len(self.centres) >= WIDE else None

    def shares(self, masses: Array | None = None) -> Array:
        return (
            super().shares() if masses is None or len(self.columns) == 1 else masses / masses.sum()
        )

    def scales(self, name: str) -> Array:
        return 1 / self.spreads

    def agreements(self, items: _Points, pairs: Array) -> Array | None:
        if len(self.columns) == 1:
            return None
        first, second = items.points[pairs.T]
        return np.where((first == 0) | (second == 0), 0, 0.5 - (first - second) ** 2)


@dataclass(frozen=True, eq=False)
class SphereComparer(Comparer):
    """Points on a sphere or a circle: places, or times of day.

    `landmarks` are means of a few training points. `grain` is how far apart near neighbours are.
    """

    landmarks: Array
    grain: float

    @classmethod
    def fit(cls, columns: Array, cells: Cells) -> Self:
        points = cells.column(columns[0]).points
        tree = KDTree(points[~np.isnan(points[:, 0])])
        # Evenly along the tree's order, so that they are as dense as the points.
        count = min(_LANDMARKS, tree.n // FEWEST_HOLDERS + 1)
        chosen = tree.indices[((np.arange(count) + 0.5) * tree.n / count).astype(int)]
        gaps, near = tree.query(tree.data[chosen], list(range(1, min(FEWEST_HOLDERS, tree.n) + 1)))
        return cls(columns, tree.data[near].mean(axis=1), float(gaps[:, -1].mean()) or 1e-3)

    def comparisons(self) -> list[Comparison]:
        arc = Comparison("arc", is_basic=True, is_plain=True)
        return [arc, Comparison("log arc"), Comparison("squared arc"), BLANK]

    def prepare(self, cells: Cells) -> Array:
        return np.asarray(cells.column(self.columns[0]).points)

    def steps(self, items: Array, pairs: Array, wanted: Array) -> Array:
        chords = np.linalg.norm(items[pairs[:, 0]] - items[pairs[:, 1]], axis=1)
        arcs = 2 * np.arcsin((chords / 2).clip(0, 1))
        values = [arcs, np.log1p(arcs / self.grain), arcs**2]
        return or_blank(values, np.isnan(items[:, 0]), pairs)[wanted]

    def layouts(self, items: Array) -> list[Layout]:
        return [Layout(["arc", "log arc", "squared arc"], np.nan_to_num(items))]

    def traits(self, items: Array) -> list[Features]:
        """Bumps of two widths, and how crowded the surroundings are."""
        gaps = np.nan_to_num(cdist(items, self.landmarks), nan=np.inf)
        between = cdist(self.landmarks, self.landmarks) + 2 * np.eye(len(self.landmarks))
        width = max(float(between.min(axis=1).mean()), self.grain)
        bumps = [np.exp(-gaps / width), np.exp(-gaps[:, ::4] / (2 * width))]
        return [*bumps, np.column_stack([np.log(0.1 + each.sum(axis=1)) for each in bumps])]

    def holdings(self, items: Array) -> sparse.csr_array:
        nearest = KDTree(self.landmarks).query(np.nan_to_num(items))[1]
        return indicators(np.where(np.isnan(items[:, 0]), -1, nearest))
