"""The cache of compiled loops, which may spare a compilation but never changes or stops a fit.

Numba's own misses an edit to a callee in another file, and has an index that jobs which start
together can cross. Here each entry is one file, sealed with a hash of itself and of its sources.
A stale, torn or damaged entry breaks the seal and is compiled again, so no lock is needed.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from um2l\.([\w.]+) import", re.MULTILINE)
_SEAL_LENGTH = hashlib.sha256().digest_size


class SealedCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _hash_sources(Path(function.__code__.co_filename))
        self._stem = f"{function.__module__}.{function.__name__}"
        self._cache_file = self  # which Numba asks to `load` and `save`

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)

    def load(self, key: Any) -> Any:
        content = self._path(key).read_bytes()
        seal, entry = content[:_SEAL_LENGTH], content[_SEAL_LENGTH:]
        if seal != self._seal(entry):
            return None
        own_key, code = pickle.loads(entry)
        return code if own_key == key else None

    def save(self, key: Any, code: Any) -> None:
        entry = dumps((key, code))
        self._path(key).write_bytes(self._seal(entry) + entry)

    def _seal(self, entry: bytes) -> bytes:
        return hashlib.sha256(self._sources + entry).digest()

    def _path(self, key: Any) -> Path:
        """Numba's `key` holds the types of the arguments, and the processor."""
        name = hashlib.sha256(repr((key, numba.__version__, sys.version)).encode()).hexdigest()
        return Path(self.cache_path, f"{self._stem}.{name[:16]}.nbc")


@cache
def _hash_sources(file: Path) -> bytes:
    """Of `file`, and of all that it imports from the package at any depth."""
    sources: dict[Path, bytes] = {}
    pending = [file]
    while pending:
        if (path := pending.pop()) not in sources:
            sources[path] = path.read_bytes()
            for name in _IMPORT.findall(sources[path]):
                place = _PACKAGE.joinpath(*name.decode().split("."))
                pending += place.glob("*.py") if place.is_dir() else [place.with_suffix(".py")]
    return hashlib.sha256(b"".join(sorted(sources.values()))).digest()
