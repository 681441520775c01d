"""`um2l predict`, `explain`, `neighbors` and `suggest`: questions to a model, answered as CSV."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from um2l import UM2LTriplets, load_model
from um2l.cli.messages import tell
from um2l.columns.items import ItemFile, read_new_items
from um2l.columns.table import TypedTable
from um2l.estimators.base import NO_NEW_ITEMS
from um2l.files.answers import write_csv
from um2l.files.cells import Spelling, as_text
from um2l.files.ids import suggest_id
from um2l.files.link_table import LinkOptions
from um2l.files.links import read_pairs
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
        table = _known_items(model, arguments).table
        ids = [table.item_names[table.side(side)] for side in range(1 + _has_two(model))]
        pairs, notes = read_pairs(arguments.pairs, *ids, labels=False, options=options)
        rows = np.column_stack([table.side(side)[ends] for side, ends in enumerate(pairs.rows.T)])
        pairs = replace(pairs, rows=rows)
        answers = _about_pairs(model, table, pairs, values=False)
    elif arguments.triplets:
        if _has_two(model):
            raise ValueError(f"{arguments.model} links two tables, so ask it about --pairs.")
        table = _known_items(model, arguments).table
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
    table = _known_items(model, arguments).table
    ends = [_positions([name], table, side) for side, name in enumerate(arguments.ids)]
    pair = Judgements.of(np.column_stack(ends))
    if not arguments.evidence:
        return write_csv(_about_pairs(model, table, pair, values=True), sys.stdout)
    if not hasattr(model, "evidence"):
        raise ValueError(f"{arguments.model} was not learned from links, so it has no --evidence.")
    parts = model.evidence(pair, table).iloc[0].round(4).add(0.0).rename("log_odds").reset_index()
    numbered = {f"reason {k}": f"reason {k + 1}" for k in range(model.n_metrics_)}
    write_csv(parts.replace({"part": numbered}), sys.stdout)


def neighbors(arguments: Namespace) -> None:
    """List each item's nearest others."""
    model = load_model(arguments.model)
    if arguments.reason is not None and not 1 <= arguments.reason <= model.n_metrics_:
        raise ValueError(f"--reason must be from 1 to {model.n_metrics_}, not {arguments.reason}.")
    table = _known_items(model, arguments).table
    found = model.neighbors_of(
        table.item_names[_positions(arguments.ids, table)],
        max(1, min(arguments.k, len(table.side(1)) - (not _has_two(model)))),
        reason=arguments.reason and arguments.reason - 1,
        items=table,
    )
    write_csv(found.assign(reason=found["reason"] + 1), sys.stdout)


def suggest(arguments: Namespace) -> None:
    """List each item's likeliest new links, as they are found."""
    model = load_model(arguments.model)
    if not hasattr(model, "suggest"):
        raise ValueError(f"{arguments.model} was not learned from links: try um2l neighbors.")
    table, asked = _known_items(model, arguments)
    asked = _positions(arguments.ids, table) if arguments.ids else asked
    blocks = model.set_params(verbose=sys.stderr.isatty()).suggest_in_blocks(
        table.item_names[asked], arguments.k, table, None, arguments.one_to_one, arguments.linked
    )
    for number, block in enumerate(blocks):
        write_csv(block.assign(reason=block["reason"] + 1), sys.stdout, header=not number)


class _Known(NamedTuple):
    """`asked` are the rows of the file of items, or without one all of the first table."""

    table: TypedTable
    asked: np.ndarray


def _has_two(model: Any) -> bool:
    return model.table_.is_other is not None


def _known_items(model: Any, arguments: Namespace) -> _Known:
    """The files' items, then the stored ones that they do not replace. Their ids are text."""
    if arguments.other_items and not _has_two(model):
        raise ValueError(f"{arguments.model} has one table, so give new items as --items.")
    table = replace(model.table_, ids=pd.Index(as_text(model.table_.item_names.to_series())))
    n_asked = None
    for side, source in ((1, arguments.other_items), (0, arguments.items)):
        if source:
            new, rows = _read(model, arguments, needs_ids=True, side=side), table.side(side)
            if new.id_column is not None:  # row numbers would clash with stored ids
                rows = rows[table.item_names[rows].isin(new.table.item_names)]
            table = new.table.joined(table.take(np.delete(np.arange(len(table)), rows)))
            n_asked = None if side else len(new.table)
    for ids in (table.item_names[table.side(side)] for side in (0, 1)):
        if ids.empty:
            files = "both files" if _has_two(model) else "a file"
            raise ValueError(
                f"{arguments.model} was saved without its items: name {files} of items."
            )
        if not ids.is_unique:
            raise ValueError(f"The model's id {ids[ids.duplicated()][0]!r} repeats.")
    return _Known(table, table.side(0)[:n_asked])


def _positions(ids: list[str], table: TypedTable, side: int = 0) -> np.ndarray:
    rows = table.side(side)
    positions = (known := table.item_names[rows]).get_indexer(ids)
    if (positions < 0).any():
        unknown = ids[positions.argmin()]
        where = "" if table.is_other is None else f" in the {('first', 'second')[side]} table"
        raise ValueError(f"There is no item {unknown!r}{where}. {suggest_id(unknown, known)}")
    return rows[positions]


def _read(model: Any, arguments: Namespace, needs_ids: bool, side: int = 0) -> ItemFile:
    source, named, stored = (
        (arguments.other_items, arguments.other_id, "other_id_column")
        if side
        else (arguments.items, arguments.id, "id_column")
    )
    if not model.fitted_.context.has_features:
        raise ValueError(NO_NEW_ITEMS)
    if model.table_.is_matrix:
        raise ValueError(
            f"{arguments.model} was fitted on an array, so it has no column names to match a file "
            "by: fit it on a DataFrame."
        )
    items = read_new_items(
        source,
        model.table_,
        id_column=named or model.metadata_.get(stored),
        needs_ids=needs_ids or bool(named),
        side=side,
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
    first, second = (pd.Categorical(table.item_names)[ends] for ends in pairs.rows.T)
    answers = pd.DataFrame({"first": first, "second": second})
    why = getattr(model, "judge", model.explain)(pairs, items=table, values=values)
    if "linked" in why:
        why["linked"] = pd.Categorical.from_codes(why["linked"].astype(int), ["no", "yes"])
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
