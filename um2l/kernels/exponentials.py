"""exp and log for compiled loops, which a call into the C library would keep from vectorising.

They are series, good to a few units in the last place of float32 or float64.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

# Without "reassoc", so that the compiler keeps the two parts of ln 2 apart.
_INLINED: Any = {"fastmath": {"contract"}, "error_model": "numpy", "forceinline": True}
_LN2_HEAD, _LN2_TAIL = 355 / 512, -2.1219444005469058e-4
_TERMS_OF_EXP, _TERMS_OF_LOG = {32: 8, 64: 14}, {32: 5, 64: 10}


def exp(x: Any) -> Any:
    """For x between -87 and 88."""
    return math.exp(x)


def log(x: Any) -> Any:
    """For x that is positive, finite and not subnormal."""
    return math.log(x)


@overload(exp, jit_options=_INLINED)
def _compiled_exp(x):  # type: ignore[no-untyped-def]  # Numba compares the signatures
    real, whole, mantissa = _layout(x.bitwidth)
    terms = tuple(real(1 / math.factorial(n)) for n in range(_TERMS_OF_EXP[x.bitwidth]))[::-1]
    one = real(1).view(whole)

    def by_series(x):  # type: ignore[no-untyped-def]
        doublings = np.floor(x * real(1 / math.log(2)) + real(0.5))
        rest, series = x - doublings * real(_LN2_HEAD) - doublings * real(_LN2_TAIL), real(0)
        for term in terms:
            series = series * rest + term
        return series * whole(one + (np.int32(doublings) << mantissa)).view(real)

    return by_series


@overload(log, jit_options=_INLINED)
def _compiled_log(x):  # type: ignore[no-untyped-def]
    real, whole, mantissa = _layout(x.bitwidth)
    terms = tuple(real(2 / (2 * n + 1)) for n in range(_TERMS_OF_LOG[x.bitwidth]))[::-1]
    root_half = real(math.sqrt(0.5)).view(whole)

    def by_series(x):  # type: ignore[no-untyped-def]
        bits = real(x).view(whole)
        doublings = np.int32(whole(bits - root_half) >> mantissa)
        near_one = whole(bits - (doublings << mantissa)).view(real)
        t, series = (near_one - real(1)) / (near_one + real(1)), real(0)
        for term in terms:
            series = series * (t * t) + term
        return t * series + real(doublings) * real(math.log(2))

    return by_series


def _layout(bits: int) -> tuple[Callable[..., Any], Callable[..., Any], int]:
    """The float and the integer of this size, and the bits of the float's mantissa."""
    real = np.dtype(f"float{bits}")
    return real.type, np.dtype(f"int{bits}").type, int(np.finfo(real).nmant)
