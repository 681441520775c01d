"""um2l beside Splink, on the splits of DBLP-ACM with unseen records that `matching` drew.

    make paper ARGS=matching
    python -m venv peer && peer/bin/pip install -r benchmarks/splink.txt
    .venv/bin/python benchmarks/against_splink.py peer/bin/python \
        results/matching/cases/dblp_acm_unseen/*.h5 > benchmarks/against_splink.csv

Each side runs twice, in a new process on one thread. One run scores all cross-table pairs, for the
average precision. The other is timed, from the CSV files to a file of matches, whose F1 is given.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score

from um2l import UM2LPairs
from um2l.experiments.matching.fit import cross_pairs, tables_in
from um2l.experiments.records import Case, read_cases

HERE = Path(__file__).absolute()
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def ours(task: str) -> None:
    old, new = (
        {side: pd.read_csv(f"{age}{side}.csv", index_col="id") for side in ("items", "other_items")}
        for age in ("", "new_")
    )
    model = UM2LPairs(**old, random_state=0, n_jobs=1).fit(pd.read_csv("known.csv"))
    if task == "all":
        pairs = cross_pairs(new)
        found = pd.DataFrame(pairs).assign(score=model.decision_function(pairs, **new))
    else:
        found = model.suggest(**new).query("probability >= @model.threshold_")
    found.to_csv("found.csv", index=False)


def measure(command: list[str], case: Case) -> dict[str, float]:
    """In the current folder."""
    unseen, linked = tables_in(case.given["unseen"]), case.truth["linked"]
    for prefix, tables in (("", tables_in(case.given)), ("new_", unseen)):
        for side, table in tables.items():
            table.to_csv(f"{prefix}{side}.csv", index_label="id")
    pd.DataFrame(case.given["pairs"], columns=["first", "second"]).to_csv("known.csv", index=False)
    pairs = pd.MultiIndex.from_arrays(cross_pairs(unseen).T)

    def scores(task: str) -> np.ndarray:
        subprocess.run([*command, task], check=True, env=os.environ | ONE_THREAD, stdout=sys.stderr)
        return pd.read_csv("found.csv", index_col=[0, 1]).iloc[:, 0].reindex(pairs).to_numpy()

    precision = average_precision_score(linked, scores("all"))  # this also fills the caches
    before = os.times()
    is_match, after = ~np.isnan(scores("matches")), os.times()
    return {
        "average_precision": precision,
        "f1": f1_score(linked, is_match),
        "processor_seconds": sum(after[2:4]) - sum(before[2:4]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="that of Splink's environment")
    parser.add_argument("cases", type=Path, nargs="+")
    arguments = parser.parse_args()
    commands = {
        "um2l": [sys.executable, str(HERE), "--ours"],
        "Splink": [str(arguments.python.absolute()), str(HERE.with_name("splink_matches.py"))],
    }
    rows = []
    for (_, seed), case in read_cases(arguments.cases).items():
        for name, command in commands.items():
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                rows.append({"method": name, "seed": seed} | measure(command, case))
    pd.DataFrame(rows).round(4).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--ours"]:
        ours(sys.argv[2])
    else:
        main()
