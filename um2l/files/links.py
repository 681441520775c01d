"""Tables of pairs and of triplets, whose cells are the ids of items."""

import os
import re

import numpy as np
import pandas as pd

from um2l.files.cells import as_text, name_cell
from um2l.files.tables import naming, read_table
from um2l.model.judgements import Judgements

_ANSWERS = {
    **dict.fromkeys(["1", "+1", "1.0", "1,0", "1.00", "yes", "y", "true", "t"], True),
    **dict.fromkeys(["0", "-1", "0.0", "0,0", "0.00", "-1.0", "no", "n", "false", "f"], False),
}
_ANSWER_NAMES = "(?i)(is.?)?(label|link|linked|similar|same|match|y)"
_ROLES = ("anchor", "close|near|pos|similar", "far|further|neg|dissimilar|distant|different")
_NEGATION = r"(?i)(^|[\W_])(less|least|not|non)[\W_]"


def read_pairs(
    source: str | os.PathLike[str], known: pd.Index, labels: bool = True
) -> tuple[Judgements, list[str]]:
    """Read two columns of `known` ids and, if `labels` are wanted, one that says yes or no.

    Returns the pairs as positions in `known`, all links if they have no labels, and notes.
    """
    with naming(source):
        cells, notes = _read_text(source, known)
        answers = [name for name in cells if cells[name].str.lower().isin(_ANSWERS).mean() > 0.9]
        named = [name for name in cells if re.fullmatch(_ANSWER_NAMES, name)]
        named = [name for name in named if name in answers or not _holds(cells[name], known)]
        candidates = (named or answers) if cells.shape[1] > 2 else []
        id_columns = _id_columns(cells.drop(columns=candidates), known, 2)
        rows = _positions(cells[id_columns], known)
        others = [name for name in cells if name not in id_columns]
        if not labels or not others:
            return Judgements.of(rows), notes

        # A column that is not understood may be the labels, so it is never simply skipped.
        candidates = candidates or others
        if len(candidates) > 1:
            raise ValueError(
                f"Which of {candidates} says whether a pair is linked? Name it 'linked'."
            )
        column = cells[candidates[0]]
        linked = column.str.lower().map(_ANSWERS)
        if linked.isna().any():
            raise ValueError(
                f"{name_cell(column, linked.isna())}, where 1/0, yes/no or true/false belongs. "
                "If every pair is linked, delete the column."
            )
        if column.name not in named:
            notes.append(f"A yes in {column.name!r} is taken to mean that the pair is linked.")
        notes += [f"Column {n!r} of the pairs is not used." for n in others if n != column.name]
        return Judgements.of(rows, linked.to_numpy(dtype=bool)), notes


def read_triplets(source: str | os.PathLike[str], known: pd.Index) -> tuple[Judgements, list[str]]:
    """Read three columns of `known` ids: an anchor, a closer item and a farther one."""
    with naming(source):
        cells, notes = _read_text(source, known)
        columns = _id_columns(cells, known, 3)
        if others := [name for name in cells if name not in columns]:
            raise ValueError(
                f"Column {others[0]!r} might change what a triplet means: keep only the anchor, "
                "the closer item and the farther item."
            )
        roles = {name: _role(name) for name in columns}
        unnamed = iter(name for name in columns if roles[name] is None)
        by_role = {role: name for name, role in roles.items() if role is not None}
        is_clear = len(by_role) == sum(role is not None for role in roles.values())
        if is_clear:
            columns = [by_role.get(role) or next(unnamed) for role in range(3)]
        if None in roles.values() or not is_clear:
            notes.append(
                "Each triplet is read as: {!r} is closer to {!r} than to {!r}.".format(*columns)
            )
        return Judgements.of(_positions(cells[columns], known)), notes


def _role(name: str) -> int | None:
    words = (rf"(?i)(^|[\W_])({role})(r|er|ther|itive|ative)?([\W_]|id|$)" for role in _ROLES)
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    role = next((role for role, word in enumerate(words) if re.search(word, spaced)), None)
    return 3 - role if role and re.search(_NEGATION, spaced) else role


def _read_text(source: str | os.PathLike[str], known: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    def is_data(first_row: list[str]) -> bool:
        if first_row in (["0", "1"], ["0", "1", "2"]) and "0" in known:
            raise ValueError(
                f"The first row, {','.join(first_row)}, may be a header or ids: begin with a "
                "header of words."
            )
        is_id = [cell in known for cell in first_row]
        has_answer = any(cell.lower() in _ANSWERS for cell in first_row)
        return all(is_id) or (any(is_id) and (has_answer or sum(is_id) * 2 >= len(is_id) != 3))

    table = read_table(source, is_data)
    cells = pd.DataFrame({name: as_text(column) for name, column in table.cells.items()})
    has_row_numbers = cells.columns[0] == "index" and cells["index"].str.isdigit().all()
    return cells.iloc[:, 1:] if has_row_numbers else cells, table.notes


def _holds(column: pd.Series, known: pd.Index) -> bool:
    return (known.get_indexer(column.head(1_000)) >= 0).mean() > 0.5


def _id_columns(cells: pd.DataFrame, known: pd.Index, count: int) -> list[str]:
    if cells.shape[1] == count:
        return list(cells)
    columns = [name for name in cells if _holds(cells[name], known)]
    if len(columns) != count:
        raise ValueError(
            f"It needs {count} columns of item ids, such as {known[0]!r}, and has {len(columns)} "
            f"among {list(cells)[:20]}. For pairs, name a column of yes and no 'linked'."
        )
    return columns


def _positions(cells: pd.DataFrame, known: pd.Index) -> np.ndarray:
    positions = np.column_stack([known.get_indexer(column) for _, column in cells.items()])
    for (_, column), unknown in zip(cells.items(), positions.T < 0, strict=True):
        if unknown.any():
            hint = suggest_id(column[unknown].iloc[0], known)
            raise ValueError(f"{name_cell(column, unknown)}, which is not an item's id. {hint}")
    return positions


def suggest_id(unknown: str, known: pd.Index) -> str:
    """A sentence that helps with an unknown id: its likely spelling, or else what ids look like."""
    similar = known[known.str.casefold().str.lstrip("0") == unknown.casefold().lstrip("0")]
    if unknown and len(similar):
        return f"Ids are compared as typed: did you mean {similar[0]!r}?"
    return f"The ids begin {', '.join(map(repr, known[:3]))}."
