"""Score every run of an experiment, into one long table."""

import csv
import pkgutil
from pathlib import Path

from um2l.experiments.records import read_cases, read_runs
from um2l.files.atomic import atomic_path


def run(cases: list[Path], runs: list[Path], scores: Path, function: str) -> None:
    score = pkgutil.resolve_name(function)
    case_of = read_cases(cases)
    with atomic_path(scores) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["dataset", "method", "seed", "measure", "value"])
        rows = []
        for (dataset, method, seed), learned in read_runs(runs):
            measures = score(learned, case_of[dataset, seed])
            measures["fit_seconds"] = learned["fit_seconds"]
            rows += [(dataset, method, seed, name, float(v)) for name, v in measures.items()]
        table.writerows(sorted(rows))  # the same order for any size of block
