"""Threads that never change a result.

Work is cut into pieces that depend on the problem alone, each piece runs on one thread (BLAS
included), and callers add the pieces up in order.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from joblib import cpu_count, effective_n_jobs
from threadpoolctl import ThreadpoolController

_local = threading.local()


class _SerialBlas:
    """Holds BLAS, whose limit is process-wide, at one thread until its last user leaves."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> int:
        with self._lock:
            if not self._users:
                limits = [library.num_threads for library in _blas().lib_controllers]
                self._allowed = min(limits) if limits else cpu_count()
                self._limiter = _blas().limit(limits=1)
            self._users += 1
            return self._allowed

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limiter.restore_original_limits()


_serial_blas = _SerialBlas()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def use_threads(n_jobs: int | None) -> Iterator[None]:
    """Let `in_parallel` use `n_jobs` threads; None means as many as BLAS is allowed."""
    if getattr(_local, "active", False):
        yield
        return
    with _serial_blas as allowed:
        count = allowed if n_jobs is None else effective_n_jobs(n_jobs)
        pool = ThreadPoolExecutor(count - 1, initializer=_enter_worker) if count > 1 else None
        _local.active, _local.pool, _local.n_helpers = True, pool, count - 1
        try:
            yield
        finally:
            _local.active, _local.pool = False, None
            if pool is not None:
                pool.shutdown(cancel_futures=True)


def _enter_worker() -> None:
    _local.active = True


def in_parallel[Piece, Result](
    work: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> list[Result]:
    """Return `work(piece)` for each piece, in order. Nested calls run on their own thread.

    The caller works too, and takes the pieces of a helper that is slow to wake.
    """
    pool = getattr(_local, "pool", None)
    if pool is None or len(pieces) < 2:
        return [work(piece) for piece in pieces]
    waiting, results = deque(range(len(pieces))), {}

    def take_pieces() -> None:
        try:
            while (turn := _next(waiting)) is not None:
                results[turn] = work(pieces[turn])
        finally:
            waiting.clear()  # an error or an interrupt stops the others too

    helpers = [pool.submit(take_pieces) for _ in range(min(_local.n_helpers, len(pieces) - 1))]
    _local.pool = None
    try:
        take_pieces()
    finally:
        _local.pool = pool
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[turn] for turn in range(len(pieces))]


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
