"""Items as a reader sees them: an id, the values of the main columns, and any class or groups."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from um2l.columns.table import TypedTable
from um2l.columns.text import TextColumn
from um2l.evaluation.summary import Summary
from um2l.kernels.arrays import Array

_MOST_COLUMNS, _MOST_TEXTS, _MOST_GROUPS = 12, 4, 3
#: The texts share so many letters, within these limits for each.
_LETTERS, _SHORTEST_CUT, _LONGEST_CUT = 2_000_000, 80, 3000
_CAPTION = 70
#: A member has at least this share of a group's usual strength.
_MEMBER = 0.5


class Card(NamedTuple):
    id: str
    side: int
    values: list[str]
    groups: list[int]  # as reasons, from 0


@dataclass(frozen=True)
class Cards:
    """For each table, `headings` name the values, with None for a column that it lacks.

    The value at `caption`, if there is one, tells items apart to a reader.
    """

    by_position: dict[int, Card]
    headings: list[list[str | None]]
    caption: int | None
    n_other_columns: int
    cut_at: int | None  # the length to which some texts were cut

    def label(self, position: int) -> str:
        card = self.by_position[position]
        caption = "" if self.caption is None else card.values[self.caption]
        return " · ".join(_cut(text, _CAPTION) for text in (card.id, caption) if text)


def cards_of(model: Any, summary: Summary, rows: Array) -> Cards:
    """Of the stored items at these positions."""
    table, fitted = model.table_.take(rows), model.fitted_
    usable = [name for each in table.columns if each.kind != "left out" for name in each.names]
    usable = usable if fitted.context.has_features else []
    texts = [each.names[0] for each in table.columns if isinstance(each, TextColumn)]
    wanted = [*texts[:_MOST_TEXTS], *summary.important, *usable]
    chosen = set(list(dict.fromkeys(wanted))[:_MOST_COLUMNS]).intersection(usable)
    names = [name for name in table.names if name in chosen]
    texts = [name for name in texts if name in chosen]
    limit = int(np.clip(_LETTERS / (len(rows) * len(texts) or 1), _SHORTEST_CUT, _LONGEST_CUT))
    whole = [_cells(table, name) for name in names]
    columns = [[_cut(cell, limit) for cell in cells] for cells in whole]
    is_cut = columns != whole
    headings: list[list[str | None]] = [
        [own.get(name) for name in names] for own in table.headings
    ] or [list(names) for _ in range(1 + (table.is_other is not None))]
    caption = names.index(texts[0]) if texts else None
    if fitted.labels is not None:
        caption = len(columns) if caption is None else caption
        columns.append(list(map(str, model.classes_[fitted.labels[rows]])))
        headings[0].append("class")
    sides = np.zeros(len(rows), int) if table.is_other is None else table.is_other.astype(int)
    each = zip(
        model.table_.item_names[rows], sides.tolist(), _groups(model, rows), *columns, strict=True
    )
    cards = [Card(str(id_), side, values, groups) for id_, side, groups, *values in each]
    return Cards(
        dict(zip(rows.tolist(), cards, strict=True)),
        headings,
        caption,
        len(usable) - len(names),
        limit if is_cut else None,
    )


def _cells(table: TypedTable, name: str) -> list[str]:
    if isinstance(column := table.column_of(name), TextColumn):
        return list(column.cells.tolist())  # `describe` keeps too little to search in
    return list(map(str, table.describe(np.arange(len(table)), name)))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _groups(model: Any, rows: Array) -> list[list[int]]:
    if (groups := model.fitted_.groups) is None:
        return [[] for _ in rows]
    shares = groups.strengths[rows] / groups.usual
    best = np.argsort(-shares, axis=1, kind="stable")[:, :_MOST_GROUPS]
    return [
        (model.n_metrics_ + own[share[own] >= _MEMBER]).tolist()
        for own, share in zip(best, shares, strict=True)
    ]
