"""What the links of a reason have in common, in the user's own units."""

from typing import Any

import numpy as np

from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array, dense

_MOST_COLUMNS = 4
#: "Within about" covers this share of the links.
_MOST = 0.9
#: A column goes unsaid unless the links differ from chance in it by this share.
_NOTABLE = 0.2
_EARTH_KM, _MINUTES_A_RADIAN = 6371, 24 * 60 / (2 * np.pi)
_ALIKE_IN = {"text": "similar words in {}", "tags": "shared {}", "vector": "similar {}"}


def listed(names: list[str], most: int) -> str:
    """Join names as in "a, b and c", or "a, b and 5 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "no column"


def group_sentence(terms: list[str]) -> str:
    if not terms:
        return "both in a group that only its links set apart"
    return f"both in the group of {listed(terms, len(terms))}"


def metric_sentence(table: TypedTable, names: list[str], links: Array, random: Array) -> str:
    """`names` are the metric's main columns, and `links` pairs that it decides."""
    clauses = [_clause(table, name, links, random) for name in names[: 2 * _MOST_COLUMNS]]
    clauses = list(dict.fromkeys(filter(None, clauses))) or [f"alike in {listed(names, 3)}"]
    if (n_more := len(names) - 2 * _MOST_COLUMNS) > 0 or len(clauses) > _MOST_COLUMNS:
        n_more = max(n_more, 0) + len(clauses[_MOST_COLUMNS - 1 :])
        clauses[_MOST_COLUMNS - 1 :] = [f"alike in {n_more:,} more columns"]
    return ", ".join([*clauses[:-1], "and " * (len(clauses) > 1) + clauses[-1]])


def _clause(table: TypedTable, name: str, links: Array, random: Array) -> str:
    column = table.column_of(name)
    if column.kind in _ALIKE_IN:
        return _ALIKE_IN[column.kind].format(name)
    name = getattr(column, "label", name)
    if hasattr(column, "categorical"):
        codes = column.categorical.codes
        return _of_equality(name, np.where(codes < 0, np.nan, codes), links, random)
    if hasattr(column, "points"):
        chords = [np.linalg.norm(np.subtract(*column.points[p.T]), axis=1) for p in (links, random)]
        arcs = [2 * np.arcsin((each / 2).clip(max=1)) for each in chords]
        if column.kind == "place":
            return _of_gaps("location", " km", *(_EARTH_KM * each for each in arcs))
        return _of_gaps(name, " minutes", *(_MINUTES_A_RADIAN * each for each in arcs))
    if column.kind == "date":
        return _of_gaps(name, " days", *_gaps(column.cells, links, random))
    return _of_numbers(name, column, links, random)


def _of_numbers(name: str, column: Any, links: Array, random: Array) -> str:
    values = dense(column.cells[:, [column.names.index(name)]])[:, 0].astype(float)
    filled, gaps = values[~np.isnan(values)], _gaps(values, links, random)
    if np.mean(filled == 0) > 0.75:  # a shared absence is nothing in common
        return f"often both {name}"
    if len(np.unique(filled)) <= 2 or np.mean(gaps[0] == 0) > max(0.5, 2 * np.mean(gaps[1] == 0)):
        return _of_equality(name, values, links, random)
    if filled.min() > 0 and len(gaps[0]) > 1 and filled.max() > 10 * filled.min():
        ratios = _gaps(np.log(values), links, random)
        if _spread(ratios[0]) < _spread(gaps[0]):  # the tolerance grows with the value
            return _of_gaps(name, "%", *(100 * np.expm1(each) for each in ratios))
    unit = column.notations.get(name, (None, ""))[1]
    return _of_gaps(name, f" {unit}".rstrip(), *gaps)


def _gaps(values: Array, *pairs: Array) -> list[Array]:
    gaps = (np.abs(np.subtract(*values[each.T])) for each in pairs)
    return [each[~np.isnan(each)] for each in gaps]


def _spread(gaps: Array) -> float:
    return float(np.quantile(gaps, _MOST) / (np.median(gaps) or 1e-300))


def _of_equality(name: str, values: Array, links: Array, random: Array) -> str:
    gaps = _gaps(values, links, random)
    if not all(map(len, gaps)):
        return ""
    linked, by_chance = (np.mean(each == 0) for each in gaps)
    if linked >= _MOST and 1 - linked < (1 - by_chance) / 2:
        return f"the same {name}"
    if linked == by_chance == 0:  # two tables spell it differently
        return f"values of {name} that go together"
    if linked <= by_chance * (1 - _MOST):
        return f"a different {name}"
    if abs(linked - by_chance) <= _NOTABLE * min(by_chance, 1 - by_chance):
        return ""
    how = "more" if linked > by_chance else "less"
    return f"{how} often the same {name} ({linked:.0%}, against {by_chance:.0%} by chance)"


def _of_gaps(name: str, unit: str, links: Array, random: Array) -> str:
    links, random = (each[~np.isnan(each)] for each in (links, random))
    if not (len(links) and len(random)):
        return ""
    if (tolerance := np.quantile(links, _MOST)) < np.median(random):
        return f"{name} within about {_rounded(tolerance)}{unit}"
    if abs(np.median(links) - np.median(random)) <= _NOTABLE * np.median(random):
        return ""
    usual, by_chance = (_rounded(np.median(each)) + unit for each in (links, random))
    how = "closer" if np.median(links) < np.median(random) else "less alike"
    return f"{how} in {name} (typically {usual} apart, against {by_chance} by chance)"


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.12g}"
