"""`um2l predict`, `explain` and `neighbors`: questions to a saved model, answered as CSV."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from um2l import load_model
from um2l.cli.messages import tell
from um2l.files.cells import Spelling, as_text
from um2l.files.items import Items, read_new_items
from um2l.files.links import read_pairs, read_triplets, suggest_id
from um2l.files.tables import naming, write_csv


def predict(arguments: Namespace) -> None:
    """Answer for the pairs or the triplets, if there are any; else classify the items."""
    model = load_model(arguments.model)
    if arguments.pairs:
        known = _Known.of(model, arguments)
        pairs = read_pairs(arguments.pairs, known.ids, labels=False)
        answers = _about_pairs(model, known, pairs.ids, values=False)
    elif arguments.triplets:
        known = _Known.of(model, arguments)
        answers = _about_triplets(model, known, read_triplets(arguments.triplets, known.ids).ids)
    else:
        answers = _classes(model, arguments)
    write_csv(answers, sys.stdout)


def explain(arguments: Namespace) -> None:
    """Name the deciding reason for two items, and their values in the columns behind it."""
    model = load_model(arguments.model)
    pair = np.array([arguments.ids], dtype=object)
    write_csv(_about_pairs(model, _Known.of(model, arguments), pair, values=True), sys.stdout)


def neighbors(arguments: Namespace) -> None:
    """List each item's nearest others."""
    model = load_model(arguments.model)
    if arguments.reason is not None and not 1 <= arguments.reason <= model.n_metrics_:
        raise ValueError(f"--reason must be from 1 to {model.n_metrics_}, not {arguments.reason}.")
    known = _Known.of(model, arguments)
    found = model.neighbors_of(
        known.keys_of(np.array(arguments.ids, dtype=object)),
        max(1, min(arguments.k, len(known.ids) - 1)),
        reason=arguments.reason and arguments.reason - 1,
        items=known.table,
    )
    write_csv(found.assign(reason=found["reason"] + 1), sys.stdout)


@dataclass(frozen=True)
class _Known:
    """The items that can be asked about: their `ids` as typed, and as the model names them."""

    ids: pd.Index
    keys: pd.Index
    table: pd.DataFrame | None  # None for the model's own items

    @classmethod
    def of(cls, model: Any, arguments: Namespace) -> "_Known":
        if arguments.items:
            table = _with_stored(model, _read(model, arguments, needs_ids=True))
            return cls(table.index, table.index, table)
        if model.items_ is None:
            raise ValueError(
                f"{arguments.model} was saved without its items: name a file of items."
            )
        keys = pd.RangeIndex(model.items_.shape[0]) if model.item_ids_ is None else model.item_ids_
        return cls(_typed(keys), keys, None)

    def keys_of(self, ids: np.ndarray) -> np.ndarray:
        if not self.ids.is_unique:
            raise ValueError(f"The model's id {self.ids[self.ids.duplicated()][0]!r} repeats.")
        positions = self.ids.get_indexer(ids.ravel())
        if (positions < 0).any():
            unknown = ids.ravel()[positions.argmin()]
            raise ValueError(f"There is no item {unknown!r}. {suggest_id(unknown, self.ids)}")
        return self.keys[positions].to_numpy().reshape(ids.shape)


def _typed(keys: pd.Index) -> pd.Index:
    return keys if isinstance(keys.dtype, pd.StringDtype) else pd.Index(as_text(keys.to_series()))


def _read(model: Any, arguments: Namespace, needs_ids: bool) -> Items:
    encoder = model.encoder_
    if encoder is None:
        raise ValueError(
            f"{arguments.model} was fitted on an array, so it has no column names to match a file "
            "by: fit it on a DataFrame."
        )
    items = read_new_items(
        arguments.items,
        dict(zip(encoder.column_names, encoder.kinds, strict=True)),
        encoder.notations,
        id_column=arguments.id or model.metadata_.get("id_column"),
        needs_ids=needs_ids or bool(arguments.id),
        spelling=Spelling.named(arguments.decimal, arguments.dates),
    )
    with naming(arguments.items):
        for note in (*items.notes, *encoder.unseen(items.features)):
            tell(f"note: {note}")
    return items


def _with_stored(model: Any, items: Items) -> pd.DataFrame:
    """The file's items, then the stored ones that the file does not replace."""
    if model.items_ is None or items.id_column is None:  # row numbers would clash with stored ids
        return items.features
    encoder, stored_ids = model.encoder_, _typed(model.item_ids_)
    kept = ~stored_ids.isin(items.features.index)
    encoded = np.vstack([encoder.transform(items.features), model.items_[kept]])
    return encoder.decode(encoded).set_axis(items.features.index.append(stored_ids[kept]))


def _classes(model: Any, arguments: Namespace) -> pd.DataFrame:
    if not hasattr(model, "n_neighbors_"):
        raise ValueError(
            f"{arguments.model} has no classes to predict: give --pairs or --triplets."
        )
    if not arguments.items:
        raise ValueError("Name the file of items to classify: um2l predict MODEL ITEMS.")
    items = _read(model, arguments, needs_ids=False)
    votes = model.predict_proba(items.features)
    answers = [items.features.index, model.classes_[votes.argmax(axis=1)], votes.max(axis=1)]
    names = [
        items.features.index.name,
        model.metadata_.get("label_column") or "label",
        "vote_share",
    ]
    return pd.DataFrame(dict(enumerate(answers))).set_axis(names, axis=1)


def _about_pairs(model: Any, known: _Known, ids: np.ndarray, values: bool) -> pd.DataFrame:
    pairs = known.keys_of(ids)
    answers = pd.DataFrame(ids, columns=["first", "second"])
    why = model.explain(pairs, items=known.table, values=values)
    if hasattr(model, "threshold_"):
        answers["linked"] = np.where(why["distance"] <= model.threshold_, "yes", "no")
        answers["probability"] = model.predict_proba(pairs, items=known.table)[:, 1]
    return answers.join(why.assign(reason=why["reason"] + 1))


def _about_triplets(model: Any, known: _Known, ids: np.ndarray) -> pd.DataFrame:
    triplets = known.keys_of(ids)
    to_second, to_third = (model.pair_distance(triplets[:, [0, k]], known.table) for k in (1, 2))
    return pd.DataFrame(ids, columns=["anchor", "second", "third"]).assign(
        closer=np.select([to_second < to_third, to_third < to_second], [ids[:, 1], ids[:, 2]], ""),
        second_distance=to_second,
        third_distance=to_third,
    )
