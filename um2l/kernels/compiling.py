"""How loops are compiled and cached.

No loop may both store to an array and add up floats. Such a loop falls back on scalars whenever two
of its arrays happen to lie close in memory, which adds in another order and so changes the result.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

from um2l.kernels.arrays import Array

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the result beside the source or in the user's cache."""
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # neither place can be written to
        return njit(function, **_OPTIONS)


def subroutine(function: Callable[..., Any]) -> Any:
    """For compiled callers alone, which keep its code with their own. It compiles sooner."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return njit(function, **options)


@subroutine
def sum_before(values: Array, stop: int) -> Any:
    total = values.dtype.type(0)
    for at in range(stop):
        total += values[at]
    return total
