"""A study of a user's own files: read them, cross-validate by item, and fit on everything."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from um2l.evaluation.held_out import held_out_scores
from um2l.evaluation.tasks import Classes, Fold, Pairs, SharedLabels, Task, Triplets
from um2l.files.cells import Spelling
from um2l.files.items import Items, read_items, separator_of, split_labels
from um2l.files.links import read_pairs, read_triplets
from um2l.files.tables import naming, split_sheet

Source = str | os.PathLike[str]

MAX_FOLDS = 100
_FEW_TESTED = 50
_ENOUGH_TESTED = 200
_LARGE = 50_000  # rows, beyond which three folds are precise enough


@dataclass(frozen=True)
class Study:
    """The files and settings of one study. The fields are the options of `um2l fit`.

    Give exactly one of `label` (a column of `items`), `pairs` and `triplets` (files).
    `folds=None` suits their number to the data, and 0 skips the held-out scores.
    `model` holds parameters of the estimator.
    """

    items: Source
    id: str | None = None
    label: str | None = None
    pairs: Source | None = None
    triplets: Source | None = None
    ignore: Sequence[str] = ()
    categories: Sequence[str] = ()
    label_separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    folds: int | None = None
    seed: int = 0
    model: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if sum(given is not None for given in (self.label, self.pairs, self.triplets)) != 1:
            raise ValueError("A study needs exactly one of label, pairs and triplets.")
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
        ignore=study.ignore,
        categories=study.categories,
        spelling=Spelling.named(study.decimal, study.dates),
    )
    notes = list(items.notes)
    task = _read_task(study, items, notes)
    estimator = task.estimator(random_state=study.seed).set_params(**study.model)

    # The full fit comes first, so that what cannot be learned is refused before any long wait.
    model = task.estimator(**{**estimator.get_params(), "verbose": progress})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        task.fit(model, items.features).set_params(verbose=False)
        told = [str(w.message) for w in caught if issubclass(w.category, UserWarning)]
        notes += [note for note in dict.fromkeys(told) if note not in model.encoding_notes_]
        scores = _cross_validate(study, estimator, items, task, progress, notes)

    model.encoder_.remember(items.notations)
    model.metadata_ = {
        "id_column": items.id_column,
        "label_column": study.label,
        "files": [path.name for path in study.files],
        "learned_from": f"{len(model.items_):,} items, with {task.describe()}",
        "held_out": scores,
        "notes": notes,
    }
    return model


def _cross_validate(
    study: Study, estimator: Any, items: Items, task: Task, progress: bool, notes: list[str]
) -> dict[str, Any] | None:
    if study.folds == 0:
        return None
    folds = _folds(study, task)
    counted = tqdm(folds, "Testing on unseen items", unit="fold", leave=False, disable=not progress)
    try:
        scores = held_out_scores(estimator, items.features, task, counted)
    except ValueError as error:  # a small fold can fail where the whole table did not
        notes.append(f"There is no held-out score, because a fold could not be fitted: {error}")
        return None
    if scores is None:
        notes.append("There is too little data to test on items that are held out.")
    elif scores["n_tested"] < _FEW_TESTED:
        notes.append(f"The held-out scores are rough: they rest on {scores['n_tested']} cases.")
    return scores


def _folds(study: Study, task: Task) -> list[Fold]:
    if study.folds or len(task) > _LARGE:
        return list(task.folds(study.folds or 3, study.seed))
    # More folds leave more to learn from, but fewer pairs and triplets lie wholly within one.
    for n_folds in (5, 4, 3):
        folds = list(task.folds(n_folds, study.seed))
        if sum(len(fold.test) for fold in folds) >= min(_ENOUGH_TESTED, len(task)):
            break
    return folds


def _read_task(study: Study, items: Items, notes: list[str]) -> Task:
    if study.label is not None:
        with naming(study.items):
            return _task_of_labels(study, items, notes)
    if items.id_column is None:
        raise ValueError(f"{study.items}: Name the column that holds the items' ids (--id).")
    if study.triplets is not None:
        triplets = read_triplets(study.triplets, items.features.index)
        notes += triplets.notes
        return Triplets(triplets.ids)
    assert study.pairs is not None
    pairs = read_pairs(study.pairs, items.features.index)
    notes += pairs.notes
    linked = np.ones(len(pairs.ids), dtype=bool) if pairs.linked is None else pairs.linked
    if not linked.any():
        raise ValueError(f"{study.pairs}: No pair is linked, so there is no reason to find.")
    if linked.all():
        notes.append("Every pair is a link, so other pairs are drawn at random as non-links.")
    return Pairs(pairs.ids, linked)


def _task_of_labels(study: Study, items: Items, notes: list[str]) -> Task:
    assert items.labels is not None
    separator = study.label_separator
    if separator is None:
        separator = separator_of(items.labels)
        if separator:
            notes.append(f"Labels are split at {separator!r}; --label-separator '' prevents that.")
    labels = split_labels(items.labels, separator)
    if labels.nunique() < 2:
        held = f"one class, {labels.iloc[0]!r}" if len(labels) else "no labels"
        raise ValueError(f"Column {study.label!r} holds {held}: at least two classes are needed.")
    if labels.nunique() > max(20, len(labels) / 2) or labels.is_unique:
        raise ValueError(
            f"Column {study.label!r} has {labels.nunique():,} different values in {len(labels):,} "
            "rows: labels must name classes that several items share."
        )
    if n_unlabelled := len(items.labels) - labels.index.nunique():
        notes.append(f"Items with no label ({n_unlabelled:,}) are not learned from.")
    return Classes(labels) if labels.index.is_unique else SharedLabels(labels, study.seed)
