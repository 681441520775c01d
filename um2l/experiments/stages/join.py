"""Join files end to end."""

import shutil
from pathlib import Path

from um2l.files.atomic import atomic_path


def run(parts: list[Path], joined: Path) -> None:
    with atomic_path(joined) as scratch, scratch.open("wb") as file:
        for part in parts:
            with part.open("rb") as source:
                shutil.copyfileobj(source, file)
