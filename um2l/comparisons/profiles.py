"""The narrow columns of a table taken together, so that groups can be predicted from them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from um2l.comparisons.base import Comparer, Comparison
from um2l.comparisons.cells import Cells
from um2l.kernels.arrays import Array, dense


@dataclass(frozen=True, eq=False)
class Profile(Comparer):
    """Its points are the traits of its `sources`, less `centres` and over `spreads`.

    It compares nothing itself. Each feature has its source among `owners`, and its variance.
    """

    sources: list[Comparer]
    centres: Array
    spreads: Array
    owners: Array
    variances: Array

    @classmethod
    def fit(cls, sources: list[Comparer], items: list[Any]) -> tuple[Self, Array]:
        """With the training items' points. Each trait has the same total variance."""
        by_source = [_traits([source], [own]) for source, own in zip(sources, items, strict=True)]
        traits = [trait for own in by_source for trait in own]
        spreads = np.concatenate(
            [np.full(t.shape[1], np.sqrt(t.var(axis=0).sum()) or 1) for t in traits]
        )
        owners = np.repeat(
            np.arange(len(sources)), [sum(t.shape[1] for t in own) for own in by_source]
        )
        columns, joined = np.unique(np.concatenate([s.columns for s in sources])), np.hstack(traits)
        points = (joined - joined.mean(axis=0)) / spreads
        return cls(
            columns, sources, joined.mean(axis=0), spreads, owners, points.var(axis=0)
        ), points

    def comparisons(self) -> list[Comparison]:
        return []

    def prepare(self, cells: Cells) -> Array:
        traits = _traits(self.sources, [cells.prepared_by(source) for source in self.sources])
        return np.asarray((np.hstack(traits) - self.centres) / self.spreads)

    def steps(self, items: Array, pairs: Array, wanted: Array) -> Array:
        return np.empty((0, len(pairs)))

    def points(self, items: Array) -> Array:
        return items

    def shares(self, masses: Array | None = None) -> Array:
        shares = np.zeros(len(self.columns))
        by_source = np.bincount(self.owners, self.variances * (1 if masses is None else masses))
        for source, mass in zip(self.sources, by_source, strict=False):
            shares[np.searchsorted(self.columns, source.columns)] += mass * source.shares()
        return shares / shares.sum()


def _traits(sources: list[Comparer], items: list[Any]) -> list[Array]:
    both = zip(sources, items, strict=True)
    return [dense(t).astype(np.float32) for source, own in both for t in source.all_traits(own)]
