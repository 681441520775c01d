"""What files of pairs and of triplets share: cells of ids, and a role for each column."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from um2l.files.cells import Notation, Spelling, as_text, name_cell
from um2l.files.graphs import is_graph_file, read_edges, read_graph
from um2l.files.ids import IdFinder
from um2l.files.numbers import PLAIN_NUMBER, Numbers
from um2l.files.tables import find_column, naming, read_table
from um2l.kernels.arrays import Array

ANSWERS = {
    **dict.fromkeys(["1", "+1", "1.0", "1,0", "1.00", "yes", "y", "true", "t"], True),
    **dict.fromkeys(["0", "-1", "0.0", "0,0", "0.00", "-1.0", "no", "n", "false", "f"], False),
}
ANSWER_NAMES = "(?i)(is.?)?(label|link|linked|similar|same|match|y)"
WEIGHT_NAMES = r"(?i)(edge.?|link.?)?(weights?|strength|count|freq(uency)?|value)"
_BOOKKEEPING_NAMES = (
    r"(?i)((edge|link|pair|trial|worker|subject|participant).?)?id|worker|subject|participant"
    r"|trial|(networkx_)?key|time(set|stamp)?|date|year"
)
_MOST_KINDS = 10


@dataclass(frozen=True)
class LinkOptions:
    """What the user says about a file of pairs or triplets. `roles` go by column name."""

    roles: Mapping[str, str] = field(default_factory=dict)
    skip_unknown: bool = False
    spelling: Spelling = field(default_factory=Spelling)


@dataclass
class LinkTable:
    """Cells of text, and the roles that their columns have so far."""

    cells: pd.DataFrame
    spelling: Spelling
    notes: list[str]
    is_named: bool = True  # and not merely numbered
    is_matrix: bool = False  # with ids above its columns, and in the first one
    roles: dict[str, str] = field(default_factory=dict)

    def with_role(self, role: str) -> list[str]:
        return [name for name in self.cells if self.roles.get(name) == role]

    def undecided(self) -> list[str]:
        return [name for name in self.cells if name not in self.roles]

    def take_roles(self, given: Mapping[str, str], allowed: Mapping[str, int | None]) -> None:
        """`allowed` has the most columns that each role can have."""
        for name, role in given.items():
            if role not in allowed:
                raise ValueError(f"There is no role {role!r}. The roles are {', '.join(allowed)}.")
            self.roles[find_column(self.cells.columns, str(name))] = role
            if len(columns := self.with_role(role)) > (allowed[role] or len(columns)):
                raise ValueError(f"Too many columns have the role {role!r}: {columns}.")

    def share_of_answers(self, name: str) -> float:
        return float(self.cells[name].str.lower().isin(ANSWERS).mean())

    def answers(self, name: str) -> Array:
        column = self.cells[name]
        answers = column.str.lower().map(ANSWERS)
        if answers.isna().any():
            raise ValueError(
                f"{name_cell(column, answers.isna())}, where 1/0, yes/no or true/false belongs: "
                f"correct it, or {self.other_uses(name)}"
            )
        return answers.to_numpy(dtype=bool)

    def weights(self) -> Array:
        if not (names := self.with_role("weight")):
            return np.ones(len(self.cells))
        remedy = f"correct it, or weigh all rows alike with {roles_flag({names[0]: 'unused'})}."
        weights = parse_weights(self.cells[names[0]], self.spelling, remedy)
        if not weights.any():
            raise ValueError(f"Column {names[0]!r} has no weight above zero: {remedy}")
        zeros = f"; those of weight zero ({(weights == 0).sum():,}) are left out"
        self.notes.append(f"Rows count by their {names[0]!r}{'' if weights.all() else zeros}.")
        return weights

    def may_change_meaning(self, name: str) -> bool:
        """Whether a column scores the rows, or sorts them into kinds, as an answer would."""
        values = self.cells[name].drop_duplicates()
        if is_bookkeeping(name) or values.str.fullmatch("(?i)(un)?directed|mutual|").all():
            return False
        if len(values) == 1:
            return not ANSWERS.get(values.iloc[0].lower(), True)
        return len(values) <= _MOST_KINDS or _is_number(values).mean() > 0.5

    def other_uses(self, name: str) -> str:
        """The end of a sentence, with the flags that would work for a column."""
        unused = f"add {roles_flag({name: 'unused'})} to do without the column."
        column = self.cells[name]
        if self.with_role("weight") or not (_is_number(column) & ~column.str.startswith("-")).all():
            return unused
        return f"add {roles_flag({name: 'weight'})} if it holds weights, or {unused}"

    def note_unused(self, what: str) -> None:
        for name in self.undecided():
            if (self.cells[name] != "").any():
                self.notes.append(f"Column {name!r} of the {what} is not used.")


def read_link_table(
    source: str | os.PathLike[str], finders: list[IdFinder], spelling: Spelling
) -> LinkTable:
    """Read a table or a graph file that names items of these tables. A header is optional."""
    if is_graph_file(source):
        notes: list[str] = []
        return LinkTable(read_edges(source, finders, notes), spelling, notes)

    def is_id(cell: str) -> bool:
        return any(cell in finder.known for finder in finders)

    def heads_a_matrix(row: list[str]) -> bool:
        corner, labels = row[0], pd.Series([cell for cell in row[1:] if cell], dtype=str)
        if len(labels) < 4 or is_id(corner) or re.fullmatch(PLAIN_NUMBER, corner):
            return False
        return finders[-1].share(labels) > 0.5

    def is_data(row: list[str]) -> bool:
        filled = [cell for cell in row if cell]
        if heads_a_matrix(row) or (_only_count(filled) and not (row[0] and is_id("0"))):
            return False
        n_ids = sum(map(is_id, filled))
        if n_ids == len(filled) or (n_ids and any(cell.lower() in ANSWERS for cell in filled)):
            return True
        if all(re.fullmatch(PLAIN_NUMBER, cell) for cell in filled):  # absent items, or a matrix
            return len(filled) > 3 or bool(re.fullmatch(PLAIN_NUMBER, finders[0].known[0]))
        has_name = any(re.fullmatch(p, c) for p in (ANSWER_NAMES, WEIGHT_NAMES) for c in filled)
        return n_ids * 2 >= len(filled) and not has_name

    raw = read_table(source, is_data)
    cells = pd.DataFrame({name: as_text(column) for name, column in raw.cells.items()})
    table = LinkTable(cells, replace(spelling, point_is_usual=raw.point_is_usual), raw.notes)
    if raw.has_header and heads_a_matrix(list(cells)):
        return replace(table, is_matrix=True)
    if cells.columns[0] == "index" and cells["index"].str.isdigit().all():  # row numbers
        table.cells = cells = cells.iloc[:, 1:]
    table.is_named = raw.has_header and not _only_count(list(cells))
    if raw.has_header:
        return table

    # SNAP and NumPy write the header as the last remark.
    words = [word for word in raw.last_remark if not re.fullmatch(PLAIN_NUMBER, word)]
    if len(raw.last_remark) == len(set(words)) == cells.shape[1]:
        return replace(table, cells=cells.set_axis(words, axis=1), is_named=True)
    if not raw.is_edge_list and _only_count(first_row := cells.iloc[0].tolist()):
        raise ValueError(
            f"The first row, {','.join(first_row)}, may be a header or ids: put a header of "
            "words in its place, or above it if it holds ids."
        )
    return table


def count_named(source: str | os.PathLike[str]) -> Callable[[pd.Series], int]:
    """A function that counts how many of a column's values the file names as ids."""
    with naming(source):
        if is_graph_file(source):
            places = [names for _, names in read_graph(source)[1].items()] * 2
        else:
            cells = read_table(source, lambda _: True).cells
            places = [as_text(column) for _, column in cells.iloc[:, :50].items()]
            places += [pd.Series(cells.columns), as_text(cells.iloc[0])]  # where a matrix has ids
    places = [place.drop_duplicates() for place in places]

    def count(ids: pd.Series) -> int:
        finder = IdFinder(pd.Index(ids))
        # Ids stand in two places at least, whereas one column may match by chance.
        return sorted(int((finder.positions(place) >= 0).sum()) for place in places)[-2]

    return count


def narrow(names: list[str], fewest: int, tests: Iterable[Callable[[str], object]]) -> list[str]:
    """Apply each test in turn, unless fewer than the `fewest` names would be left."""
    for test in tests:
        if len(names) > fewest and len(passed := list(filter(test, names))) >= fewest:
            names = passed
    return names


def is_bookkeeping(name: str) -> bool:
    return bool(re.fullmatch(_BOOKKEEPING_NAMES, name))


def roles_flag(roles: Mapping[str, str]) -> str:
    """The option as it is typed."""
    return shlex.join(["--roles", *(f"{name}={role}" for name, role in roles.items())])


def parse_weights(cells: pd.Series, spelling: Spelling, remedy: str) -> Array:
    numbers = Numbers(cells, Notation())
    mark = numbers.notation(spelling, None).decimal or "."
    if not (faulty := ~numbers.fits[mark].to_numpy(dtype=bool)).any():
        weights = numbers.parse(spelling, None).to_numpy()
        if not (faulty := ~np.isfinite(weights) | (weights < 0)).any():
            return weights
    raise ValueError(
        f"{name_cell(cells, faulty)}, where a weight of zero or more belongs: {remedy}"
    )


def _is_number(cells: pd.Series) -> pd.Series:
    return cells.str.replace(",", ".").str.fullmatch(PLAIN_NUMBER)


def _only_count(names: Collection[str]) -> bool:
    """Whether these are the names that pandas gives to the columns of pairs or triplets."""
    return list(names) in (["0", "1"], ["0", "1", "2"])
