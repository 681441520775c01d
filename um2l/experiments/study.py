"""A study of a user's own files: read them, cross-validate by item, and fit on everything."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from um2l.columns.items import ItemFile, read_items
from um2l.evaluation.held_out import cross_validate
from um2l.evaluation.reading import task_of_labels, task_of_pairs, task_of_triplets
from um2l.evaluation.tasks import Task
from um2l.files.cells import Spelling
from um2l.files.link_table import LinkOptions
from um2l.files.tables import naming, split_sheet

Source = str | os.PathLike[str]

MAX_FOLDS = 100


@dataclass(frozen=True)
class Study:
    """The files and settings of one study. The fields are the options of `um2l fit`.

    Give exactly one of `label` (a column of `items`), `pairs` and `triplets` (files).
    `folds=None` suits their number to the data, and 0 skips the held-out scores.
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

    def __post_init__(self) -> None:
        if sum(given is not None for given in (self.label, self.pairs, self.triplets)) != 1:
            raise ValueError("A study needs exactly one of label, pairs and triplets.")
        if self.label is not None and (self.roles or self.skip_unknown):
            raise ValueError("--roles and --skip-unknown are for pairs and triplets, not labels.")
        if self.folds and not 2 <= self.folds <= MAX_FOLDS:
            raise ValueError(f"folds must be 0, or from 2 to {MAX_FOLDS}, not {self.folds}.")

    @property
    def files(self) -> list[Path]:
        """The files that the study reads."""
        return [split_sheet(name)[0] for name in (self.items, self.pairs, self.triplets) if name]


def run_study(study: Study, progress: bool = False) -> Any:
    """Return the fitted model, with its held-out scores and notes in `metadata_`."""
    items = read_items(
        study.items,
        id_column=study.id,
        label_column=study.label,
        named_in=study.pairs or study.triplets,
        ignore=study.ignore,
        categories=study.categories,
        kinds=study.column_kinds,
        missing=study.missing,
        spelling=Spelling.named(study.decimal, study.dates),
    )
    notes = list(items.notes)
    task = _read_task(study, items, notes)
    estimator = task.estimator(random_state=study.seed).set_params(**study.model)

    # The full fit comes first, so that what cannot be learned is refused before any long wait.
    model = task.estimator(**{**estimator.get_params(), "verbose": progress})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        task.fit(model, items.table).set_params(verbose=False)
        told = [str(w.message) for w in caught if issubclass(w.category, UserWarning)]
        notes += [note for note in dict.fromkeys(told) if note not in model.encoding_notes_]
        scores = None
        if study.folds != 0:
            scores = cross_validate(
                estimator, items.table, task, study.folds, study.seed, notes, progress
            )

    model.metadata_ = {
        "id_column": items.id_column,
        "label_column": study.label,
        "files": [path.name for path in study.files],
        "learned_from": f"{len(model.table_):,} items, with {task.describe()}",
        "held_out": scores,
        "notes": notes,
    }
    return model


def _read_task(study: Study, items: ItemFile, notes: list[str]) -> Task:
    if items.labels is not None:
        with naming(study.items):
            return task_of_labels(items.labels, study.label_separator, study.seed, notes)
    if items.id_column is None:
        raise ValueError(f"{study.items}: Name the column that holds the items' ids (--id).")
    options = LinkOptions(study.roles, study.skip_unknown, Spelling.named(study.decimal, None))
    if study.pairs is not None:
        return task_of_pairs(study.pairs, items.table.item_names, options, notes)
    assert study.triplets is not None
    return task_of_triplets(study.triplets, items.table.item_names, options, notes)
