"""Compiled loops, SIMD, threads and the compile cache: all that touches Numba's internals."""
