"""The `um2l` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from um2l.cli.arguments import parse
from um2l.cli.messages import tell


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = parse(sys.argv[1:] if argv is None else list(argv))
    module, function = arguments.handler.split(".")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
            status = getattr(_load(module), function)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        tell("interrupted")
        return 130
    except Exception as error:
        if os.environ.get("UM2L_DEBUG"):
            raise
        tell(f"error: {_cause(error)}")
        return 1
    return status or 0


def _load(module: str) -> ModuleType:
    """Looking for garbage in the libraries, as they load and at exit, takes a third of a query."""
    gc.disable()
    try:
        return import_module(f"um2l.cli.{module}")
    finally:
        gc.freeze()
        gc.enable()


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return f"There is not enough memory: use fewer rows or columns. {error}"
    if isinstance(error, ValueError | OSError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (UM2L_DEBUG=1 shows where)"
