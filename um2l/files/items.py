"""A table of items: its ids, its typed features and its labels."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype

from um2l.files.cells import (
    Notation,
    Spelling,
    as_text,
    fold,
    is_blank,
    is_named_like_ids,
    name_cell,
    spell,
    usual_spellings,
)
from um2l.files.columns import Kind, type_columns
from um2l.files.tables import Table, find_column, naming, read_table

_SUMMARY = r"(?i)((grand |sub-? ?)?totals?|sum|summe|gesamt|average|mean)( ?\(.*\))?:?"
_TOTALS = "Row {} looks like a row of totals: delete it, or move it up if it is an item."
_FEWEST_SUMMED = 5


@dataclass
class Items:
    """Features indexed by id, which is text. With no id column, items count from "1"."""

    features: pd.DataFrame
    id_column: str | None
    labels: pd.Series | None  # text; "" where there is none
    notes: list[str]
    notations: dict[str, Notation]


def read_items(
    source: str | os.PathLike[str],
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    ignore: Sequence[str] = (),
    categories: Sequence[str] = (),
    spelling: Spelling | None = None,
) -> Items:
    """Read items to learn from. Every column that is not otherwise named is a feature."""
    with naming(source):
        table = read_table(source)
        columns = table.cells.columns
        label = find_column(columns, label_column) if label_column else None
        ignored = [find_column(columns, name) for name in ignore]
        kinds: dict[str, Kind] = {find_column(columns, name): "category" for name in categories}
        if id_column:
            id_column = find_column(columns, id_column)
        elif id_column := _guess_id_column(table.cells.drop(columns=[label] if label else [])):
            table.notes.append(f"Column {id_column!r} is taken as the items' ids.")
        if label is not None and label == id_column:
            raise ValueError(f"Column {label!r} cannot be both the ids and the labels.")
        features = [name for name in columns if name not in {id_column, label, *ignored}]
        if not features:
            raise ValueError(f"No column is left to be a feature. The columns are {list(columns)}.")
        items = _items_of(table, id_column, features, kinds, spelling)
        if label is not None:
            text = as_text(table.cells[label].map(_join_list)).set_axis(items.features.index)
            items.labels = text.mask(is_blank(text), "")
    return items


def read_new_items(
    source: str | os.PathLike[str],
    kinds: Mapping[str, Kind | None],
    notations: Mapping[str, Notation] | None = None,
    *,
    id_column: str | None = None,
    needs_ids: bool = False,
    spelling: Spelling | None = None,
) -> Items:
    """Read items for a fitted model, whose columns and their `kinds` are matched by name."""
    with naming(source):
        table = read_table(source)
        columns = table.cells.columns
        present = set(columns)
        found = {
            name if name in present else find_column(columns, name): (name, kind)
            for name, kind in kinds.items()
            if kind
        }
        try:
            id_column = find_column(columns, id_column) if id_column else None
        except ValueError:
            if needs_ids:
                raise
            id_column = None
        id_column = id_column or _guess_id_column(table.cells.drop(columns=list(found)))
        file_kinds = {column: kind for column, (_, kind) in found.items()}
        notations = notations or {}
        earlier = {column: notations.get(name, Notation()) for column, (name, _) in found.items()}
        items = _items_of(table, id_column, list(found), file_kinds, spelling, earlier)
    names = [name for name, _ in found.values()]
    items.features = items.features.set_axis(names, axis=1).reindex(columns=list(kinds))
    return items


def separator_of(labels: pd.Series) -> str:
    """; | or , if the parts that it leaves recur in other cells, and else nothing."""
    distinct = labels[labels != ""].drop_duplicates().reset_index(drop=True)
    return next((separator for separator in ";|," if _parts_recur(distinct, separator)), "")


def split_labels(labels: pd.Series, separator: str | None = None) -> pd.Series:
    """One row for each label of each item, in the label's usual letter case."""
    labels = labels[labels != ""]
    separator = separator_of(labels) if separator is None else separator
    if separator:
        labels = _parts(labels, separator)
    usual = usual_spellings(labels)
    by_fold = dict(zip(usual.map(fold), usual, strict=True))
    labels = labels.where(labels.isin(usual), labels.map(lambda x: by_fold.get(fold(x))))
    return labels[~pd.MultiIndex.from_arrays([labels.index, labels]).duplicated()]


def _parts(cells: pd.Series, separator: str) -> pd.Series:
    parts = as_text(cells.str.split(separator, regex=False).explode())
    return parts[parts != ""]


def _parts_recur(distinct: pd.Series, separator: str) -> bool:
    parts = _parts(distinct, separator)
    if separator != ",":
        return bool(parts.duplicated().any())
    is_decimal = distinct.str.fullmatch("-?[0-9]+(,[0-9]+)?").all()
    in_amounts = distinct.str.contains("[^0-9,]").any() and not (
        distinct.str.replace(r",[0-9]{3}\b", "", regex=True).str.contains(",").any()
    )
    # A tag comes in any place of a cell, and the TX of "Austin, TX" always in the same.
    moves = (parts.groupby(level=0).cumcount().groupby(parts.to_numpy()).nunique() > 1).any()
    return bool(moves) and not (is_decimal or in_amounts)


def _join_list(cell: object) -> object:
    return ";".join(map(spell, cell)) if isinstance(cell, np.ndarray) else cell


def _guess_id_column(cells: pd.DataFrame) -> str | None:
    """A column named `id`; else one with a different value in each row that looks the part."""
    for name in cells.columns:
        if name.casefold() == "id":
            return name
    for name in dict.fromkeys([*filter(is_named_like_ids, cells.columns), *cells.columns[:1]]):
        text = as_text(cells[name])
        if not text.is_unique or (text == "").any():
            continue
        if is_named_like_ids(name) or text.str.match(r"[^\W0-9]|0[0-9]+$").all():
            return name
        if any(set(text) == set(map(str, range(n, n + len(text)))) for n in (0, 1)):
            return name
    return None


def _items_of(
    table: Table,
    id_column: str | None,
    features: list[str],
    kinds: Mapping[str, Kind],
    spelling: Spelling | None,
    earlier: Mapping[str, Notation] | None = None,
) -> Items:
    cells = table.cells
    if _is_named_as_totals(cells):
        raise ValueError(_TOTALS.format(cells.index[-1]))
    if id_column is None:
        ids = pd.Index(as_text(pd.Series(range(1, len(cells) + 1))), name="item")
    else:
        ids = pd.Index(_checked_ids(as_text(cells[id_column])), name=id_column)
    spelling = replace(spelling or Spelling(), point_is_usual=table.point_is_usual)
    # Only some formats know true from "true", and all must give the same model.
    flags: dict[str, Kind] = {
        name: "category"
        for name, dtype in cells.dtypes.items()
        if dtype.kind == "b" or (is_object_dtype(dtype) and infer_dtype(cells[name]) == "boolean")
    }
    typed, notations = type_columns(cells[features], flags | dict(kinds), spelling, earlier)
    if _adds_up(typed):
        raise ValueError(_TOTALS.format(cells.index[-1]))
    return Items(typed.set_axis(ids), id_column, None, table.notes, notations)


def _is_named_as_totals(cells: pd.DataFrame) -> bool:
    """Whether the last row begins with a word for a summary, which no other row holds there."""
    for _, column in cells.iloc[:, :3].items():
        text = as_text(column)
        if text.iloc[-1]:
            is_unique = len(text) > 1 and (text == text.iloc[-1]).sum() == 1
            return is_unique and bool(re.fullmatch(_SUMMARY, text.iloc[-1]))
    return False


def _adds_up(typed: pd.DataFrame) -> bool:
    """Whether most numbers of the last row are the sums of those above, whatever its name."""
    numbers = typed.select_dtypes("number").to_numpy(dtype=float, na_value=np.nan)
    above, last = numbers[:-1], numbers[-1]
    with np.errstate(invalid="ignore"):  # infinities are refused later
        is_sum = np.isclose(np.nansum(above, axis=0), last, rtol=1e-4, atol=0)
    is_sum[is_sum] = (np.abs(above[:, is_sum]) > 0).sum(axis=0) >= _FEWEST_SUMMED
    return bool(2 * is_sum.sum() > (~np.isnan(last)).sum())


def _checked_ids(ids: pd.Series) -> pd.Series:
    if (ids == "").any():
        raise ValueError(f"Row {(ids == '').idxmax()} has no id in column {ids.name!r}.")
    repeated = ids.duplicated()
    if repeated.any():
        earlier = (ids == ids[repeated].iloc[0]).idxmax()
        raise ValueError(f"{name_cell(ids, repeated)}, as at row {earlier}: ids must not repeat.")
    return ids
