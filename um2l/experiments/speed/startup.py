"""Probes of new processes: compiling, the commands, and the workflow's own cost."""

import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from um2l.experiments.fingerprint import PACKAGE
from um2l.experiments.speed.processes import run_python
from um2l.experiments.speed.timing import Measures

_FIRST_FITS = """
from sklearn.datasets import load_wine
from um2l import UM2LClassifier, UM2LPairs
from um2l.datasets import make_linked_items
X, y = load_wine(return_X_y=True)
UM2LClassifier(random_state=0).fit(X, y).predict(X)
linked = make_linked_items(100, 2, random_state=0)
UM2LPairs(linked.items, random_state=0).fit(*linked.sample_pairs(600, random_state=0))
"""
_COMMANDS = {
    "--help": "",
    "examples": "",
    "fit": "customers.csv --id customer --pairs pairs.csv -o model.h5",
    "predict": "model.h5 --pairs pairs.csv",
    "explain": "model.h5 C001 C057",
    "neighbors": "model.h5 C001",
    "report": "model.h5 -o report.html",
    "run": "--dry-run",
}


def compiling() -> Measures:
    """Elapsed seconds of the first fits on a cold cache, and of the same fits once more."""
    found = {}
    for case, n_jobs in {"writable": 1, "read_only": 1, "parallel": 2}.items():
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "um2l")
            shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("*.nbi", "*.nbc"))
            if case == "read_only":
                _block_caches(copy)
            variables = {"XDG_CACHE_HOME": scratch, "NUMBA_CACHE_DIR": "", "PYTHONPATH": scratch}
            with ThreadPoolExecutor(n_jobs) as pool:
                jobs = [
                    pool.submit(_python, ["-c", _FIRST_FITS], scratch, variables)
                    for _ in range(n_jobs)
                ]
            found[case] = {
                "cold": max(job.result() for job in jobs),
                "warm": _python(["-c", _FIRST_FITS], scratch, variables),
            }
    return found


def commands() -> Measures:
    """Elapsed seconds, on the example tables."""
    with tempfile.TemporaryDirectory() as scratch:
        _python(["-c", _FIRST_FITS], scratch)
        return {
            name: {"seconds": _python(["-m", "um2l", name, *arguments.split()], scratch)}
            for name, arguments in _COMMANDS.items()
        }


def overhead(targets: list[str]) -> Measures:
    """A fresh run on one core, against the processor time that its jobs log."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["-m", "um2l", "run", *targets, "--cores", "1"]
        elapsed = _python(command, scratch)
        logs = "".join(log.read_text() for log in Path(scratch).glob("results/logs/**/*.log"))
        used = [float(seconds) for seconds in re.findall(r"Used (\S+) processor seconds", logs)]
    return {" ".join(targets): {"seconds": elapsed, "in_jobs": sum(used), "jobs": len(used)}}


def _block_caches(package: Path) -> None:
    """A file in place of each cache folder stops even the superuser, as permissions do not."""
    for module in list(package.rglob("__init__.py")):
        shutil.rmtree(module.with_name("__pycache__"), ignore_errors=True)
        module.with_name("__pycache__").touch()


def _python(arguments: list[str], folder: str, variables: dict[str, str] | None = None) -> float:
    return run_python(arguments, Path(folder), None, **variables or {}).elapsed
