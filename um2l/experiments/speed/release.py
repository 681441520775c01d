"""Two jobs beside an earlier release, which is taken from the checkout's history."""

import json
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from shlex import split
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from um2l.experiments.fingerprint import PACKAGE
from um2l.experiments.speed.inputs import write_inputs
from um2l.experiments.speed.processes import run_python
from um2l.experiments.speed.timing import Measures

_WARM_UP_ITEMS, _ITEMS_ASKED_ABOUT, _TURNS = 200, 1000, 3
_FIT = """
import time
import pandas as pd
from sklearn.metrics import roc_auc_score
from um2l import UM2LPairs
items, ends = pd.read_csv("items.csv", index_col="id"), ["first", "second"]
pairs, test, start = pd.read_csv("pairs.csv"), pd.read_csv("test.csv"), time.process_time()
model = UM2LPairs(items, random_state=0).fit(pairs[ends], pairs["linked"])
seconds = time.process_time() - start
print([seconds, float(roc_auc_score(test["linked"], model.decision_function(test[ends])))])
"""
_COMMAND = split("-m um2l fit items.csv --id id --pairs pairs.csv -o model.h5")


def embeddings(commit: str, items: int, seed: int) -> Measures:
    """A fit in Python, and the whole of `um2l fit`. A small table first loads the compiled code."""
    found = {}
    with _versions(commit) as versions:
        for name, (source, folder) in versions.items():
            for size in (_WARM_UP_ITEMS, items):
                write_inputs(folder, "embeddings", size, seed)
                command = run_python(_COMMAND, folder, PYTHONPATH=source).processor
            printed = run_python(["-c", _FIT], folder, PYTHONPATH=source).printed
            seconds, auc = json.loads(printed.read_text())
            found[name] = {"items": items, "python": seconds, "auc": auc, "command": command}
    return found


def predicting(commit: str, pairs: int, seed: int) -> Measures:
    """Each version answers with its own model of a mixed table. The median of some turns."""
    ends = np.random.default_rng(seed).integers(_ITEMS_ASKED_ABOUT, size=(pairs, 2))
    ask = split("-m um2l predict model.h5 --pairs asked.csv")
    with _versions(commit) as versions:
        for source, folder in versions.values():
            write_inputs(folder, "mixed", _ITEMS_ASKED_ABOUT, seed)
            ids = pd.read_csv(folder / "items.csv")["id"].to_numpy()[ends]
            pd.DataFrame(ids, columns=["first", "second"]).to_csv(folder / "asked.csv", index=False)
            run_python([*_COMMAND, "--folds", "0"], folder, PYTHONPATH=source)
        turns = [
            [run_python(ask, at, PYTHONPATH=source).processor for source, at in versions.values()]
            for _ in range(_TURNS)
        ]
    medians = zip(versions, np.median(turns, axis=0), strict=True)
    return {name: {"pairs": pairs, "seconds": seconds} for name, seconds in medians}


@contextmanager
def _versions(commit: str) -> Iterator[dict[str, tuple[str, Path]]]:
    """Where each version's package lies, and a folder for its files."""
    command = ["git", "-C", str(PACKAGE.parent), "archive", commit, "um2l"]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    with TemporaryDirectory() as source, TemporaryDirectory() as one, TemporaryDirectory() as other:
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(source)
        yield {"now": (str(PACKAGE.parent), Path(one)), "release": (source, Path(other))}
