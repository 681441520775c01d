"""What each column of a table holds: numbers, dates or categories."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import pandas as pd

from um2l.files.cells import Notation, Spelling, as_text, is_blank, is_mostly, without_blanks
from um2l.files.dates import day_comes_first, looks_like_date, parse_dates
from um2l.files.numbers import Numbers, stack_numbers

Kind = Literal["number", "date", "category"]


class Typed(NamedTuple):
    """`notations` has, by name, the columns of numbers that were read from text."""

    frame: pd.DataFrame
    notations: dict[str, Notation]


def type_columns(
    frame: pd.DataFrame,
    kinds: Mapping[Any, Kind] | None = None,
    spelling: Spelling | None = None,
    earlier: Mapping[str, Notation] | None = None,
) -> Typed:
    """Turn text into numbers, dates or categoricals, as `kinds` says or else as it looks."""
    spelling, earlier = spelling or Spelling(), earlier or {}
    wanted = [kinds.get(name) if kinds else None for name in frame.columns]
    given = [kind_of(dtype) for dtype in frame.dtypes]
    pending = [
        at for at, kind in enumerate(given) if kind is None or wanted[at] not in (None, kind)
    ]
    if not pending:
        return Typed(frame, {})
    typed: dict[int, Any] = {}
    texts: dict[int, pd.Series] = {}
    for at, (_, cells) in zip(pending, frame.iloc[:, pending].items(), strict=True):
        column = _unbox(cells)
        if (kind := kind_of(column.dtype)) and wanted[at] in (None, kind):
            typed[at] = column.array
        else:
            texts[at] = column

    names = [str(name) for name in frame.columns]
    before = {at: earlier.get(names[at], Notation()) for at in texts}
    bare = [at for at in texts if wanted[at] in (None, "number") and not before[at].unit]
    numbers: dict[tuple[int, ...], Numbers] = {}
    for mark in {before[at].decimal for at in bare}:
        alike = {at: texts[at] for at in bare if before[at].decimal == mark}
        numbers |= stack_numbers(alike, Notation(mark))
    dates: dict[int, pd.Series] = {}
    for at in sorted(set(texts).difference(*numbers)):
        text = as_text(texts[at])
        cells = without_blanks(text, booleans=wanted[at] == "number")
        found = Numbers(cells, before[at]) if wanted[at] in (None, "number") else None
        if found and (wanted[at] or found.is_number_column()):
            numbers[at,] = found
        elif wanted[at] == "date" or (not wanted[at] and is_mostly(looks_like_date(cells), cells)):
            dates[at] = cells
        else:
            blank = is_blank(text) & ~text.isin(before[at].categories)
            typed[at] = text.mask(blank).astype("category").array

    table_mark = _agreed(found.mark for found in numbers.values())
    notations: dict[str, Notation] = {}
    for group, found in numbers.items():
        values = found.parse(spelling, table_mark).to_numpy().reshape(len(group), len(frame))
        typed |= dict(zip(group, values, strict=True))
        notations |= {names[at]: found.notation(spelling, table_mark) for at in group}
    table_order = _agreed(map(day_comes_first, dates.values()))
    for at, cells in dates.items():
        typed[at] = parse_dates(cells, spelling.day_first, table_order).array

    rest = frame.set_axis(range(frame.shape[1]), axis=1).drop(columns=pending)
    joined = pd.concat([rest.reset_index(drop=True), pd.DataFrame(typed)], axis=1)
    joined = joined.sort_index(axis=1).set_axis(frame.columns, axis=1).set_axis(frame.index)
    return Typed(joined, notations)


def kind_of(dtype: Any) -> Kind | None:
    """The kind that a dtype declares, if any."""
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind == "c":
        raise ValueError(
            "Complex data not supported: give the real and imaginary parts a column each."
        )
    return "number" if dtype.kind in "biuf" else "date" if dtype.kind == "M" else None


def _agreed(evidence: Iterable[Any]) -> Any:
    distinct = set(evidence) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _unbox(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    return column
