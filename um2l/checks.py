"""Checks of parameters, whose errors name the parameter and what it may be."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import psutil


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
    total = psutil.virtual_memory().total
    if n_bytes > total / 2:
        raise ValueError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory, more than half of this "
            f"machine's {total / 1e9:,.0f} GB. {advice}"
        )
