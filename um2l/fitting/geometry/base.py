"""What any kind of fitted model answers. Its tables hold their cells as its training table does."""

from abc import ABC, abstractmethod
from typing import Protocol

from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array


class NeighborSearch(Protocol):
    """The items of one table, ready to be searched."""

    def nearest(
        self, queries: TypedTable | Array, count: int, reasons: list[int]
    ) -> tuple[Array, Array, Array]:
        """Distances, positions and deciding reasons, (n, count), nearest first.

        Queries that are positions among the items are not their own neighbours.
        """


class Geometry(ABC):
    """`pairs`, (p, 2), are positions in the table that comes with them."""

    @abstractmethod
    def squared_distances(self, table: TypedTable, pairs: Array) -> Array:
        """(p, K), under each reason."""

    @abstractmethod
    def closest(self, table: TypedTable, pairs: Array) -> tuple[Array, Array]:
        """Each pair's combined distance, not squared, and the reason that decides it."""

    @abstractmethod
    def telling_columns(
        self, table: TypedTable, pairs: Array, reasons: Array, count: int, unlinked: Array
    ) -> tuple[Array, Array]:
        """For each pair under its reason, the columns that it is most alike in and most apart in.

        Both are (p, count) positions in `table.names`, padded with -1. Where only several small
        differences keep a pair `unlinked`, it is apart in the largest.
        """

    @abstractmethod
    def search_among(self, table: TypedTable) -> NeighborSearch: ...
