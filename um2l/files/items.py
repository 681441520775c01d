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

_NAME_OF_TOTALS = r"(?i)((grand |sub-? ?)?totals?|sum|summe|gesamt)( ?\(.*\))?:?"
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


def split_labels(labels: pd.Series, separator: str) -> pd.Series:
    """One row for each label of each item, in the label's usual letter case."""
    labels = labels[labels != ""]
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
    # A tag may stand alone or in any place, and the TX of "Austin, TX" always in the same.
    places = parts.groupby(level=0).cumcount().where(parts.index.duplicated(keep=False), -1)
    moves = (places.groupby(parts.to_numpy()).nunique() > 1).any()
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
    last_name = next(filter(None, map(spell, cells.iloc[-1, :3].dropna())), "")
    if re.fullmatch(_NAME_OF_TOTALS, last_name):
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
    if _sums_up(typed, as_means=fold(last_name) in ("average", "mean")):
        raise ValueError(_TOTALS.format(cells.index[-1]))
    return Items(typed.set_axis(ids), id_column, None, table.notes, notations)


def _sums_up(typed: pd.DataFrame, as_means: bool) -> bool:
    """Whether most numbers of the last row, and at least two, sum up those above them."""
    numbers = typed.select_dtypes("number").astype(float)
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    with np.errstate(invalid="ignore"):  # infinities are refused later
        summary, rounding = (above.mean(), 1e-2) if as_means else (above.sum(), 1e-4)
        agrees = (last != 0) & np.isclose(summary, last, rtol=rounding, atol=0)
    n_agreeing = ((above.loc[:, agrees].abs() > 0).sum() >= _FEWEST_SUMMED).sum()
    return bool(n_agreeing > max(1, last.count() / 2))


def _checked_ids(ids: pd.Series) -> pd.Series:
    if (ids == "").any():
        raise ValueError(f"Row {(ids == '').idxmax()} has no id in column {ids.name!r}.")
    repeated = ids.duplicated()
    if repeated.any():
        earlier = (ids == ids[repeated].iloc[0]).idxmax()
        raise ValueError(f"{name_cell(ids, repeated)}, as at row {earlier}: ids must not repeat.")
    return ids
