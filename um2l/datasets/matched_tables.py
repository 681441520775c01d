"""Two tables whose rows match, with a fixed split of labelled candidate pairs.

`items` and `other_items` are as `pack_items` stores them. `training` and `test` each have `pairs`,
an id from each table, and which of those are `linked`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from um2l.datasets.item_tables import pack_items
from um2l.datasets.records import make_records


def read_matched_tables(files: Sequence[Path]) -> dict[str, Any]:
    """From DeepMatcher's two tables, and its training, validation and test pairs."""
    first, other = (pd.read_csv(file, index_col="id") for file in files[:2])
    training, validation, test = (pd.read_csv(file).to_numpy() for file in files[2:])
    return _matched(first, other, np.vstack([training, validation]), test)


def make_matched_tables(n_records: int = 600, *, random_state: Any = None) -> dict[str, Any]:
    """The candidates are the matches and all who share a first name. A fifth are for the test."""
    first, other, matches = make_records(n_records, random_state=random_state)
    names = [table["name"].str.split().str[0].to_numpy() for table in (first, other)]
    linked = np.zeros((len(first), len(other)), bool)
    linked[*(matches - 1).T] = True
    rows = np.argwhere(linked | (names[0][:, None] == names[1]))
    labelled = np.column_stack([rows + 1, linked[*rows.T]])
    test, training = np.split(
        np.random.default_rng(random_state).permutation(labelled), [len(rows) // 5]
    )
    first, other = (t.assign(born=t["born"].dt.strftime("%Y-%m-%d")) for t in (first, other))
    return _matched(first, other, training, test)


def _matched(
    first: pd.DataFrame, other: pd.DataFrame, training: np.ndarray, test: np.ndarray
) -> dict[str, Any]:
    return {"items": pack_items(first), "other_items": pack_items(other)} | {
        name: {"pairs": rows[:, :2], "linked": rows[:, 2] > 0}
        for name, rows in (("training", training), ("test", test))
    }
