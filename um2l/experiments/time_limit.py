"""Run a fit in a process of its own, so that a time limit can stop even compiled code."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection


def within_time_limit[Result](work: Callable[[], Result], seconds: float) -> Result | None:
    """The result of `work`, or None if it was stopped after `seconds` of processor time.

    Any other end without a result, be it an exception or a signal, is an error. Only Linux
    can safely fork here: elsewhere `work` runs to its end, and a late result is dropped.
    """
    if sys.platform != "linux":
        start = time.process_time()
        result = work()
        return result if time.process_time() - start <= seconds else None
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, seconds, sender), daemon=True)
    with receiver:
        with sender:
            child.start()
        try:
            result, failure = receiver.recv()
        except EOFError:
            child.join()
            if child.exitcode == -signal.SIGPROF:
                return None
            result, failure = None, f"its process ended with status {child.exitcode}"
    child.join()
    if failure:
        raise RuntimeError(f"The fit crashed: {failure}")
    return result


def _serve[Result](work: Callable[[], Result], seconds: float, sender: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # which ends the process
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        result = work()
    except Exception as error:
        sender.send((None, f"{type(error).__name__}: {error}"))
        raise
    signal.setitimer(signal.ITIMER_PROF, 0)
    sender.send((result, None))


def _end_with_parent() -> None:
    """A cancelled job is killed outright, so it cannot end its child."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
