"""Finding the items that a file names, also where another program rewrote their ids."""

import re
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from um2l.files.cells import fold, name_cell
from um2l.files.numbers import PLAIN_NUMBER
from um2l.kernels.arrays import Array


class IdFinder:
    """Looks ids up among one table's."""

    def __init__(self, known: pd.Index) -> None:
        self.known = known

    def positions(self, ids: pd.Series) -> Array:
        """-1 for an unknown id. One that is not found as typed may match in another spelling."""
        codes, distinct = pd.factorize(ids)
        found = self.known.get_indexer(distinct)
        if (unknown := found < 0).any():
            plain = distinct[unknown].map(_plain)
            found[unknown] = self._by_plain_spelling.reindex(plain, fill_value=-1)
            # A program rewrites an id in one way, so two spellings in a column are two items.
            found[unknown & pd.Index(found).duplicated(keep=False)] = -1
        return found[codes]

    def share(self, ids: pd.Series) -> float:
        """About how many of these are known."""
        return float(np.mean(self.positions(ids.head(1_000)) >= 0))

    @cached_property
    def _by_plain_spelling(self) -> pd.Series:
        positions = pd.Series(np.arange(len(self.known)), index=self.known.map(_plain))
        return positions[~positions.index.duplicated(keep=False)]


def _plain(typed: str) -> str:
    """What spreadsheets and data frames leave of an id: 007, 7.0 and 7e0 are all 7."""
    if not re.fullmatch(PLAIN_NUMBER, typed) or re.search("[eE].{5}", typed):
        return fold(typed)
    sign, digits, exponent = Decimal(typed).as_tuple()  # exact, however long the id
    figures = "".join(map(str, digits)).rstrip("0")
    return f"{sign} {figures} {int(exponent) + len(digits) - len(figures)}" if figures else "0"


def find_rows(
    columns: list[tuple[pd.Series, IdFinder]],
    skip_unknown: bool,
    notes: list[str],
    unit: str = "rows",
) -> tuple[Array, Array]:
    """Each column's positions among its own items, and the rows in which all were found."""
    rows = np.column_stack([finder.positions(ids) for ids, finder in columns])
    complete = rows.min(axis=1) >= 0
    if not complete.all():
        unknown = [ids[found < 0] for (ids, _), found in zip(columns, rows.T, strict=True)]
        count = (
            f"{(~complete).sum():,} of {len(rows):,} {unit} name ids that no item has "
            f"({pd.concat(unknown).nunique():,} different)"
        )
        side = int(np.argmin(rows[complete.argmin()]))
        ids, finder = columns[side]
        if not (skip_unknown and complete.any()):
            remedy = "Add those items, or leave out what names them with --skip-unknown."
            if not complete.any():
                remedy = "If the ids are in another column of the items, name it with --id."
            raise ValueError(
                f"{name_cell(ids, rows[:, side] < 0)}, which is not an item's id. "
                f"{suggest_id(unknown[side].iloc[0], finder.known)} In all, {count}. {remedy}"
            )
        notes.append(f"{count}, such as {unknown[side].iloc[0]!r}, and are left out.")

    for (ids, finder), found in zip(columns, rows[complete].T, strict=True):
        typed, meant = ids.array[complete], finder.known.array[found]
        if (rewritten := np.asarray(typed != meant, dtype=bool)).any():
            notes.append(
                f"Ids in {ids.name!r} with another spelling ({len(set(typed[rewritten])):,}) "
                f"are matched to the only item that they can mean, as {typed[rewritten][0]!r} is "
                f"to {meant[rewritten][0]!r}."
            )
    return rows, complete


def suggest_id(unknown: str, known: pd.Index) -> str:
    """A sentence that helps with an unknown id: its likely spelling, or else what ids look like."""
    similar = known[known.str.casefold().str.lstrip("0") == unknown.casefold().lstrip("0")]
    if unknown and len(similar):
        return f"Ids are compared as typed: did you mean {' or '.join(map(repr, similar[:3]))}?"
    return f"The ids begin {', '.join(map(repr, known[:3]))}."
