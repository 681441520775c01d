"""The nearest items under the reasons of a link likelihood."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from um2l.columns.table import TypedTable
from um2l.comparisons.cells import Cells
from um2l.fitting.geometry.link import LinkGeometry
from um2l.kernels.arrays import Array, spans

_PAIRS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class LinkSearch:
    model: LinkGeometry
    table: TypedTable

    @cached_property
    def _items(self) -> list[Any]:
        return self.model.comparisons.prepare(Cells(self.table))

    def nearest(
        self, queries: TypedTable | Array, count: int, reasons: list[int]
    ) -> tuple[Array, Array, Array]:
        model, n_items = self.model, len(self.table)
        if isinstance(queries, TypedTable):
            items = model.comparisons.prepare(Cells(self.table.joined(queries)))
            queries = n_items + np.arange(len(queries))
        else:
            items = self._items
        scales, found = (model.reach / model.reaches)[reasons], []
        for block in spans(len(queries), _PAIRS_AT_ONCE // n_items + 1):
            asked = queries[block]
            pairs = np.column_stack(
                [asked.repeat(n_items), np.tile(np.arange(n_items), len(asked))]
            )
            squared = model.measured(items, pairs, lambda distances: distances[:, reasons] * scales)
            squared[pairs[:, 0] == pairs[:, 1]] = np.inf
            least, deciding = (
                f(axis=1).reshape(-1, n_items) for f in (squared.min, squared.argmin)
            )
            near = np.sort(np.argpartition(least, count - 1, axis=1)[:, :count], axis=1)
            rows = np.arange(len(asked))[:, None]
            near = near[rows, np.argsort(least[rows, near], axis=1, kind="stable")]
            found.append(
                (np.sqrt(least[rows, near]), near, np.array(reasons)[deciding[rows, near]])
            )
        distances, positions, deciding = map(np.vstack, zip(*found, strict=True))
        return distances, positions, deciding
