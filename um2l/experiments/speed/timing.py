"""The clock, and the small files in which each job leaves what it measured."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from um2l.files.atomic import atomic_path

#: Values by subject, and then by measure.
type Measures = dict[str, dict[str, float]]


def in_turns(
    *calls: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each call's median seconds, after one to warm up. Turns even out the load."""
    seconds = np.empty((1 + repeats, len(calls)))
    for turn, which in np.ndindex(seconds.shape):
        start = clock()
        calls[which]()
        seconds[turn, which] = clock() - start
    return [float(median) for median in np.median(seconds[1:], axis=0)]


def write_measures(path: Path, group: str, measures: Measures) -> None:
    rows = [
        (group, subject, name, float(value))
        for subject, values in measures.items()
        for name, value in values.items()
    ]
    with atomic_path(path) as scratch:
        table = pd.DataFrame(rows, columns=["group", "subject", "measure", "value"])
        table.to_csv(scratch, index=False)
