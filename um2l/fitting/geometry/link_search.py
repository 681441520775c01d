"""The nearest items under the reasons of a link likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.finding.finder import Finder
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.link_items import LinkItems
from um2l.kernels.arrays import Array


@dataclass(frozen=True, eq=False)
class LinkSearch:
    """Of two tables, the queries are of the first and their neighbours of the other."""

    model: LinkGeometry
    table: TypedTable

    @cached_property
    def _items(self) -> LinkItems:
        return self.model.prepare(self.table)

    def nearest(
        self, queries: TypedTable | Array, count: int, reasons: list[int]
    ) -> tuple[Array, Array, Array]:
        if isinstance(queries, TypedTable):
            items = self.model.prepare(self.table.joined(queries))
            queries = len(self.table) + np.arange(len(queries))
        else:
            items = self._items

        def squared(pairs: Array) -> Array:
            return self.model.scaled(items, pairs)[:, reasons]

        finder = Finder(items, self.table.side(1), reasons)
        blocks = finder.best(queries, count, lambda pairs: -squared(pairs).min(axis=1))
        near = np.vstack([found.positions for found in blocks])
        measured = squared(np.column_stack([queries.repeat(count), near.ravel()]))
        measured = measured.reshape(*near.shape, -1)
        return np.sqrt(measured.min(axis=2)), near, np.array(reasons)[measured.argmin(axis=2)]
