"""Spare local jobs their imports, which take longer than most fits do.

One process imports the libraries, and forks a copy of itself for each job. It imports nothing of
um2l, so each job still starts afresh with the code on disk. It listens on a socket file in a
private folder, and ends with the process that started it.
"""

import gc
import importlib
import json
import os
import socket
import socketserver
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ADDRESS_VARIABLE = "UM2L_WARM_SOCKET"
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
_LIBRARIES = (
    "h5py",
    "matplotlib.figure",
    "pandas",
    "sklearn.cluster",
    "sklearn.impute",
    "sklearn.model_selection",
    "sklearn.neighbors",
    "sklearn.pipeline",
)

#: Takes a job's arguments, and returns why it failed, or nothing.
Job = Callable[[list[str]], str]


def delegate(arguments: list[str]) -> str | None:
    """The outcome of the job in a warm process, or None if there is none (yet) to take it."""
    if ADDRESS_VARIABLE not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[ADDRESS_VARIABLE])
        except OSError:
            return None
        connection.sendall(json.dumps([arguments, str(Path.cwd())]).encode() + b"\n")
        answer = connection.makefile().readline().strip()
    return json.loads(answer) if answer else "The job's process was killed, perhaps for memory."


def serve(address: str, job: Job) -> None:
    """Run jobs of one thread each."""
    parent = os.getppid()
    _load_libraries()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            arguments, folder = json.loads(self.rfile.readline())
            os.chdir(folder)
            _end_when_closed(self.connection)
            self.wfile.write(json.dumps(job(arguments)).encode() + b"\n")

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        max_children = request_queue_size = 1024  # Snakemake decides how many jobs run

        def service_actions(self) -> None:
            super().service_actions()
            if os.getppid() != parent:
                sys.exit()

    with suppress(KeyboardInterrupt), Server(address, Handler) as server:
        server.serve_forever()


def _load_libraries() -> None:
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in _THREAD_VARIABLES})
    for library in _LIBRARIES:
        importlib.import_module(library)
    importlib.import_module("numba").njit(lambda: 0)()  # most of Numba loads on first use
    gc.freeze()  # or a job that collects garbage would go through, and so copy, all of this


def _end_when_closed(connection: socket.socket) -> None:
    """A cancelled job must stop, even in compiled code. By default, SIGIO ends a process."""
    import fcntl  # which Windows lacks, though every job imports this module

    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    connection.sendall(b" ")  # fails if the job was cancelled before now
