"""The cost of a job that runs in a new process, on one thread."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from um2l.experiments.fingerprint import PACKAGE

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class Cost(NamedTuple):
    """What it `printed` is in this file, until the next job in its folder."""

    elapsed: float
    processor: float
    printed: Path


def run_python(
    arguments: list[str], folder: Path, python: Path | None = None, **variables: str
) -> Cost:
    """By default with this interpreter and this copy of um2l."""
    usual = {"PYTHONPATH": str(PACKAGE.parent), "PYTHONDONTWRITEBYTECODE": ""}
    command, printed = [python or sys.executable, *arguments], folder / "printed.txt"
    environment = os.environ | _ONE_THREAD | usual | variables
    before, start = os.times(), time.perf_counter()
    with printed.open("w") as stream:
        subprocess.run(command, cwd=folder, env=environment, stdout=stream, check=True)
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), printed)
