"""Files of triplets: in order, with a column of answers, or as the odd one out of three."""

import os
import re
from collections import Counter

import numpy as np
import pandas as pd

from um2l.files.cells import fold, name_cell
from um2l.files.ids import IdFinder, find_rows
from um2l.files.link_table import (
    WEIGHT_NAMES,
    LinkOptions,
    LinkTable,
    is_bookkeeping,
    narrow,
    read_link_table,
    roles_flag,
)
from um2l.files.tables import naming
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_IN_ORDER = ["anchor", "closer", "farther"]
_ROLES = dict.fromkeys([*_IN_ORDER, "odd", "holds", "weight"], 1) | {"option": 3, "unused": None}
_ASIDE = ("weight", "unused")
_WORDS = {
    "odd": "odd|oddoneout|outlier",
    "anchor": "anchor|query|reference|ref|cent(er|re)|head|probe",
    "closer": "close|closest|near|nearest|pos|similar|winner",
    "farther": "far|farthest|further|furthest|neg|dissimilar|distant|different|loser|rejected",
    "answer": "answer|chosen|selected|^response$|^choice$",  # means closer, if there is an anchor
}
_OPPOSITES = {"closer": "farther", "farther": "closer", "answer": "farther"}
_NEGATION = r"(?i)(^|[\W_])(less|least|not|non)[\W_]"
# The roles that make a triplet. Where there are four, one says which way round the others go.
_LAYOUTS = [
    _IN_ORDER,
    [*_IN_ORDER, "holds"],
    ["anchor", "option", "option", "closer"],
    ["anchor", "option", "option", "farther"],
    ["option", "option", "odd"],
    ["option", "option", "option", "odd"],
]


def read_triplets(
    source: str | os.PathLike[str],
    known: pd.Index,
    *,
    labels: bool = True,
    options: LinkOptions | None = None,
) -> tuple[Judgements, list[str]]:
    """Read triplets as (anchor, closer, farther) positions in `known`, and notes.

    Without `labels` they are questions, so the file need not say which item is the closer.
    """
    options, finder = options or LinkOptions(), IdFinder(known)
    with naming(source):
        table = read_link_table(source, [finder], options.spelling)
        table.take_roles(options.roles, _ROLES)
        shown = _settle_roles(table, finder, labels)
        ids = [(table.cells[name], finder) for name in shown]
        rows, found = find_rows(ids, options.skip_unknown, table.notes)
        weights = table.weights() if labels else np.ones(len(rows))
        table.cells = table.cells[found]
        triplets = _in_order(table, finder, shown, Judgements(rows, None, weights).take(found))
    return triplets.counted(), table.notes


def _role_by_name(name: str) -> str | None:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    for role, words in _WORDS.items():
        if re.search(rf"(?i)(^|[\W_])({words})(r|er|ther|itive|ative)?([\W_]|id|$)", spaced):
            return _OPPOSITES.get(role) if re.search(_NEGATION, spaced) else role
    return None


def _settle_roles(table: LinkTable, finder: IdFinder, labels: bool) -> list[str]:
    """Give the columns their roles, and return the three that hold the items shown."""
    given = dict(table.roles)
    by_name = {name: _role_by_name(name) for name in table.undecided()}
    shown = _shown_columns(table, finder, by_name)
    if not table.with_role("weight"):
        weights = [n for n in by_name if n not in shown and re.fullmatch(WEIGHT_NAMES, n)]
        table.roles |= dict.fromkeys(weights[:1], "weight")
    answers = [name for name in table.undecided() if name not in shown and by_name[name]]
    if not labels or any(given[name] not in _ASIDE for name in given if name not in shown):
        answers = []
    for name in [*shown, *answers]:
        role = by_name.get(name) or "option"
        table.roles.setdefault(name, "closer" if role == "answer" else role)

    # What is left over settles a last column, and the order settles those that have no names.
    unnamed = [name for name in table.with_role("option") if name not in given]
    missing = [role for role in _IN_ORDER if not table.with_role(role)]
    doubtful = [name for name in table.undecided() if table.may_change_meaning(name)]
    goes_by_order = len(unnamed) == 1 or not labels or not (table.is_named or doubtful)
    if goes_by_order and len(unnamed) == len(missing) and not table.with_role("odd"):
        table.roles |= zip(unnamed, missing, strict=True)

    roles = Counter(role for role in table.roles.values() if role not in _ASIDE)
    picks_by_yes_or_no = any(
        table.share_of_answers(name) == 1 and not table.answers(name).all()
        for name, role in table.roles.items()
        if name not in shown and role in _IN_ORDER
    )
    if not labels and roles == Counter(["anchor", "option", "option"]):
        table.roles |= zip(table.with_role("option"), _IN_ORDER[1:], strict=True)
    elif roles not in map(Counter, _LAYOUTS) or picks_by_yes_or_no:
        raise ValueError(_ask_for_roles(table, finder, shown, doubtful))
    if labels and roles.total() == 3 and doubtful:
        name = doubtful[0]
        swaps = f"add {roles_flag({name: 'holds'})} if a no swaps the closer and the farther, or "
        fits = table.share_of_answers(name) == 1 and not table.with_role("odd")
        raise ValueError(
            f"Column {name!r} might change what a triplet means: "
            f"{swaps if fits else ''}{table.other_uses(name)}"
        )
    if labels:
        table.note_unused("triplets")
    return shown


def _shown_columns(table: LinkTable, finder: IdFinder, by_name: dict[str, str | None]) -> list[str]:
    cells = table.cells

    def repeats_another(name: str) -> bool:
        others = cells.drop(columns=name).head(1_000)
        return others.eq(cells[name].head(1_000), axis=0).any(axis=1).mean() > 0.9

    names = narrow(
        [name for name in cells if table.roles.get(name) not in ("holds", *_ASIDE)],
        3,
        [
            lambda name: name in table.roles,
            lambda name: finder.share(cells[name]) > 0,
            lambda name: name in table.roles or not re.fullmatch(WEIGHT_NAMES, name),
            lambda name: name in table.roles or not is_bookkeeping(name),
            lambda name: not repeats_another(name),
            lambda name: table.roles.get(name, by_name.get(name)) in _IN_ORDER,
            lambda name: table.roles.get(name, by_name.get(name)) in (None, "anchor", "option"),
            lambda name: finder.share(cells[name]) > 0.5,
            lambda name: cells[name].nunique() > 3,  # and is no answer by number
        ],
    )
    if len(names) != 3:
        remedy = "Part them by commas, tabs or spaces."
        if len(names) > 3:
            remedy = f"Say which, as in {roles_flag(dict(zip(names, _IN_ORDER, strict=False)))}."
        raise ValueError(
            f"It needs 3 columns of item ids, such as {finder.known[0]!r}, and has {names[:20]}. "
            f"{remedy}"
        )
    return names


def _ask_for_roles(
    table: LinkTable, finder: IdFinder, shown: list[str], doubtful: list[str]
) -> str:
    """Offer the readings that the cells allow, each as the flag that chooses it."""
    places = {"anchor": 0, "farther": 2, "odd": 2}
    anchor, second, third = sorted(shown, key=lambda name: places.get(table.roles[name], 1))
    others = [n for n in table.roles if n not in shown and table.roles[n] in _WORDS] + doubtful
    rows = np.column_stack([finder.positions(table.cells[n]) for n in (anchor, second, third)])
    in_order = dict(zip([anchor, second, third], _IN_ORDER, strict=True))
    options = dict.fromkeys(shown, "option")
    readings = []
    for name in others:
        answers = table.cells[name]
        if table.share_of_answers(name) == 1:
            meaning = f"a yes or 1 in {name!r} means that {anchor!r} is closer to"
            swapped = in_order | {second: "farther", third: "closer"}
            readings.append((f"{meaning} {second!r}", in_order | {name: "holds"}))
            readings.append((f"{meaning} {third!r}", swapped | {name: "holds"}))
            continue
        if (_chosen(answers, finder, [second, third], rows[:, 1:]) >= 0).mean() > 0.9:
            roles = options | {anchor: "anchor", name: "closer"}
            readings.append((f"{name!r} picks the one that is closer to {anchor!r}", roles))
        if (_chosen(answers, finder, [anchor, second, third], rows) >= 0).mean() > 0.9:
            readings.append((f"{name!r} picks the odd one out", options | {name: "odd"}))
    if not readings:
        unused = dict.fromkeys(others, "unused")
        readings = [
            (f"{anchor!r} is closer to {second!r} than to {third!r}", in_order | unused),
            (f"{third!r} is the odd one out", options | {third: "odd"} | unused),
        ]
    offers = " ".join(f"If {meaning}, add {roles_flag(roles)}." for meaning, roles in readings)
    return f"The columns' names do not say which item is the closer. {offers}"


def _chosen(answers: pd.Series, finder: IdFinder, names: list[str], options: Array) -> Array:
    """Which option each answer picks: by its id, its column's name or its number; else -1."""
    is_named = finder.positions(answers)[:, None] == options
    numbers = range(len(names))
    by_word = answers.map(fold).map
    ways = [
        np.where(is_named.any(axis=1), is_named.argmax(axis=1), -1),
        by_word({fold(name): at for at, name in enumerate(names)}).fillna(-1),
        by_word({str(at + 1): at for at in numbers}).fillna(-1),
    ]
    if len(names) == 3:  # of two options, 1 and 0 may as well be yes and no
        ways.append(by_word({str(at): at for at in numbers}).fillna(-1))
    return np.asarray(max(ways, key=lambda way: (way >= 0).sum()), dtype=int)


def _in_order(table: LinkTable, finder: IdFinder, shown: list[str], read: Judgements) -> Judgements:
    """From rows in the order of the `shown` columns to (anchor, closer, farther)."""

    def positions(names: list[str]) -> Array:
        return read.rows[:, [shown.index(name) for name in names]]

    anchor, options = table.with_role("anchor"), table.with_role("option")
    if not options:
        names = [table.with_role(role)[0] for role in _IN_ORDER]
        rows = positions(names)
        reading = "Each triplet is read as: {!r} is closer to {!r} than to {!r}".format(*names)
        for name in table.with_role("holds"):
            rows = np.where(table.answers(name)[:, None], rows, rows[:, [0, 2, 1]])
            reading += f", but the other way round where {name!r} says no"
        if table.with_role("holds") or list(map(_role_by_name, names)) != _IN_ORDER:
            table.notes.append(f"{reading}.")
        return Judgements(rows, None, read.weights)

    (answer,) = [n for role in ("odd", "closer", "farther") for n in table.with_role(role)]
    options += [answer] if answer in shown else []
    chosen = _chosen(table.cells[answer], finder, options, positions(options))
    if (chosen < 0).any():
        raise ValueError(
            f"{name_cell(table.cells[answer], chosen < 0)}, which picks none of {options}: write "
            "the id, the column's name or its number from 1, or delete the row."
        )
    # Turn each row's options until the chosen one is the last.
    turned = (chosen[:, None] + 1 + np.arange(len(options))) % len(options)
    rows = np.take_along_axis(positions(options), turned, axis=1)
    if anchor:
        role = table.roles[answer]
        table.notes.append(f"{answer!r} is taken to pick the {role} item, seen from {anchor[0]!r}.")
        rows = np.hstack([positions(anchor), rows[:, ::-1] if role == "closer" else rows])
        return Judgements(rows, None, read.weights)
    table.notes.append(
        f"{answer!r} is taken as the odd one out. Each row gives two triplets: either of the other "
        "items is closer to its partner than to the odd one."
    )
    return Judgements(rows[:, [0, 1, 2, 1, 0, 2]].reshape(-1, 3), None, read.weights.repeat(2))
