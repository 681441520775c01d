"""The HDF5 files between the stages, each of which says how it was made."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from um2l import __version__
from um2l.datasets.checksums import checksum
from um2l.files.hdf5 import read_tree, write_tree

FORMAT_VERSION = 1
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "h5py")

Tree = dict[str, Any]


class Case(NamedTuple):
    """One seed's problem: what a method is `given`, and the `truth` that only scoring sees."""

    given: Tree
    truth: Tree


def write_record(path: Path, content: Tree, settings: Tree, inputs: Iterable[Path]) -> None:
    versions = {library: version(library) for library in _LIBRARIES}
    provenance = {
        "settings": settings,
        "inputs": [{"path": str(file), "sha256": checksum(file)} for file in inputs],
        "versions": {"python": platform.python_version(), "um2l": __version__, **versions},
        "machine": _describe_machine(),
    }
    write_tree(path, {"format_version": FORMAT_VERSION, "provenance": provenance, **content})


def _describe_machine() -> str:
    details = Path("/proc/cpuinfo")  # on Linux, `platform` does not know the processor's name
    named = re.search(r"model name\s*: (.+)", details.read_text() if details.exists() else "")
    processor = named[1] if named else platform.processor() or platform.machine()
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


def read_record(path: Path) -> Tree:
    record = read_tree(path)
    if record["format_version"] > FORMAT_VERSION:
        raise ValueError(f"{path} was written by a newer um2l. Upgrade, or delete the file.")
    return record


def read_cases(paths: Iterable[Path]) -> dict[tuple[str, int], Case]:
    """Cases by data set and seed."""
    return {
        (record["dataset"], int(seed)): Case(**case)
        for record in map(read_record, paths)
        for seed, case in record["seeds"].items()
    }


def read_runs(paths: Iterable[Path]) -> Iterable[tuple[tuple[str, str, int], Tree]]:
    """What was learned, by data set, method and seed, a file at a time."""
    for record in map(read_record, paths):
        for method, seeds in record["methods"].items():
            for seed, learned in seeds.items():
                yield (record["dataset"], method, int(seed)), learned


class FirstSeed(NamedTuple):
    """What figures show: the first seed, never a chosen one. Keys are data set, then method."""

    cases: dict[str, Case]
    runs: dict[tuple[str, str], Tree]

    @classmethod
    def read(cls, cases: Iterable[Path], runs: Iterable[Path]) -> FirstSeed:
        case_of = read_cases(cases)
        first = min(seed for _, seed in case_of)
        return cls(
            {dataset: case for (dataset, seed), case in case_of.items() if seed == first},
            {
                (dataset, name): run
                for (dataset, name, seed), run in read_runs(runs)
                if seed == first
            },
        )
