"""`um2l predict`, `explain` and `neighbors`: questions to a saved model, answered as CSV."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from um2l import UM2LTriplets, load_model
from um2l.cli.messages import tell
from um2l.columns.items import ItemFile, read_new_items
from um2l.columns.table import TypedTable
from um2l.files.cells import Spelling, as_text
from um2l.files.ids import suggest_id
from um2l.files.link_table import LinkOptions
from um2l.files.links import read_pairs
from um2l.files.tables import write_csv
from um2l.files.triplets import read_triplets
from um2l.model.judgements import Judgements


def predict(arguments: Namespace) -> None:
    """Answer for the pairs or the triplets, if there are any; else classify the items."""
    model = load_model(arguments.model)
    options = LinkOptions(
        dict(arguments.roles), arguments.skip_unknown, Spelling.named(arguments.decimal, None)
    )
    notes: list[str] = []
    if arguments.pairs:
        table = _known_items(model, arguments)
        pairs, notes = read_pairs(arguments.pairs, table.item_names, labels=False, options=options)
        answers = _about_pairs(model, table, pairs, values=False)
    elif arguments.triplets:
        table = _known_items(model, arguments)
        triplets, notes = read_triplets(
            arguments.triplets, table.item_names, labels=False, options=options
        )
        answers = _about_triplets(model, table, triplets)
    else:
        answers = _classes(model, arguments)
    for note in notes:
        tell(f"note: {note}")
    write_csv(answers, sys.stdout)


def explain(arguments: Namespace) -> None:
    """Name the deciding reason for two items, and their values in the columns behind it."""
    model = load_model(arguments.model)
    table = _known_items(model, arguments)
    pair = Judgements.of(_positions(arguments.ids, table)[None])
    write_csv(_about_pairs(model, table, pair, values=True), sys.stdout)


def neighbors(arguments: Namespace) -> None:
    """List each item's nearest others."""
    model = load_model(arguments.model)
    if arguments.reason is not None and not 1 <= arguments.reason <= model.n_metrics_:
        raise ValueError(f"--reason must be from 1 to {model.n_metrics_}, not {arguments.reason}.")
    table = _known_items(model, arguments)
    found = model.neighbors_of(
        table.item_names[_positions(arguments.ids, table)],
        max(1, min(arguments.k, len(table) - 1)),
        reason=arguments.reason and arguments.reason - 1,
        items=table,
    )
    write_csv(found.assign(reason=found["reason"] + 1), sys.stdout)


def _known_items(model: Any, arguments: Namespace) -> TypedTable:
    """The file's items, then the stored ones that it does not replace. Their ids are text."""
    table = replace(model.table_, ids=pd.Index(as_text(model.table_.item_names.to_series())))
    if arguments.items:
        new = _read(model, arguments, needs_ids=True)
        if new.id_column is None:  # row numbers would clash with stored ids
            return new.table
        table = new.table.joined(table.take(~table.ids.isin(new.table.ids)))
    if not len(table):
        raise ValueError(f"{arguments.model} was saved without its items: name a file of items.")
    if not table.ids.is_unique:
        raise ValueError(f"The model's id {table.ids[table.ids.duplicated()][0]!r} repeats.")
    return table


def _positions(ids: list[str], table: TypedTable) -> np.ndarray:
    positions = table.item_names.get_indexer(ids)
    if (positions < 0).any():
        unknown = ids[positions.argmin()]
        raise ValueError(f"There is no item {unknown!r}. {suggest_id(unknown, table.item_names)}")
    return positions


def _read(model: Any, arguments: Namespace, needs_ids: bool) -> ItemFile:
    if model.table_.is_matrix:
        raise ValueError(
            f"{arguments.model} was fitted on an array, so it has no column names to match a file "
            "by: fit it on a DataFrame."
        )
    items = read_new_items(
        arguments.items,
        model.table_,
        id_column=arguments.id or model.metadata_.get("id_column"),
        needs_ids=needs_ids or bool(arguments.id),
        spelling=Spelling.named(arguments.decimal, arguments.dates),
    )
    for note in items.notes:
        tell(f"note: {note}")
    return items


def _classes(model: Any, arguments: Namespace) -> pd.DataFrame:
    if not hasattr(model, "n_neighbors_"):
        raise ValueError(
            f"{arguments.model} has no classes to predict: give --pairs or --triplets."
        )
    if not arguments.items:
        raise ValueError("Name the file of items to classify: um2l predict MODEL ITEMS.")
    table = _read(model, arguments, needs_ids=False).table
    votes, ids = model.predict_proba(table), table.item_names
    answers = [ids, model.classes_[votes.argmax(axis=1)], votes.max(axis=1)]
    names = [ids.name, model.metadata_.get("label_column") or "label", "vote_share"]
    return pd.DataFrame(dict(enumerate(answers))).set_axis(names, axis=1)


def _about_pairs(model: Any, table: TypedTable, pairs: Judgements, values: bool) -> pd.DataFrame:
    answers = pd.DataFrame(table.item_names.to_numpy()[pairs.rows], columns=["first", "second"])
    why = model.explain(pairs, items=table, values=values)
    if hasattr(model, "threshold_"):
        answers["linked"] = np.where(model.decision_function(pairs, items=table) >= 0, "yes", "no")
        answers["probability"] = model.predict_proba(pairs, items=table)[:, 1]
    return answers.join(why.assign(reason=why["reason"] + 1))


def _about_triplets(model: Any, table: TypedTable, triplets: Judgements) -> pd.DataFrame:
    ids = table.item_names.to_numpy()[triplets.rows]
    to_second, to_third = model.pair_distance(triplets.as_pairs(), table).reshape(2, -1)
    margins = (
        model.decision_function(triplets, table)
        if isinstance(model, UM2LTriplets)
        else to_third - to_second
    )
    return pd.DataFrame(ids, columns=["anchor", "second", "third"]).assign(
        closer=np.select([margins > 0, margins < 0], [ids[:, 1], ids[:, 2]], ""),
        second_distance=to_second,
        third_distance=to_third,
    )
