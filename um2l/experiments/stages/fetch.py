"""Download one file of the catalogue."""

from pathlib import Path

from um2l.datasets.download import Source, fetch


def run(file: Path, source: Source, wheel_cache: str, mirror: str | None) -> None:
    fetch(source, file, Path(wheel_cache), Path(mirror).expanduser() if mirror else None)
