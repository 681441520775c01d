"""SHA-256 checksums, which pin every data file."""

import hashlib
from pathlib import Path


class DataError(Exception):
    """A data file is missing, or is not the file that the catalogue describes."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(path: Path, sha256: str, name: str | None = None) -> None:
    """Raise `DataError`, calling the file `name`, unless its checksum is `sha256`."""
    found = checksum(path)
    if found != sha256:
        raise DataError(f"{name or path} has the checksum {found}, but should have {sha256}.")
