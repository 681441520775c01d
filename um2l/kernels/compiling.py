"""How loops are compiled and cached."""

from collections.abc import Callable
from typing import Any

from numba import njit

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
