"""How loops are compiled and cached.

No loop may both store to an array and add up floats. Such a loop falls back on scalars whenever two
of its arrays happen to lie close in memory, which adds in another order and so changes the result.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit

from um2l.kernels.arrays import Array
from um2l.kernels.caching import SealedCache

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, and keep the result beside the source or in the user's cache."""
    loop: Any = njit(function, **_OPTIONS)
    with suppress(RuntimeError, OSError):  # neither can be written to, or there is no source
        loop._cache = SealedCache(function)
    return loop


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
