"""Time um2l and Splink from two CSV files and some known matches to a file of the others."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from um2l.datasets.records import make_records
from um2l.experiments.matching.fit import cross_pairs, tables_in
from um2l.experiments.records import Case, read_cases
from um2l.experiments.speed.processes import run_python
from um2l.experiments.speed.timing import Measures, write_measures
from um2l.kernels.arrays import Array

_KNOWN_MATCHES, _WARM_UP_RECORDS = 2000, 30_000
_OURS = """
import sys
import pandas as pd
from um2l import UM2LPairs
def read(age):
    return {s: pd.read_csv(f"{age}{s}.csv", index_col="id") for s in ("items", "other_items")}
model = UM2LPairs(**read(""), random_state=0).fit(pd.read_csv("known.csv"))
asked = {} if sys.argv[1] == "rest" else read("new_")
if sys.argv[1] == "all":
    ids = [table.index for table in asked.values()]
    found = pd.MultiIndex.from_product(ids, names=["first", "second"]).to_frame(index=False)
    found["score"] = model.decision_function(found, **asked)
else:
    found = model.suggest(**asked, linked=True)
found.to_csv("found.csv", index=False)
"""


def run(cases: Path, environment: Path, measures: Path, records: int, seed: int) -> None:
    splink = environment.absolute() / "bin/python"
    splits = [_papers(case, splink) for case in read_cases([cases]).values()]
    found = {
        f"papers, {name}": pd.DataFrame([split[name] for split in splits]).mean().to_dict()
        for name in splits[0]
    }
    _records(min(records, _WARM_UP_RECORDS), seed, splink)
    found |= {f"records, {name}": each for name, each in _records(records, seed, splink).items()}
    write_measures(measures, "matching", found)


def _papers(case: Case, splink: Path) -> Measures:
    """A first run scores all pairs of the unseen records, and fills the caches."""
    unseen, linked, found = tables_in(case.given["unseen"]), case.truth["linked"], {}
    pairs = cross_pairs(unseen)
    with TemporaryDirectory() as scratch:
        tables = tables_in(case.given) | {f"new_{side}": table for side, table in unseen.items()}
        _write(folder := Path(scratch), tables, case.given["pairs"])
        for name, (command, python) in _sides("splink_papers.py", splink).items():
            run_python([*command, "all"], folder, python)
            scores = pd.read_csv(folder / "found.csv", index_col=[0, 1]).iloc[:, 0]
            scores = scores.reindex(pd.MultiIndex.from_arrays(pairs.T))
            found[name] = {
                "average_precision": average_precision_score(linked, scores),
                "seconds": run_python([*command, "matches"], folder, python).processor,
                "f1": _f1(folder, pairs[linked], known=pairs[:0]),
                "records": sum(map(len, tables.values())),
            }
    return found


def _records(count: int, seed: int, splink: Path) -> Measures:
    first, other, matches = make_records(count, random_state=seed)
    known, rest = np.split(np.random.default_rng(seed).permutation(matches), [_KNOWN_MATCHES])
    with TemporaryDirectory() as scratch:
        _write(folder := Path(scratch), {"items": first, "other_items": other}, known)
        return {
            name: {
                "seconds": run_python([*command, "rest"], folder, python).processor,
                "f1": _f1(folder, rest, known),
                "records": count,
            }
            for name, (command, python) in _sides("splink_records.py", splink).items()
        }


def _sides(script: str, splink: Path) -> dict[str, tuple[list[str], Path | None]]:
    return {
        "um2l": (["-c", _OURS], None),
        "Splink": (["-I", str(Path(__file__).with_name(script))], splink),
    }


def _write(folder: Path, tables: dict[str, pd.DataFrame], known: Array) -> None:
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index_label="id")
    pd.DataFrame(known, columns=["first", "second"]).to_csv(folder / "known.csv", index=False)


def _f1(folder: Path, matches: Array, known: Array) -> float:
    """Of the pairs that were found, leaving aside the `known` ones."""
    written = pd.read_csv(folder / "found.csv").iloc[:, :2].to_numpy()
    found, true, given = (set(map(tuple, each.tolist())) for each in (written, matches, known))
    return 2 * len(found & true) / (len(found - given) + len(true))
