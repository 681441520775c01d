"""exp and log for compiled loops, which a call into the C library would keep from vectorising.

In float32 they are polynomials, good to a few units in the last place; float64 takes the
library's. As with `lanes`, delete the `__pycache__` folders after an edit.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

_F, _I = np.float32, np.int32
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_ROOT_HALF_BITS = int(_F(math.sqrt(0.5)).view(_I))
# Without "reassoc", so that the compiler keeps the two parts of ln 2 apart.
_INLINED: Any = {"fastmath": {"contract"}, "error_model": "numpy", "forceinline": True}


def exp(x: Any) -> Any:
    """For x between -87 and 88."""
    return math.exp(x)


def log(x: Any) -> Any:
    """For x that is positive, finite and not subnormal."""
    return math.log(x)


def _single_exp(x):  # type: ignore[no-untyped-def]  # Numba compares the signatures
    halvings = np.floor(x * _F(1 / math.log(2)) + _F(0.5))
    r = x - halvings * _F(0.693359375) + halvings * _F(2.12194440e-4)
    tail = _F(1 / 24) + r * (_F(1 / 120) + r * (_F(1 / 720) + r * _F(1 / 5040)))
    series = _F(1) + r * (_F(1) + r * (_F(1 / 2) + r * (_F(1 / 6) + r * tail)))
    return series * _I((_I(halvings) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(_F)


def _single_log(x):  # type: ignore[no-untyped-def]
    bits = _F(x).view(_I)
    doublings = _I(_I(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS)
    near_one = _I(bits - (doublings << _MANTISSA_BITS)).view(_F)
    t = (near_one - _F(1)) / (near_one + _F(1))
    u = t * t
    twice_artanh = t * (_F(2) + u * (_F(2 / 3) + u * (_F(2 / 5) + u * (_F(2 / 7) + u * _F(2 / 9)))))
    return twice_artanh + _F(doublings) * _F(math.log(2))


@overload(exp, jit_options=_INLINED)
def _compiled_exp(x):  # type: ignore[no-untyped-def]
    return _single_exp if x == types.float32 else lambda x: math.exp(x)


@overload(log, jit_options=_INLINED)
def _compiled_log(x):  # type: ignore[no-untyped-def]
    return _single_log if x == types.float32 else lambda x: math.log(x)
