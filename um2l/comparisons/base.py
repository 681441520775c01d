"""What every way of comparing cells offers to the link likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from um2l.comparisons.cells import Cells
from um2l.kernels.arrays import Array, Features

#: From so many features up, a view of them is learned, and popularity reads their components.
WIDE = 16


class Comparison(NamedTuple):
    """One non-negative number for a pair, which is the square of its step.

    Reasons are proposed from the `is_basic` ones, and the others are offered to the reasons found.
    A step that `is_signed` is a difference, which a metric can combine with others. Those that
    are `is_plain` add up to the distance that needs no learning. One that `is_vague` blends
    columns of all kinds, so only a broad reason may use it.
    """

    name: str
    is_basic: bool = False
    is_signed: bool = False
    is_plain: bool = False
    is_vague: bool = False


BLANK = Comparison("blank", is_basic=True)


class Layout(NamedTuple):
    """Rows in which an index can find the pairs that are close in the comparisons `names`.

    Those grow with the distance between dense rows, and go with the product of sparse ones. If
    there are `aims`, they go with the product of one item's aim and the other's row.
    """

    names: list[str]
    rows: Features
    aims: Array | None = None


@dataclass(frozen=True, eq=False)
class Comparer(ABC):
    """What training learned about comparing the user's `columns`, which are positions.

    Its fields are arrays or JSON values.
    """

    columns: Array

    @abstractmethod
    def comparisons(self) -> list[Comparison]: ...

    @abstractmethod
    def prepare(self, cells: Cells) -> Any:
        """The items, in the form that the other methods read."""

    @abstractmethod
    def steps(self, items: Any, pairs: Array, wanted: Array) -> Array:
        """The `wanted` comparisons' steps, (wanted, pairs). A blank's are zero, but for `BLANK`."""

    def layouts(self, items: Any) -> list[Layout]:
        return []

    def traits(self, items: Any) -> list[Features]:
        """Groups of features on which popularity may depend."""
        return []

    def all_traits(self, items: Any) -> list[Features]:
        """The `traits`, and last the `points`, if there are any."""
        points = self.points(items)
        return [*self.traits(items), *([] if points is None else [points])]

    def holdings(self, items: Any) -> sparse.csr_array | None:
        """(items, values), of ones. Two items that hold one value make a hard non-link."""
        return None

    def points(self, items: Any) -> Features | None:
        """Wide rows, of which a view is worth learning."""
        return None

    def shares(self, masses: Array | None = None) -> Array:
        """How a weight is shared among the columns, given any `masses` of the points' features."""
        return np.full(len(self.columns), 1 / len(self.columns))

    def scales(self, name: str) -> Array | float | None:
        """If a comparison is a squared distance of the columns' features, each one's factor."""
        return None

    def agreements(self, items: Any, pairs: Array) -> Array | None:
        """(pairs, columns): how far each pair agrees in each, or if negative differs.

        None where the columns only count together, as a latitude and a longitude do.
        """
        return None

    def are_absent(self, items: Any, pairs: Array) -> Array | bool:
        """Which pairs only share the lack of something, which explains nothing."""
        return False


def indicators(codes: Array, width: int | None = None) -> sparse.csr_array:
    """A one for each code from zero up."""
    rows = np.flatnonzero(codes >= 0)
    shape = (len(codes), int(codes.max(initial=0)) + 1 if width is None else width)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape)


def or_blank(values: list[Array], is_blank: Array, pairs: Array) -> Array:
    """The steps of comparisons with these `values`, followed by that of `BLANK`."""
    blank = is_blank[pairs[:, 0]] | is_blank[pairs[:, 1]]
    return np.vstack([np.sqrt(np.where(blank, 0, values).clip(0)), blank])
