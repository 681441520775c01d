"""Files of pairs: two columns of ids, perhaps with answers and weights, or a whole network."""

import os
import re

import numpy as np
import pandas as pd

from um2l.files.adjacency import as_matrix, read_matrix
from um2l.files.cells import name_cell
from um2l.files.ids import IdFinder, find_rows
from um2l.files.link_table import (
    ANSWER_NAMES,
    ANSWERS,
    WEIGHT_NAMES,
    LinkOptions,
    LinkTable,
    is_bookkeeping,
    narrow,
    read_link_table,
    roles_flag,
)
from um2l.files.tables import naming
from um2l.model.judgements import Judgements

_ROLES = {"first": 1, "second": 1, "linked": 1, "weight": 1, "unused": None}
_END_NAMES = {
    "first": "(?i)(source|src|from|first).?(node)?.?(id)?",
    "second": "(?i)(target|dst|to|second).?(node)?.?(id)?",
}


def read_pairs(
    source: str | os.PathLike[str],
    known: pd.Index,
    second_known: pd.Index | None = None,
    *,
    labels: bool = True,
    options: LinkOptions | None = None,
) -> tuple[Judgements, list[str]]:
    """Read pairs whose first id is among `known`, and whose second among `second_known`.

    Returns each id's position in its own index, and notes. Without `second_known`, both are in
    `known`. Without `labels`, the pairs are questions, whose other columns do not matter.
    """
    options = options or LinkOptions()
    first = IdFinder(known)
    second = first if second_known is None or second_known is known else IdFinder(second_known)
    with naming(source):
        table = read_link_table(source, [first, second], options.spelling)
        if not options.roles and (matrix := as_matrix(table, first, second)):
            pairs = read_matrix(matrix, first, second, options.skip_unknown)
        else:
            table.take_roles(options.roles, _ROLES)
            pairs = _read_list(table, first, second, labels, options.skip_unknown)
        if labels and first is second:
            pairs = pairs.without_self_links(table.notes.append)
            table.notes.append("The direction of a link is ignored.")
    return pairs, table.notes


def _read_list(
    table: LinkTable, first: IdFinder, second: IdFinder, labels: bool, skip_unknown: bool
) -> Judgements:
    is_told = bool(table.with_role("first"))
    _settle_ends(table, [first, second])
    ends = [table.cells[table.with_role(role)[0]] for role in _END_NAMES]
    if (
        first is second
        and not is_told
        and all(re.search("(?i)table", str(end.name)) for end in ends)
    ):
        raise ValueError(
            f"{ends[0].name!r} and {ends[1].name!r} seem to name the rows of two tables: give both "
            f"files of items. If there is only one, add {roles_flag(table.roles)}."
        )
    rows, found = find_rows([(ends[0], first), (ends[1], second)], skip_unknown, table.notes)
    if not labels:
        return Judgements.of(rows[found])
    _settle_others(table)
    answers = table.with_role("linked")
    linked = table.answers(answers[0]) if answers else np.ones(len(rows), bool)
    return Judgements(rows, linked, table.weights()).take(found).counted()


def _settle_ends(table: LinkTable, finders: list[IdFinder]) -> None:
    """Give the roles `first` and `second`, by the strongest evidence that singles two out."""

    def share(name: str) -> float:
        return max(finder.share(table.cells[name]) for finder in finders)

    wanted = [role for role in _END_NAMES if not table.with_role(role)]
    if not wanted:
        return
    names = narrow(
        table.undecided(),
        len(wanted),
        [
            lambda name: not (_is_named_answer(table, name) or re.fullmatch(WEIGHT_NAMES, name)),
            lambda name: share(name) > 0,
            lambda name: any(re.fullmatch(_END_NAMES[role], name) for role in wanted),
            lambda name: table.share_of_answers(name) <= 0.9,
            lambda name: not is_bookkeeping(name),
            lambda name: share(name) > 0.5,
            lambda name: not table.is_named and name in table.cells.columns[:2],
        ],
    )
    if len(names) != len(wanted):
        remedy = "Part them by commas, tabs or spaces."
        if len(names) > len(wanted):
            remedy = f"Say which, as in {roles_flag(dict(zip(names, wanted, strict=False)))}."
        raise ValueError(
            f"It needs 2 columns of item ids, such as {finders[0].known[0]!r}, and has "
            f"{names[:20]}. {remedy}"
        )
    if re.fullmatch(_END_NAMES["second"], names[0]):
        names.reverse()
    if len(names) == 2:  # of two tables, the file may name either first
        shares = [[finder.share(table.cells[name]) for name in names] for finder in finders]
        names = names[::-1] if np.trace(shares[::-1]) > np.trace(shares) else names
    table.roles |= zip(names, wanted, strict=True)


def _is_named_answer(table: LinkTable, name: str) -> bool:
    return bool(re.fullmatch(ANSWER_NAMES, name)) and table.share_of_answers(name) >= 0.5


def _settle_others(table: LinkTable) -> None:
    """Give the roles `linked` and `weight`, and refuse a column that may mean "not linked"."""
    weights = [name for name in table.undecided() if re.fullmatch(WEIGHT_NAMES, name)]
    if not table.with_role("linked"):
        _settle_answers(table, weights)
    if table.with_role("linked"):  # a count or a strength says nothing of a non-link
        weights = [name for name in weights if "weight" in name.lower()]
    if not table.with_role("weight"):
        table.roles |= [(name, "weight") for name in weights if name not in table.roles][:1]
    if not table.with_role("linked"):
        for name in filter(table.may_change_meaning, table.undecided()):
            column = table.cells[name]
            raise ValueError(
                f"{name_cell(column, column != '')}, so it may say that some pairs are not links. "
                f"If it does, write yes or no in it. If all are links, {table.other_uses(name)}"
            )
    table.note_unused("pairs")


def _settle_answers(table: LinkTable, weights: list[str]) -> None:
    def holds_answers(name: str) -> bool:
        if name not in weights:
            return table.share_of_answers(name) > 0.9 and not is_bookkeeping(name)
        # Weights that are only 1 and 0, or 1 and -1, are the links and non-links of a network.
        return set(table.cells[name].drop_duplicates().map(ANSWERS)) == {True, False}

    named = [name for name in table.undecided() if _is_named_answer(table, name)]
    candidates = named or list(filter(holds_answers, table.undecided()))
    if len(candidates) > 1:
        raise ValueError(
            f"Which of {candidates} says whether a pair is linked? Say so, as in "
            f"{roles_flag({candidates[-1]: 'linked'})}; if none does, add "
            f"{roles_flag(dict.fromkeys(candidates, 'unused'))}."
        )
    for name in candidates:
        table.roles[name] = "linked"
        if not named:
            table.notes.append(f"A yes in {name!r} is taken to mean that the pair is linked.")
