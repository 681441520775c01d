"""How `suggest` grows with two generated tables, and how much of the exact list it finds.

    python benchmarks/suggestions.py 100000 1000000

The model learns from 4,000 other records. Each size runs in a process of its own, on one thread.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from um2l import UM2LPairs
from um2l.datasets import make_records

CHECKED = 100


def measure(n_records: int) -> dict[str, float]:
    first, second, matches = make_records(4000, random_state=0)
    model = UM2LPairs(first, other_items=second, n_jobs=1, random_state=0).fit(matches)
    first, second, matches = make_records(n_records, random_state=1)
    scenes, make_scene = [], model.fitted_.scene
    # The exact lists need every item's rivals, so they reuse those that `suggest` has found.
    vars(model.fitted_)["scene"] = lambda table: scenes.append(make_scene(table)) or scenes[-1]
    start = time.process_time()
    found = model.suggest(items=first, other_items=second)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    scene, shares = scenes[-1], []
    for row, listed in enumerate(found["candidate"].to_numpy().reshape(-1, 10)[:CHECKED]):
        others = scene.table.side(1)
        exact = scene.log_odds(np.column_stack([np.full(len(others), row), others]))
        shares.append(np.mean(exact[second.index.get_indexer(listed)] >= np.sort(exact)[-10]))
    is_match = pd.MultiIndex.from_frame(found[["item", "candidate"]]).isin(matches.tolist())
    return {
        "seconds": seconds,
        "peak GB": peak / 1e6,
        "of the exact ten": float(np.mean(shares)),
        "matches listed": is_match.sum() / len(matches),
        "matches first": is_match[::10].sum() / len(matches),
    }


if __name__ == "__main__":
    rows = {}
    for size in map(int, sys.argv[1:]):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            rows[size] = process.submit(measure, size).result()
    print(pd.DataFrame(rows).T.round(4).to_markdown())
