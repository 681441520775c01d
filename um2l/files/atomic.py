"""Replace a file only once its successor is complete."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    Success also removes the scratch files of other writers to `path`, as a killed one cannot.
    One that is still at work loses nothing but a race: its file counts as overwritten.
    """
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"Cannot write {path}: it exists and is not a regular file.")
    prefix = f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.partial."
    scratch = target.with_name(f"{prefix}{uuid.uuid4().hex}{target.suffix}")
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)  # a private file stays private
        yield scratch
        try:
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        except FileNotFoundError:
            if target.exists():
                return
            raise
        for other in target.parent.glob(f"{prefix}*"):
            with suppress(OSError):
                other.unlink()
    finally:
        scratch.unlink(missing_ok=True)
