"""What each row holds, as terms that a person can read: words, tags, values and ranges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array, dense

#: A term that starts with this serves to predict, and means nothing to a reader.
UNREADABLE = "\t"
_DEGREES_A_CELL = 10


class Terms(NamedTuple):
    """`held`, (rows, terms), says how often each row holds each of the `names`."""

    names: pd.Index
    held: sparse.csr_array

    @classmethod
    def of(cls, rows: Array, names: Any, n_rows: int) -> Terms:
        """From a row and a name for each time that a term is held."""
        codes, distinct = pd.factorize(np.asarray(names, object))
        ones, shape = np.ones(len(rows), np.float32), (n_rows, len(distinct))
        return cls(pd.Index(distinct, dtype=object), sparse.csr_array((ones, (rows, codes)), shape))

    def among(self, names: pd.Index) -> sparse.csr_array:
        """`held`, with a column for each of these `names` instead."""
        places, held = names.get_indexer(self.names), self.held.tocoo()
        kept = places[held.col] >= 0
        entries = held.data[kept], (held.row[kept], places[held.col[kept]])
        return sparse.csr_array(entries, (held.shape[0], len(names)))


def words_of(column: Any) -> Terms:
    """Those of a column of text, or the tags of a column of tags."""
    lists = pd.Series(map(column.cuts["words"], column.cells.tolist()), dtype=object)
    held = lists.explode().dropna()
    return Terms.of(held.index.to_numpy(int), held, len(column))


def quartiles_of(table: TypedTable) -> dict[str, list[float]]:
    """Where `terms_of` cuts each column of numbers. One that is mostly zero is not cut."""
    cuts = {}
    for name, values, _ in _numbers(table):
        filled = values[~np.isnan(values)]
        if len(np.unique(filled)) > 2 and np.mean(filled != 0) > 0.25:
            quartiles = np.quantile(filled, [0.25, 0.5, 0.75])
            # Rounded, since they are kept without the items, and could be some item's own value.
            digits = -int(np.log10(np.ptp(quartiles) or np.ptp(filled)) // 1) + 1
            cuts[name] = np.unique(quartiles.round(digits)).tolist()
    return cuts


def terms_of(table: TypedTable, quartiles: dict[str, list[float]]) -> Terms:
    rows, names = [np.empty(0, int)], [np.empty(0, object)]

    def add(holders: Array, held: Any) -> None:
        rows.append(holders)
        names.append(np.asarray(held, object))

    for column in table.columns:
        label = getattr(column, "label", "".join(column.names[:1]))
        if hasattr(column, "cuts"):
            words = words_of(column)
            held = words.held.tocoo()
            counts, prefix = held.data.astype(int), "" if column.kind == "text" else f"{label}: "
            add(held.row.repeat(counts), (prefix + words.names)[held.col.repeat(counts)])
        elif hasattr(column, "categorical"):
            values, filled = column.categorical, np.flatnonzero(column.categorical.codes >= 0)
            add(filled, (f"{label}: " + values.categories)[values.codes[filled]])
        elif column.kind == "place":
            filled = np.flatnonzero(~np.isnan(column.cells).any(axis=1))
            cells = (column.cells[filled] / _DEGREES_A_CELL).round().astype(int) * _DEGREES_A_CELL
            add(filled, [_place(north, east) for north, east in cells.tolist()])
        elif column.kind == "number" and sparse.issparse(column.cells):
            holders, places = column.cells.nonzero()
            add(holders, np.array(column.names, object)[places])
    for name, values, is_date in _numbers(table):
        if cuts := quartiles.get(name):
            edges = [
                str(np.datetime64(int(cut), "D")) if is_date else f"{cut:,.12g}" for cut in cuts
            ]
            ranges = [
                f"up to {edges[0]}",
                *map("{} to {}".format, edges[:-1], edges[1:], strict=True),
                f"over {edges[-1]}",
            ]
            filled = np.flatnonzero(~np.isnan(values))
            add(
                filled, f"{name} " + np.array(ranges, object)[np.searchsorted(cuts, values[filled])]
            )
        else:
            add(filled := np.flatnonzero(np.nan_to_num(values)), [name] * len(filled))
    return Terms.of(np.concatenate(rows), np.concatenate(names), len(table))


def _place(north: int, east: int) -> str:
    return f"near {abs(north)}°{'NS'[north < 0]} {abs(east)}°{'EW'[east < 0]}"


def _numbers(table: TypedTable) -> Iterator[tuple[str, Array, bool]]:
    """The name and the values of each dense column of numbers, and whether they are dates."""
    for column in table.columns:
        if (
            column.kind in ("number", "date", "vector")
            and column.names
            and not sparse.issparse(column.cells)
        ):
            values, names = dense(column.cells).reshape(len(table), -1).T, column.names
            if column.kind == "vector":
                names = [f"{UNREADABLE}{names[0]} {at}" for at in range(len(values))]
            for name, own in zip(names, values, strict=True):
                yield name, own, column.kind == "date"
