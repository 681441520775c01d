"""One fit through Python, the command line and the workflow, on each kind of table."""

import json
from pathlib import Path
from shlex import split
from tempfile import TemporaryDirectory

from um2l.experiments.speed.inputs import KINDS, write_inputs
from um2l.experiments.speed.processes import run_python
from um2l.experiments.speed.timing import Measures

_FIT = """
import pandas as pd
from um2l import UM2LPairs
UM2LPairs(pd.read_csv("items.csv", index_col="id"), random_state=0).fit(pd.read_csv("links.csv"))
"""
_STUDIES = {"example": None, "timed": {"items": "items.csv", "id": "id", "pairs": "links.csv"}}
_JOBS = {
    "python": ["-c", _FIT],
    "command": split("-m um2l fit items.csv --id id --pairs links.csv -o model.h5"),
    "suggest": split("-m um2l suggest model.h5"),
    "workflow": split("-m um2l run studies --cores 1 --configfile study.json"),
}


def doors(sizes: list[int], seed: int) -> Measures:
    """Elapsed seconds of new processes. The smallest size first loads each kind's compiled code."""
    found = {}
    for kind in KINDS:
        _timed(kind, min(sizes), seed, ["command", "suggest"])
        for size in sizes:
            found[f"{kind}, {size:,}"] = _timed(kind, size, seed, list(_JOBS))
    return found


def _timed(kind: str, size: int, seed: int, jobs: list[str]) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), kind, size, seed)
        (folder / "study.json").write_text(json.dumps({"studies": _STUDIES}))
        return {job: run_python(_JOBS[job], folder).elapsed for job in jobs}
