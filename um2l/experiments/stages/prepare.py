"""Read a data set's files into HDF5."""

from pathlib import Path

from um2l.datasets.checksums import verify
from um2l.datasets.readers import READERS
from um2l.experiments.records import Tree, write_record


def run(files: list[Path], data: Path, checksums: list[str], reader: str, options: Tree) -> None:
    for file, sha256 in zip(files, checksums, strict=True):
        verify(file, sha256)  # a file put in place by hand has met no check yet
    content = {"data": READERS[reader](files, **options)}
    write_record(data, content, {"reader": reader, "options": options}, files)
