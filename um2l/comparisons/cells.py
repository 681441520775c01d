"""A typed table's cells by the positions of the user's columns, each read once."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array, Features


class Cells:
    def __init__(self, table: TypedTable) -> None:
        self.table = table
        self._tokens: dict[tuple[int, str], sparse.csr_array] = {}
        self._prepared: dict[Any, Any] = {}

    def prepared_by(self, comparer: Any) -> Any:
        """Once, though a comparer may also be the source of others."""
        if comparer not in self._prepared:
            self._prepared[comparer] = comparer.prepare(self)
        return self._prepared[comparer]

    def positions_of(self, column: Any) -> Array:
        if self.table.is_matrix:
            return np.arange(len(column.names))
        return np.array([self._position[name] for name in column.names])

    def column(self, position: int) -> Any:
        """The typed column that holds this one of the user's."""
        return self._column[self.table.names[position]]

    def numbers(self, positions: Array) -> Features:
        """Columns of numbers or dates side by side, or one column of vectors."""
        if positions[0] not in self.numeric:
            return self.column(positions[0]).cells
        if len(positions) == len(self.numeric):
            return self._numbers
        return self._by_column[:, np.searchsorted(self.numeric, positions)]

    def tokens(self, positions: Array, cut: str) -> sparse.csr_array:
        """The counts of each row's tokens, over all these columns."""
        for at in positions:
            if (at, cut) not in self._tokens:
                self._tokens[at, cut] = self.column(at).tokens(cut)
        first, *others = (self._tokens[at, cut] for at in positions)
        return sum(others, first)

    @cached_property
    def numeric(self) -> Array:
        """The positions of the columns of numbers and dates."""
        return np.sort(np.concatenate([np.empty(0, int), *map(self.positions_of, self._blocks)]))

    @cached_property
    def _blocks(self) -> list[Any]:
        return [column for column in self.table.columns if column.kind in ("number", "date")]

    @cached_property
    def _numbers(self) -> Features:
        if len(self._blocks) == 1:
            return self._blocks[0].encode()
        order = np.argsort(np.concatenate([self.positions_of(block) for block in self._blocks]))
        return np.hstack([block.encode() for block in self._blocks])[:, order]

    @cached_property
    def _by_column(self) -> Any:
        return sparse.csc_array(self._numbers) if sparse.issparse(self._numbers) else self._numbers

    @cached_property
    def _position(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.table.names)}

    @cached_property
    def _column(self) -> dict[str, Any]:
        return {name: column for column in self.table.columns for name in column.names}
