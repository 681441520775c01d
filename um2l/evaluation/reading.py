"""From a user's labels, pairs or triplets to a task. What was assumed joins the `notes`."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from um2l.evaluation.tasks import Classes, Pairs, SharedLabels, Task, Triplets
from um2l.files.labels import separator_of, split_labels
from um2l.files.link_table import LinkOptions
from um2l.files.links import read_pairs
from um2l.files.triplets import read_triplets


def task_of_triplets(
    source: str | os.PathLike[str], ids: pd.Index, options: LinkOptions, notes: list[str]
) -> Task:
    triplets, remarks = read_triplets(source, ids, options=options)
    notes += remarks
    return Triplets(triplets)


def task_of_pairs(
    source: str | os.PathLike[str], ids: list[pd.Index], options: LinkOptions, notes: list[str]
) -> Pairs:
    """`ids` are those of one table, or of two whose rows stand one after the other."""
    pairs, remarks = read_pairs(source, *ids, options=options)
    pairs = replace(pairs, rows=pairs.rows + np.array([0, sum(map(len, ids[:-1]))]))
    notes += remarks
    if not np.any(pairs.links):
        raise ValueError(f"{source}: No pair is linked, so there is no reason to find.")
    if np.all(pairs.links):
        notes.append("Every pair is a link, so the other pairs count as non-links.")
    return Pairs(pairs)


def task_of_labels(cells: pd.Series, separator: str | None, seed: int, notes: list[str]) -> Task:
    """`separator=None` looks for one."""
    if separator is None:
        separator = separator_of(cells)
        if separator:
            notes.append(f"Labels are split at {separator!r}; --label-separator '' prevents that.")
    labels = split_labels(cells, separator)
    if labels.nunique() < 2:
        held = f"one class, {labels.iloc[0]!r}" if len(labels) else "no labels"
        raise ValueError(f"Column {cells.name!r} holds {held}: at least two classes are needed.")
    are_clusters = labels.nunique() > max(20, len(labels) / 2)
    are_amounts = labels.str.fullmatch("-?[0-9]*[.,][0-9]+").mean() > 0.5
    if labels.is_unique or (are_clusters and are_amounts):
        raise ValueError(
            f"Column {cells.name!r} has {labels.nunique():,} different values in {len(labels):,} "
            "rows: labels must name classes that several items share."
        )
    if n_unlabelled := len(cells) - labels.index.nunique():
        notes.append(f"Items with no label ({n_unlabelled:,}) are not learned from.")
    if are_clusters:
        notes.append(
            f"The values of {cells.name!r} have too few items each to be classes, so items that "
            "share one are learned as links."
        )
    are_classes = labels.index.is_unique and not are_clusters
    return Classes(labels) if are_classes else SharedLabels(labels, seed)
