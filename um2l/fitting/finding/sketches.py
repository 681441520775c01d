"""One reason as points in a space, and as sparse rows, which libraries can search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from um2l.comparisons.base import Layout
from um2l.fitting.geometry.link_items import LinkItems
from um2l.kernels.arrays import Array, Features, dense, squared_lengths
from um2l.kernels.simd import WIDTH

#: Sparse rows with more columns are projected at random, and dense ones on their principal axes.
_NARROW, _PROJECTED, _MOST_AXES = 16, 60, 95
_PROJECTIONS = 2**16
_ROWS_FOR_AXES = 5000
# Random pairs settle a slope only where the near pairs all agree.
_SAY_OF_RANDOM_PAIRS = 1e-3


class Part(NamedTuple):
    """A pair costs `sizes` of its second item, less twice `slope` x its aim times its row."""

    rows: Features
    aims: Features
    slope: float
    sizes: Array


def parts_of(items: LinkItems, k: int, near: Array, random: Array) -> Iterator[Part]:
    """The parts that add up to about reason k's distance, above all among the `near` pairs."""
    pairs = np.vstack([near, random])
    for layout, costs in costs_by_layout(items, k, pairs):
        if layout.names:
            yield _fitted(layout, costs, pairs, len(near))
        else:
            yield Part(layout.rows, layout.rows, 1.0, np.zeros(items.size))


def costs_by_layout(items: LinkItems, k: int, pairs: Array) -> Iterator[tuple[Layout, Array]]:
    """The layouts that reason k reads, with what each costs the pairs.

    Numbers that it combines come last, under no name, where the cost is the squared distance.
    """
    comparisons, roots = items.comparisons, items.reasons.parameters[k]
    names = np.array([each.name for each in comparisons.comparisons], object)
    costs = items.steps(pairs) ** 2
    for at, floors in items.floors.items():
        costs[at] -= floors[pairs].mean(axis=1)
    costs *= roots[0, :, None] ** 2
    combined = np.zeros((items.size, len(roots) - 1))
    for owner in np.unique(comparisons.owners[roots.any(axis=0)]):
        for each in comparisons.comparers[owner].layouts(items.parts[owner]):
            own = (comparisons.owners == owner) & np.isin(names, each.names)
            if roots[1:, own].any():
                combined += each.rows * roots[1:, own].sum(axis=1)
            if roots[0, own].any():
                yield each, costs[own].sum(axis=0)
    if combined.any():
        yield Layout([], combined), squared_lengths(combined[pairs[:, 0]] - combined[pairs[:, 1]])


def _fitted(layout: Layout, costs: Array, pairs: Array, n_near: int) -> Part:
    _, rows, aims = layout
    first, second, lengths = *pairs.T, squared_lengths(rows)
    if aims is None and isinstance(rows, np.ndarray):
        gaps = squared_lengths(rows[first] - rows[second])
        telling = np.flatnonzero(gaps * costs > 0)[:n_near]  # a blank's cost is elsewhere
        slope = float(np.median(costs[telling] / gaps[telling])) if len(telling) else 0.0
        return Part(rows, rows, slope, 0 * lengths)
    say = np.where(np.arange(len(pairs)) < n_near, 1, _SAY_OF_RANDOM_PAIRS)
    aims = rows if aims is None else aims
    products = (aims[first] * rows[second]).sum(axis=1)
    design = np.column_stack([-2 * products, lengths[second], lengths[first]])
    design -= np.average(design, axis=0, weights=say)
    slope, growth, _ = np.linalg.lstsq(design * say[:, None] ** 0.5, costs * say**0.5, 1e-4)[0]
    return Part(rows, aims, slope, (growth - abs(slope)) * lengths)


@dataclass(frozen=True, eq=False)
class Sketch:
    """The squared distance from one item's aim to another's point is about their cost.

    An item's `popularity` is one more coordinate, in which every aim stands at the most popular.
    """

    parts: list[Part]
    popularity: Array

    def points(self, rows: Array) -> Array:
        return _filled_up(np.column_stack([self._embedded(rows, False), self._heights[rows]]))

    def aims(self, rows: Array) -> Array:
        return _filled_up(np.pad(self._embedded(rows, True), [(0, 0), (0, 1)]))

    @cached_property
    def wide(self) -> list[Part]:
        """The sparse parts that have many columns."""
        return [p for p in self.parts if sparse.issparse(p.rows) and p.rows.shape[1] > _NARROW]

    def _embedded(self, rows: Array, as_aims: bool) -> Array:
        embedded = self._narrow(rows, as_aims)
        if self._axes is not None:
            embedded = embedded @ self._axes
        projected = np.zeros((len(rows), _PROJECTED * bool(self.wide)), np.float32)
        for at, part in enumerate(self.wide):
            some = sparse.csr_array(part.rows[rows])
            columns = (some.indices + at * _PROJECTIONS // len(self.wide)) % _PROJECTIONS
            some = sparse.csr_array((some.data, columns, some.indptr), (len(rows), _PROJECTIONS))
            projected += _factor(part, as_aims) * (some.astype(np.float32) @ _projections())
        return np.hstack([embedded, projected])

    def _narrow(self, rows: Array, as_aims: bool) -> Array:
        blocks = [
            _factor(part, as_aims) * dense((part.aims if as_aims else part.rows)[rows])
            for part in self.parts
            if not any(part is wide for wide in self.wide)
        ]
        return np.hstack([np.empty((len(rows), 0)), *blocks], dtype=np.float32)

    @cached_property
    def _heights(self) -> Array:
        costs = sum((part.sizes for part in self.parts), -self.popularity)
        return np.sqrt(costs - costs.min(), dtype=np.float32)

    @cached_property
    def _axes(self) -> Array | None:
        size = len(self.popularity)
        sample = self._narrow(np.arange(0, size, size // _ROWS_FOR_AXES + 1), as_aims=False)
        if sample.shape[1] <= _MOST_AXES:
            return None
        return np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][:_MOST_AXES].T


@cache
def _projections() -> Array:
    signs = np.random.default_rng(0).integers(2, size=(_PROJECTIONS, _PROJECTED), dtype=bool)
    return np.asarray((signs - np.float32(0.5)) * np.float32(2 / _PROJECTED**0.5))


def _filled_up(points: Array) -> Array:
    """To whole vectors of the processor, which an index reads several times faster."""
    return np.pad(points, [(0, 0), (0, -points.shape[1] % WIDTH)])


def _factor(part: Part, as_aims: bool) -> float:
    """Where sharing counts against a link, an item aims at its opposite."""
    return float(np.sqrt(abs(part.slope)) * (np.sign(part.slope) if as_aims else 1))
