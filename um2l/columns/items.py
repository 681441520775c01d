"""A file of items: its ids, its typed features and its labels."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype, is_scalar

from um2l.columns.base import is_list
from um2l.columns.category import CategoryColumn
from um2l.columns.codes import are_phrases, is_text
from um2l.columns.header import refuse_values_as_names
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.number import NumberColumn
from um2l.columns.reading import check_kinds, type_frame, type_like
from um2l.columns.table import TypedTable
from um2l.columns.two_tables import on_side
from um2l.files.cells import Spelling, as_text, fold, is_blank, is_named_like_ids, name_cell, spell
from um2l.files.link_table import count_named
from um2l.files.tables import find_column, naming, read_table

_NAME_OF_TOTALS = r"(?i)((grand |sub-? ?)?totals?|sum|summe|gesamt)( ?\(.*\))?:?"
_TOTALS = "Row {} looks like a row of totals: delete it, or move it up if it is an item."
_FEWEST_SUMMED = 5
_SEARCHED = 50  # leading columns; further on, ids must be named as such


@dataclass
class ItemFile:
    """The ids are text. With no id column, items count from "1"."""

    table: TypedTable
    id_column: str | None
    notes: list[str]
    labels: pd.Series | None = None  # text, indexed by position; "" where there is none


@dataclass
class UntypedItems:
    """`cells` are the features, of `all_cells`. `kinds` are those that were declared."""

    source: str | os.PathLike[str]
    cells: pd.DataFrame
    all_cells: pd.DataFrame
    ids: pd.Index
    kinds: dict[str, str]
    spelling: Spelling
    id_column: str | None
    notes: list[str]
    labels: pd.Series | None

    def typed(self, missing: Sequence[str] = ()) -> ItemFile:
        with naming(self.source):
            typed = TypedTable.of_ids(self.ids)
            if len(self.cells.columns):
                typed = type_frame(
                    self.cells, self.kinds, self.spelling, missing=[*map(spell, missing)]
                )
                _refuse_sums(self.all_cells, typed)
        return ItemFile(replace(typed, ids=self.ids), self.id_column, self.notes, self.labels)


def read_items(
    source: str | os.PathLike[str], *, missing: Sequence[str] = (), **options: Any
) -> ItemFile:
    """Read and type items to learn from, with the options of `read_untyped_items`."""
    return read_untyped_items(source, **options).typed(missing)


def read_untyped_items(
    source: str | os.PathLike[str],
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    named_in: str | os.PathLike[str] | None = None,
    ignore: Sequence[str] = (),
    categories: Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    spelling: Spelling | None = None,
    unfound: Counter[str] | None = None,
) -> UntypedItems:
    """Every column that is not otherwise named is a feature.

    `named_in` is a file of pairs or triplets, which shows the column of ids if several could be.
    A name that no column has is refused, unless it can be counted as `unfound`.
    """
    with naming(source):
        table = read_table(source)
        refuse_values_as_names(table.cells)
    columns = table.cells.columns

    def find(name: str) -> str | None:
        try:
            with naming(source):
                return find_column(columns, name)
        except ValueError:
            if unfound is None:
                raise
            unfound[name] += 1
            return None

    label, id_column = (name and find(name) for name in (label_column, id_column))
    if named_in and not id_column and (id_column := _named_column(table.cells, named_in)):
        table.notes.append(
            f"Column {id_column!r} is taken as the items' ids, since {Path(named_in).name} names "
            "its values; --id chooses another."
        )
    ignored = [find(name) for name in ignore]
    declared = dict.fromkeys(categories, CategoryColumn.kind) | dict(kinds or {})
    declared = {found: kind for name, kind in declared.items() if (found := find(name))}
    with naming(source):
        unlabelled = table.cells.drop(columns=[label] if label else [])
        if not id_column and (id_column := _guess_id_column(unlabelled)):
            table.notes.append(f"Column {id_column!r} is taken as the items' ids.")
        if label is not None and label == id_column:
            raise ValueError(f"Column {label!r} cannot be both the ids and the labels.")
        # Titles and people's names may serve as ids, and still say what is alike.
        if id_column and id_column not in declared and not _holds_phrases(table.cells[id_column]):
            ignored.append(id_column)
        cells = table.cells[[name for name in columns if name not in {label, *ignored}]]
        if cells.columns.empty and not named_in:
            raise ValueError(f"No column is left to be a feature. The columns are {list(columns)}.")
        # Only some formats know true from "true", and all must give the same model.
        for name, dtype in cells.dtypes.items():
            if dtype.kind == "b" or (
                is_object_dtype(dtype) and infer_dtype(cells[name]) == "boolean"
            ):
                cells[name] = as_text(cells[name])
        check_kinds(declared, columns.tolist())
        ids, labels = _ids_of(table.cells, id_column), None
        if label is not None:
            text = as_text(table.cells[label].map(_join_list)).reset_index(drop=True)
            labels = text.mask(is_blank(text), "")
    declared = {name: kind for name, kind in declared.items() if name in cells}
    spelling = _spelling(spelling, table.point_is_usual)
    return UntypedItems(
        source, cells, table.cells, ids, declared, spelling, id_column, table.notes, labels
    )


def read_new_items(
    source: str | os.PathLike[str],
    earlier: TypedTable,
    *,
    id_column: str | None = None,
    needs_ids: bool = False,
    spelling: Spelling | None = None,
    side: int = 0,
) -> ItemFile:
    """Read items for a fitted model, whose `earlier` columns are matched by name.

    If it has two tables, they are for that `side`.
    """
    with naming(source):
        table = read_table(source)
        columns = table.cells.columns
        present = set(columns)
        wanted = [n for c in earlier.columns if not isinstance(c, LeftOutColumn) for n in c.names]
        headings = (
            earlier.headings[side] if earlier.headings else dict(zip(wanted, wanted, strict=True))
        )
        wanted = [name for name in wanted if name in headings]
        found = [
            own if own in present else find_column(columns, own)
            for own in (headings[name] for name in wanted)
        ]
        try:
            id_column = find_column(columns, id_column) if id_column else None
        except ValueError:
            if needs_ids:
                raise
            id_column = None
        id_column = id_column or _guess_id_column(table.cells.drop(columns=found))
        ids = _ids_of(table.cells, id_column)
        features = table.cells[found].set_axis(wanted, axis=1).reindex(columns=earlier.names)
        typed = type_like(earlier, features, _spelling(spelling, table.point_is_usual))
        _refuse_sums(table.cells, typed)
    remarks = [remark for column in typed.columns for remark in column.remarks()]
    typed = typed if earlier.is_other is None else on_side(typed, side)
    return ItemFile(replace(typed, ids=ids), id_column, table.notes + remarks)


def _join_list(cell: object) -> object:
    return ";".join(map(spell, cell)) if isinstance(cell, np.ndarray) else cell


def _guess_id_column(cells: pd.DataFrame) -> str | None:
    """A column named `id`; else one with a different value in each row that looks the part."""
    for name in cells.columns:
        if name.casefold() == "id":
            return name
    for name in dict.fromkeys([*filter(is_named_like_ids, cells.columns), *cells.columns[:1]]):
        if is_list(next(iter(cells[name].dropna()), None)):
            continue
        text = as_text(cells[name])
        if not text.is_unique or (text == "").any():
            continue
        if is_named_like_ids(name) or text.str.match(r"[^\W0-9]|0[0-9]+$").all():
            return name
        if any(set(text) == set(map(str, range(n, n + len(text)))) for n in (0, 1)):
            return name
    return None


def _holds_phrases(ids: pd.Series) -> bool:
    return not is_named_like_ids(ids.name) and are_phrases(text := as_text(ids)) and is_text(text)


def _named_column(cells: pd.DataFrame, links: str | os.PathLike[str]) -> str | None:
    """The column of which the `links` name the most values, unless that is the usual guess."""
    usual = _guess_id_column(cells)
    candidates = {}
    for name in dict.fromkeys([*cells.columns[:_SEARCHED], *filter(is_named_like_ids, cells)]):
        column = cells[name]
        if column.dtype.kind == "f" or not all(map(is_scalar, column.head(100))):
            continue  # measurements and lists
        text = as_text(column.head(100))
        if text.is_unique and not text.str.fullmatch(r"-?[0-9]*[.,][0-9]*[1-9]0*|").any():
            candidates[name] = as_text(column)
    candidates = {n: ids for n, ids in candidates.items() if ids.is_unique and (ids != "").all()}
    if not candidates.keys() - {usual}:
        return None
    count = count_named(links)
    counts = {name: count(ids) for name, ids in candidates.items()}
    # Unnamed row numbers match any small whole numbers, so they win only where nothing else fits.
    n_rows_named = counts.pop("index", 0)
    best = max(counts, key=lambda name: (counts[name], name == usual), default=None)
    if best is None or counts[best] < n_rows_named * (0.5 if is_named_like_ids(best) else 1):
        best, counts = "index", {"index": n_rows_named}
    is_faulty = usual not in candidates and usual is not None  # its repeats are to be reported
    if is_faulty and count(as_text(cells[usual]).drop_duplicates()) >= counts[best]:
        return None
    return best if counts[best] and best != usual else None


def _spelling(given: Spelling | None, point_is_usual: bool) -> Spelling:
    return replace(given or Spelling(), point_is_usual=point_is_usual)


def _last_name(cells: pd.DataFrame) -> str:
    return next(filter(None, map(spell, cells.iloc[-1, :3].dropna())), "")


def _ids_of(cells: pd.DataFrame, id_column: str | None) -> pd.Index:
    if re.fullmatch(_NAME_OF_TOTALS, _last_name(cells)):
        raise ValueError(_TOTALS.format(cells.index[-1]))
    if id_column is None:
        return pd.Index(as_text(pd.Series(range(1, len(cells) + 1))), name="item")
    ids = as_text(cells[id_column])
    if (ids == "").any():
        raise ValueError(f"Row {(ids == '').idxmax()} has no id in column {id_column!r}.")
    repeated = ids.duplicated()
    if repeated.any():
        earlier = (ids == ids[repeated].iloc[0]).idxmax()
        raise ValueError(f"{name_cell(ids, repeated)}, as at row {earlier}: ids must not repeat.")
    return pd.Index(ids, name=id_column)


def _refuse_sums(cells: pd.DataFrame, typed: TypedTable) -> None:
    """Refuse a last row most of whose numbers, and at least two, sum up those above them."""
    blocks = [column.cells for column in typed.columns if isinstance(column, NumberColumn)]
    numbers = pd.DataFrame(np.hstack([np.empty((len(typed), 0)), *blocks]))
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    as_means = fold(_last_name(cells)) in ("average", "mean")
    summary, rounding = (above.mean(), 1e-2) if as_means else (above.sum(), 1e-4)
    agrees = (last != 0) & np.isclose(summary, last, rtol=rounding, atol=0)
    n_agreeing = ((above.loc[:, agrees].abs() > 0).sum() >= _FEWEST_SUMMED).sum()
    if n_agreeing > max(1, last.count() / 2):
        raise ValueError(_TOTALS.format(cells.index[-1]))
