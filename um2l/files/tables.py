"""CSV, TSV, Excel and Parquet files as DataFrames, with text kept as it was typed."""

import csv
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import chain, islice, pairwise
from math import inf
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from um2l.files.cells import as_text, spell
from um2l.files.numbers import PLAIN_NUMBER
from um2l.files.sheet_names import WORKBOOKS, split_sheet

MAX_FILE_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 200_000_000

_CODECS = ["utf_8", "utf_16", "cp1252"]
_REMARKS = re.compile("(?:\n*[#%]+(?: .*)?\n)+")  # #tag may be an id
_WHOLE_LINES = re.compile("(?s:.{1,1000000}).*\n?")
_HEADER_SEARCH_ROWS = 100
_CELLS_A_BATCH = 200_000
_GARBLED = 0.7  # text this chaotic as Windows-1252 is in some other encoding

Row = tuple[int, list[Any]]  # the row's number in the file, and its cells


@dataclass
class RawTable:
    """A file's cells, indexed by their row numbers in the file."""

    cells: pd.DataFrame
    point_is_usual: bool = True
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    is_edge_list: bool = False  # with spaces or remarks, which no spreadsheet or data frame writes
    last_remark: list[str] = field(default_factory=list)  # above the table, split like a row


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def read_table(
    source: str | os.PathLike[str], is_data: Callable[[list[str]], bool] | None = None
) -> RawTable:
    """Read a table. It needs a header, unless `is_data` says that its first row is none.

    Such a table of links may also be parted by spaces, and begin with lines of remarks.
    """
    path, sheet = split_sheet(source)
    is_workbook = path.suffix.lower() in WORKBOOKS
    most_bytes = MAX_WORKBOOK_BYTES if is_workbook else MAX_FILE_BYTES
    check_limit(path.stat().st_size, most_bytes, "bytes")
    if is_workbook:
        table = _table_of(enumerate(_read_sheet(path, sheet), start=1), is_data, _typed)
    elif path.suffix.lower() in (".parquet", ".pq"):
        table = RawTable(_read_parquet(path))
    else:
        table = _read_text(path, is_data)
    if table.cells.empty:
        raise ValueError("There are no rows below the header.")
    repeated = table.cells.columns[table.cells.columns.duplicated()]
    if len(repeated):
        raise ValueError(f"Two columns are named {repeated[0]!r}: rename or delete one.")
    return table


def find_column(columns: Iterable[str], name: str) -> str:
    """The column of this name; letter case and the spelling of spaces need not match."""
    columns = list(columns)
    matches = [c for c in columns if c == name] or [c for c in columns if _key(c) == _key(name)]
    if len(matches) != 1:
        listed = ", ".join(map(repr, columns[:20])) + (", ..." if len(columns) > 20 else "")
        raise ValueError(f"There is no column {name!r}. The columns are {listed}.")
    return matches[0]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def check_limit(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(f"It has {size:,} {unit}, and the limit is {limit:,}: use a part of it.")


def _check_shape(n_rows: int, n_columns: int) -> None:
    check_limit(n_rows, MAX_ROWS, "rows")
    check_limit(n_columns, MAX_COLUMNS, "columns")
    check_limit(n_rows * n_columns, MAX_CELLS, "cells")


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            _check_shape(file.metadata.num_rows, file.metadata.num_columns)
            frame = file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"It cannot be read as Parquet: {error}") from error
    keeps_index = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    frame = frame.reset_index(drop=not keeps_index, allow_duplicates=True).rename(columns=spell)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _read_sheet(path: Path, name: str | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(path) as book:
            if name is not None and name not in book.sheet_names:
                raise ValueError(f"There is no sheet {name!r}. The sheets are {book.sheet_names}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = [
                book.get_sheet_by_name(each, load_merged_cells=path.suffix.lower() != ".ods")
                for each in ([name] if name else shown or book.sheet_names)
            ]
    except CalamineError as error:
        raise ValueError(f"It cannot be read as a workbook: {error}") from error
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]  # and not remarks
    sheets = tables or [max(sheets, key=lambda sheet: sheet.height)]
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise ValueError(f"It has the sheets {names}: name one, as in '{path.name}#{names[0]}'.")
    _check_shape(sheets[0].height, sheets[0].width)
    saved = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in saved]
    for (top, left), (bottom, _) in sheets[0].merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for all its rows
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _read_text(path: Path, is_data: Callable[[list[str]], bool] | None) -> RawTable:
    from charset_normalizer import from_bytes
    from clevercsv import Detector

    content = path.read_bytes()
    # No threshold, and not `best()`: valid UTF-8 is UTF-8, however odd its words look.
    readings = from_bytes(content, cp_isolation=_CODECS, threshold=inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda each: _CODECS.index(each.encoding), default=None)
    text = str(reading).strip("\ufeff\x1a").replace("\r\n", "\n").replace("\r", "\n")
    is_legacy = reading is not None and reading.encoding == "cp1252"
    if reading is None or "\0" in text or (is_legacy and reading.chaos >= _GARBLED):
        raise ValueError("It is not a table in UTF-8, UTF-16 or Windows-1252: save it as UTF-8.")
    remarks = []
    if is_data is not None and (top := _REMARKS.match(text)):
        remarks = list(filter(None, (line.lstrip("#% ") for line in top[0].splitlines())))
        text = "\n" * top[0].count("\n") + text[top.end() :]  # so that rows keep their numbers
    sample = text[:10_000].rpartition("\n")[0] or text[:10_000]
    dialect = Detector().detect(sample, delimiters=",;\t|") if sample.strip() else None
    separator = (dialect and dialect.delimiter) or ","
    lines = list(filter(str.strip, sample.splitlines()))
    if is_data is not None and sum(separator in line for line in lines) * 2 < len(lines):
        separator, text = " ", re.sub("(?m) +$", "", text.replace("\t", " "))
    n_lines = text.count("\n")
    _check_shape(n_lines, text.count(separator) // (n_lines + 1))
    notes = [f"{path.name} is not UTF-8, so it is read as Windows-1252."] if is_legacy else []
    return replace(
        _table_of(_records(text, separator), is_data, _text),
        point_is_usual=separator != ";",
        notes=notes,
        is_edge_list=separator == " " or bool(remarks),
        last_remark=[w.strip() for line in remarks[-1:] for w in line.split(separator) if w],
    )


def _records(text: str, separator: str) -> Iterator[Row]:
    # In parts, since StringIO takes four bytes a letter.
    lines = chain.from_iterable(StringIO(part[0]) for part in _WHOLE_LINES.finditer(text))
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(records, start=1):
            yield number, record
    except csv.Error as error:
        raise ValueError(
            f"Row {number + 1} has a misplaced quotation mark or a huge cell ({error})."
        ) from error


def _text(by_row: list[str], width: int) -> pd.DataFrame:
    by_column, height = np.arange(len(by_row)).reshape(-1, width).T.ravel(), len(by_row) // width
    cells = compute.utf8_trim_whitespace(pa.array(by_row, pa.large_string()).take(by_column))
    starts = range(0, len(cells), height)
    columns = (pd.arrays.ArrowStringArray(cells.slice(start, height)) for start in starts)
    return pd.DataFrame(dict(enumerate(columns)))


def _typed(by_row: list[Any], width: int) -> pd.DataFrame:
    cells = np.array(by_row, dtype=object).reshape(-1, width)
    cells[cells == ""] = None
    return pd.DataFrame(cells, dtype=object)


def _table_of(
    rows: Iterator[Row],
    is_data: Callable[[list[str]], bool] | None,
    as_frame: Callable[[list[Any], int], pd.DataFrame],
) -> RawTable:
    top = list(islice((row for row in rows if any(map(spell, row[1]))), _HEADER_SEARCH_ROWS))
    if not top:
        raise ValueError("It is empty.")
    start = _find_header([[spell(cell) for cell in cells] for _, cells in top])
    header_number, header = top[start]
    names = [spell(cell) for cell in header]
    check_limit(len(names), MAX_COLUMNS, "columns")
    if is_data is not None and is_data(names):
        names, header = [f"column {at + 1}" if name else "" for at, name in enumerate(names)], []
    else:
        start += 1
        if is_data is None and _looks_like_values(names):
            raise ValueError(f"Row {header_number} holds values: put column names above it.")

    batches = [
        as_frame(cells, len(names)).set_axis(pd.Index(np.array(numbers), name="row"))
        for numbers, cells in _batches(chain(top[start:], rows), header, len(names))
    ]
    frame = _name_columns(pd.concat(batches), names) if batches else pd.DataFrame()
    return RawTable(frame, has_header=bool(header))


def _batches(
    rows: Iterable[Row], header: list[Any], width: int
) -> Iterator[tuple[list[int], list[Any]]]:
    """The filled rows' numbers, and their cells end to end: a list for each row would keep the
    garbage collector busy.
    """
    numbers: list[int] = []
    cells: list[Any] = []
    most = max(1_000, _CELLS_A_BATCH // width)
    for number, row in rows:
        if row and row != header and (spell(row[0]) or any(map(spell, row))):
            numbers.append(number)
            cells += row if len(row) == width else _fit_width(number, row, width)
            if len(numbers) == most:
                yield numbers, cells
                numbers, cells = [], []
    if numbers:
        yield numbers, cells


def _find_header(rows: list[list[str]]) -> int:
    """The position of the first row that spans the table, which titles and remarks do not."""
    used = [[at for at, cell in enumerate(row) if cell] for row in rows]
    usual_end = Counter(columns[-1] for columns in reversed(used)).most_common(1)[0][0]
    most = max(map(len, used))
    for position, (row, columns) in enumerate(zip(rows, used, strict=True)):
        is_remark = row[0].startswith("# ") and len(row) != len(rows[-1])
        spans = columns[-1] >= usual_end or len(columns) >= max(3, most - 1)
        if len(columns) > most / 2 and spans and not is_remark:
            return position
    return 0


def _looks_like_values(names: list[str]) -> bool:
    spelled = [name.replace(",", ".") for name in names]
    numbers = [float(name) for name in spelled if re.fullmatch(PLAIN_NUMBER, name)]
    # Years, wavelengths and positions do serve as names, and they come in order.
    steps = {(b > a) - (b < a) for a, b in pairwise(numbers)}
    return len(numbers) >= max(2, len(names) / 3) and steps not in ({1}, {-1})


def _fit_width(number: int, cells: list[Any], width: int) -> list[Any]:
    if len(cells) < width or any(map(spell, cells[width:])):
        raise ValueError(
            f"Row {number} has {len(cells)} cells, and the header has {width}: look for a remark, "
            "a missing cell, or a separator in a cell without quotation marks."
        )
    return cells[:width]


def _name_columns(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    kept = [at for at, name in enumerate(names) if name or (as_text(frame[at]) != "").any()]
    for position in kept[1:]:
        if not names[position]:
            raise ValueError(f"Column {position + 1} has values but no name: name or delete it.")
    # pandas and R write their row labels first, under no name.
    return frame[kept].set_axis([names[position] or "index" for position in kept], axis=1)
