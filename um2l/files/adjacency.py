"""An adjacency matrix in a table: a row and a column an item, and a weight where two link."""

from dataclasses import replace

import numpy as np
import pandas as pd

from um2l.files.cells import STACKED, as_text, without_blanks
from um2l.files.ids import IdFinder, find_rows
from um2l.files.link_table import LinkTable, parse_weights
from um2l.model.judgements import Judgements

_NARROWEST = 5  # anything narrower may as well be a list of edges


def as_matrix(table: LinkTable, first: IdFinder, second: IdFinder) -> LinkTable | None:
    """The table with ids above its columns and in the first one, if it is a matrix."""
    if table.is_matrix:
        return table
    cells = table.cells
    top = cells.columns.to_series() if table.is_named else cells.iloc[0]
    below = cells if table.is_named else cells.iloc[1:]
    if len(top) < _NARROWEST:
        return None
    has_zeros = (pd.to_numeric(top, errors="coerce") == 0).any()
    if len(below) == len(top) and top.is_unique and second.share(top) > 0.5:
        cells, rows, columns = below, top, top
    elif cells.shape == (len(first.known), len(second.known)) and has_zeros:
        table.notes.append("The matrix has no ids, so it is taken to be in the order of the items.")
        rows, columns = first.known, second.known
    else:
        return None
    cells = cells.set_axis(list(columns), axis=1)
    cells.insert(0, "", list(rows), allow_duplicates=True)
    return replace(table, cells=cells, is_matrix=True)


def read_matrix(
    table: LinkTable, first: IdFinder, second: IdFinder, skip_unknown: bool
) -> Judgements:
    """A link for each cell that is neither zero nor blank."""
    ids, body = as_text(table.cells.iloc[:, 0]), table.cells.iloc[:, 1:]
    row, column = np.nonzero(~body.isin(["", "0", "0.0"]).to_numpy())
    places = pd.MultiIndex.from_arrays([body.columns[column], body.index[row]], names=[None, "row"])
    cells = as_text(pd.Series(body.to_numpy()[row, column], places, dtype=str, name=STACKED))
    cells = without_blanks(cells, booleans=True).replace("", "0")
    weights = parse_weights(cells, table.spelling, "write 0 where there is no link.")
    row, column, weights = row[weights > 0], column[weights > 0], weights[weights > 0]
    if not len(weights):
        raise ValueError("It is an adjacency matrix without a link.")

    above = as_text(pd.Series(body.columns[column], pd.Index(column + 2, name="column")))
    ends = [(ids.iloc[row].rename("first"), first), (above.rename("header"), second)]
    rows, found = find_rows(ends, skip_unknown, table.notes, "cells with a link")
    links = pd.DataFrame(np.sort(rows) if first is second else rows).assign(weight=weights)[found]
    once = links.groupby([0, 1], as_index=False).max()  # most matrices hold each link twice
    weighted = ", whose values are the links' weights" if once["weight"].nunique() > 1 else ""
    table.notes.append(f"The pairs are read as an adjacency matrix{weighted}.")
    return replace(Judgements.of(once[[0, 1]].to_numpy()), weights=once["weight"].to_numpy())
