"""Checks of parameters, whose errors name the parameter and what it may be."""

import math
import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import psutil

# By controller: the second version of control groups names none.
_CGROUP_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(name: str, value: Any, *words: str) -> None:
    """Accept a whole number from 1 up, or one of `words`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1
    _check(name, value, whole, "a whole number of at least 1", words)


def check_amount(name: str, value: Any, *words: str, zero: bool = False) -> None:
    """Accept a finite positive number, or one of `words`."""
    real = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    valid = real and (value > 0 or (zero and value == 0))
    _check(name, value, valid, "a number from 0 up" if zero else "a positive number", words)


def _check(name: str, value: Any, valid: bool, wanted: str, words: tuple[str, ...]) -> None:
    if not valid and not (isinstance(value, str) and value in words):
        raise ValueError(
            f"{name} must be {' or '.join([wanted, *map(repr, words)])}; got {value!r}."
        )


def check_memory(n_bytes: float, job: str, advice: str) -> None:
    total = min([psutil.virtual_memory().total, *_cgroup_limits(Path("/")), *_slurm_limits()])
    if n_bytes > total / 2:
        raise ValueError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory, more than half of the "
            f"{total / 1e9:,.1f} GB that this machine, container or job allows. {advice}"
        )


@cache
def _cgroup_limits(root: Path) -> list[int]:
    """Linux holds a container or a job to the limit of its control group, and of all above it."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if name := _CGROUP_FILES.get(controller):
                for level in Path(group.lstrip("/"), name).parents:
                    with suppress(OSError, ValueError):  # no limit is "max", or no file
                        file = root / "sys/fs/cgroup" / controller / level / name
                        limits.append(int(file.read_text()))
    return limits


def _slurm_limits() -> list[int]:
    """Some clusters poll a job's memory, and have no control groups. Zero is the whole node."""
    per_node, per_cpu, cpus = (
        int(text) if (text := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return [megabytes * 2**20 for megabytes in (per_node, per_cpu * cpus) if megabytes]
