"""A study of a user's own files: read them, fit on everything, and review the model."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from um2l.columns.items import UntypedItems, read_untyped_items
from um2l.columns.table import TypedTable
from um2l.columns.two_tables import type_two
from um2l.estimators.review.review import FOLDS, review_of
from um2l.evaluation.reading import task_of_labels, task_of_pairs, task_of_triplets
from um2l.evaluation.tasks import Task
from um2l.files.cells import Spelling, spell
from um2l.files.link_table import LinkOptions
from um2l.files.sheet_names import split_sheet
from um2l.files.tables import naming

Source = str | os.PathLike[str]

MAX_FOLDS = 100


@dataclass(frozen=True)
class Study:
    """The files and settings of one study. The fields are the options of `um2l fit`.

    Give exactly one of `label` (a column of `items`), `pairs` and `triplets` (files).
    `folds=None` is three, and 0 skips the held-out scores.
    `model` holds parameters of the estimator, and `roles` what columns of pairs or triplets mean.
    """

    items: Source
    id: str | None = None
    label: str | None = None
    pairs: Source | None = None
    triplets: Source | None = None
    ignore: Sequence[str] = ()
    categories: Sequence[str] = ()
    column_kinds: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    label_separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    folds: int | None = None
    seed: int = 0
    model: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    skip_unknown: bool = False
    other_items: Source | None = None
    other_id: str | None = None

    def __post_init__(self) -> None:
        if sum(given is not None for given in (self.label, self.pairs, self.triplets)) != 1:
            raise ValueError("A study needs exactly one of label, pairs and triplets.")
        if self.label is not None and (self.roles or self.skip_unknown):
            raise ValueError("--roles and --skip-unknown are for pairs and triplets, not labels.")
        if self.other_items and self.pairs is None:
            raise ValueError(
                "Two tables are learned from --pairs, with an id of each in every row."
            )
        if self.other_id and not self.other_items:
            raise ValueError("--other-id names the ids of a second table, but there is only one.")
        if self.folds and not 2 <= self.folds <= MAX_FOLDS:
            raise ValueError(f"folds must be 0, or from 2 to {MAX_FOLDS}, not {self.folds}.")

    @property
    def link_options(self) -> LinkOptions:
        return LinkOptions(self.roles, self.skip_unknown, Spelling.named(self.decimal, None))

    @property
    def files(self) -> list[Path]:
        """The files that the study reads."""
        names = self.items, self.other_items, self.pairs, self.triplets
        return [split_sheet(name)[0] for name in names if name]


def run_study(study: Study, progress: bool = False) -> Any:
    """Return the fitted model, with its held-out scores and notes in `metadata_`."""
    return with_review(fit_study(study, progress), study.folds, progress)


def with_review(
    model: Any, n_folds: int | None, progress: bool = False, refits: Mapping[int, Any] | None = None
) -> Any:
    review = review_of(model, FOLDS if n_folds is None else n_folds, progress, refits)
    model.metadata_["held_out"] = next(iter(review.held_out), None)
    return model


def fit_study(study: Study, progress: bool = False) -> Any:
    """The model of all the data, not yet tested."""
    table, task, id_columns, notes = (_read_two if study.other_items else _read_one)(study)
    model = task.estimator(random_state=study.seed, verbose=progress).set_params(**study.model)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        task.fit(model, table).set_params(verbose=False)
    told = [str(w.message) for w in caught if issubclass(w.category, UserWarning)]
    notes += [note for note in dict.fromkeys(told) if note not in model.encoding_notes_]
    sizes = [len(model.table_)] if table.is_other is None else np.bincount(table.is_other)
    counts = " and ".join(f"{size:,}" for size in sizes)
    model.metadata_ = {
        "id_column": id_columns[0],
        "other_id_column": id_columns[-1],
        "label_column": study.label,
        "files": [path.name for path in study.files],
        "learned_from": f"{counts} items, with {task.describe()}",
        "notes": notes,
    }
    return model


class _Read(NamedTuple):
    table: TypedTable
    task: Task
    id_columns: list[str | None]
    notes: list[str]


def _read_one(study: Study) -> _Read:
    items = _untyped(study, study.items, study.id).typed(study.missing)
    notes, ids = list(items.notes), items.table.item_names
    if items.labels is not None:
        with naming(study.items):
            task = task_of_labels(items.labels, study.label_separator, study.seed, notes)
    elif study.pairs is not None:
        task = task_of_pairs(study.pairs, [ids], study.link_options, notes)
    else:
        assert study.triplets is not None
        task = task_of_triplets(study.triplets, ids, study.link_options, notes)
    return _Read(items.table, task, [items.id_column], notes)


def _read_two(study: Study) -> _Read:
    assert study.other_items is not None and study.pairs is not None
    unfound: Counter[str] = Counter()
    both = [
        _untyped(study, study.items, study.id, unfound),
        _untyped(study, study.other_items, study.other_id or study.id, unfound),
    ]
    if study.other_id:
        unfound.update(unfound.keys() & {study.id, study.other_id})
    if unknown := [name for name, count in unfound.items() if count > 1]:
        columns = " and ".join(str(list(each.all_cells)) for each in both)
        raise ValueError(f"There is no column {unknown[0]!r}. The two tables have {columns}.")
    notes = [f"{Path(each.source).name}: {note}" for each in both for note in each.notes]
    ids = [each.ids for each in both]
    task = task_of_pairs(study.pairs, ids, study.link_options, notes)
    table = type_two(
        [each.cells for each in both],
        task.judgements.rows[task.linked] - [0, len(ids[0])],
        both[1].kinds | both[0].kinds,
        [each.spelling for each in both],
        [spell(value) for value in study.missing],
        [each.source for each in both],
    )
    return _Read(
        replace(table, ids=ids[0].append(ids[1])), task, [each.id_column for each in both], notes
    )


def _untyped(
    study: Study, source: Source, id_column: str | None, unfound: Counter[str] | None = None
) -> UntypedItems:
    items = read_untyped_items(
        source,
        id_column=id_column,
        label_column=study.label,
        named_in=study.pairs or study.triplets,
        ignore=study.ignore,
        categories=study.categories,
        kinds=study.column_kinds,
        spelling=Spelling.named(study.decimal, study.dates),
        unfound=unfound,
    )
    if items.id_column is None and study.label is None:
        flag = "--other-id" if source is study.other_items else "--id"
        raise ValueError(f"{source}: Name the column that holds the items' ids ({flag}).")
    return items
