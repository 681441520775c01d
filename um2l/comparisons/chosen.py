"""Some comparisons of some comparers, taken as one list."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from um2l.comparisons.base import Comparer, Comparison
from um2l.comparisons.categories import CategoryComparer
from um2l.comparisons.cells import Cells
from um2l.comparisons.numbers import NumberComparer
from um2l.comparisons.overlaps import OverlapComparer
from um2l.comparisons.points import EuclideanComparer, SphereComparer
from um2l.comparisons.profiles import Profile
from um2l.comparisons.views import LearnedView, PredictedGroups
from um2l.kernels.arrays import Array

# The only classes that a model file can ask for.
_COMPARERS: dict[str, Any] = {
    "number": NumberComparer,
    "category": CategoryComparer,
    "overlap": OverlapComparer,
    "euclidean": EuclideanComparer,
    "sphere": SphereComparer,
    "profile": Profile,
    "view": LearnedView,
    "groups": PredictedGroups,
}


@dataclass(frozen=True, eq=False)
class ComparisonList:
    """Comparison c is number `places[c]` of comparer `owners[c]`. The owners never decrease."""

    comparers: list[Comparer]
    owners: Array
    places: Array

    @classmethod
    def of(cls, comparers: list[Comparer]) -> Self:
        sizes = [len(comparer.comparisons()) for comparer in comparers]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        return cls(comparers, owners, np.arange(len(owners)) - np.searchsorted(owners, owners))

    def __len__(self) -> int:
        return len(self.owners)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        offered = [comparer.comparisons() for comparer in self.comparers]
        return [offered[owner][at] for owner, at in zip(self.owners, self.places, strict=True)]

    @cached_property
    def keys(self) -> list[tuple[str, bytes]]:
        """What makes a comparison the same in another fit."""
        both = zip(self.comparisons, self.owners, strict=True)
        return [
            (each.name, self.comparers[owner].columns.astype(int).tobytes()) for each, owner in both
        ]

    @cached_property
    def column_sets(self) -> list[Array]:
        """Each set of the user's columns that some comparison reads."""
        distinct = dict.fromkeys(columns for _, columns in self.keys)
        return [np.frombuffer(columns, int) for columns in distinct]

    @cached_property
    def set_members(self) -> Array:
        """(column sets, comparisons): which comparisons read each."""
        places = pd.factorize(np.array([columns for _, columns in self.keys], object))[0]
        return np.asarray(places == np.arange(len(self.column_sets))[:, None], float)

    def marked(self, flag: str) -> Array:
        return np.array([getattr(comparison, flag) for comparison in self.comparisons], bool)

    def select(self, chosen: Array) -> Self:
        return type(self)(self.comparers, self.owners[chosen], self.places[chosen])

    def prepare(self, cells: Cells) -> list[Any]:
        return [cells.prepared_by(comparer) for comparer in self.comparers]

    def steps(self, items: list[Any], pairs: Array, dtype: type = np.float64) -> Array:
        """(comparisons, pairs). `items` has what each comparer prepared."""
        steps: Array = np.empty((len(self), len(pairs)), dtype)
        for owner, rows in self._runs:
            steps[rows] = self.comparers[owner].steps(items[owner], pairs, self.places[rows])
        return steps

    @cached_property
    def _runs(self) -> list[tuple[int, slice]]:
        owners, starts, counts = np.unique(self.owners, return_index=True, return_counts=True)
        return [(o, slice(s, s + n)) for o, s, n in zip(owners, starts, counts, strict=True)]

    def to_tree(self) -> dict[str, Any]:
        comparers = _list_to_tree(self.comparers)
        return {"comparers": comparers, "owners": self.owners, "places": self.places}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        return cls(_list_from_tree(tree["comparers"]), tree["owners"], tree["places"])


def _list_to_tree(comparers: list[Comparer]) -> dict[str, Any]:
    return {str(at): _to_tree(comparer) for at, comparer in enumerate(comparers)}


def _list_from_tree(tree: dict[str, Any]) -> list[Comparer]:
    return [_from_tree(each) for each in tree.values()]


def _to_tree(comparer: Comparer) -> dict[str, Any]:
    tree = {each.name: getattr(comparer, each.name) for each in fields(comparer)}
    tree |= {"source": _to_tree(tree["source"])} if "source" in tree else {}
    tree |= {"sources": _list_to_tree(tree["sources"])} if "sources" in tree else {}
    return tree | {"kind": next(k for k, kind in _COMPARERS.items() if type(comparer) is kind)}


def _from_tree(tree: dict[str, Any]) -> Comparer:
    state = {name: value for name, value in tree.items() if name != "kind"}
    state |= {"source": _from_tree(state["source"])} if "source" in state else {}
    state |= {"sources": _list_from_tree(state["sources"])} if "sources" in state else {}
    comparer: Comparer = _COMPARERS[tree["kind"]](**state)
    return comparer
