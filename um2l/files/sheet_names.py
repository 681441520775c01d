"""A workbook's sheet, named after its path. The workflow asks at each start: import no library."""

import os
import re
from pathlib import Path

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def split_sheet(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The file and the sheet that `book.xlsx#sheet` names."""
    suffixes = "|".join(map(re.escape, WORKBOOKS))
    named = re.fullmatch(f"(?i)(.*?(?:{suffixes}))#(.+)", str(source))
    return (Path(named[1]), named[2]) if named else (Path(source), None)
