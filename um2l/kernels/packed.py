"""Products of four rows at a time with a pack: a few hundred items, laid out feature by feature.

BLAS would copy both sides for every product, write a large result out of the cache, and could not
skip features.
"""

import numpy as np
from numba import config
from numba.core.codegen import get_host_cpu_features

from um2l.kernels.arrays import Array, aligned
from um2l.kernels.compiling import subroutine
from um2l.kernels.simd import WIDTH, load, spread, store, total

QUARTET = 4
#: No power of two, or a pack's rows would compete for the same places in the cache.
PACK = 18 * WIDTH

_TARGET = vars(config)["CPU_FEATURES"] or get_host_cpu_features()
#: Only AVX-512 has the registers for eight sums of sixteen, and with four BLAS is as quick.
BEATS_BLAS = "+avx512f" in _TARGET
_VECTORS = (0, 0) if BEATS_BLAS else (0,)
_STRIDE = WIDTH * len(_VECTORS)


def empty_packs(n_items: int, n_features: int, dtype: np.dtype) -> Array:
    """(packs, features, PACK), with zeros past the last item."""
    packs = aligned((-(-n_items // PACK), n_features, PACK), dtype)
    packs[-1:] = 0
    return packs


@subroutine
def project(
    rows: Array, pack: Array, features: Array, squared: bool, out: Array, first: int
) -> None:
    """rows @ pack, or its square, on `features` alone, into the columns `first` onward."""
    for s in range(0, PACK, _STRIDE):
        a = b = c = d = spread(pack.dtype.type(0), _VECTORS)
        for f in features:
            values = load(pack, (f, s), _STRIDE, _VECTORS)
            values = values * values if squared else values
            a = a + spread(rows[0, f], _VECTORS) * values
            b = b + spread(rows[1, f], _VECTORS) * values
            c = c + spread(rows[2, f], _VECTORS) * values
            d = d + spread(rows[3, f], _VECTORS) * values
        store(out, (0, first + s), _STRIDE, a)
        store(out, (1, first + s), _STRIDE, b)
        store(out, (2, first + s), _STRIDE, c)
        store(out, (3, first + s), _STRIDE, d)


@subroutine
def project_back(forces: Array, pack: Array, features: Array, squared: bool, out: Array) -> None:
    """Add forces @ pack', or its square, to `out`, on `features` alone."""
    for f in features:
        a = b = c = d = spread(pack.dtype.type(0))
        for s in range(0, PACK, WIDTH):
            values = load(pack, (f, s), WIDTH)
            values = values * values if squared else values
            a = a + load(forces, (0, s), WIDTH) * values
            b = b + load(forces, (1, s), WIDTH) * values
            c = c + load(forces, (2, s), WIDTH) * values
            d = d + load(forces, (3, s), WIDTH) * values
        out[0, f] += total(a)
        out[1, f] += total(b)
        out[2, f] += total(c)
        out[3, f] += total(d)
