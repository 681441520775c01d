"""Turn the catalogue's files into arrays.

These files are pinned by checksum, so the catalogue states their layout and nothing is guessed.
"""

import gzip
import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat

from um2l.datasets.ego_networks import read_ego_network
from um2l.datasets.matched_tables import read_matched_tables
from um2l.datasets.materials import read_materials
from um2l.datasets.networks import (
    read_citations,
    read_flights,
    read_friends,
    read_lawyers,
    read_orange_network,
    read_split_citations,
    read_streamers,
    read_subjects,
    read_whole_citations,
)
from um2l.datasets.pictures import read_pictures
from um2l.datasets.programmes import read_programmes
from um2l.datasets.subjects import read_papers

Data = dict[str, Any]


def read_labelled(
    files: Sequence[Path],
    separator: str = ",",
    label: int = -1,
    drop: Sequence[int] = (),
    codes: Mapping[str, float] | None = None,
) -> Data:
    """Stack the files' rows as features `X` (NaN where missing) and classes `y` from 0."""
    table = pd.concat([_read_cells(file, separator) for file in files])
    features = table.drop(columns=table.columns[[label, *drop]])
    X = features.replace(codes or {}).to_numpy(dtype=float)
    return {"X": X, **_classes(table.iloc[:, label])}


def read_texts(files: Sequence[Path]) -> Data:
    """`texts` and classes `y`, from Orange's format: three header lines, then class, tab, text."""
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()[3:] if line]
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return {"texts": list(texts), **_classes(pd.Series(labels))}


def read_view_files(files: Sequence[Path]) -> Data:
    """One view from each CSV file, which has a header and ends in a class column."""
    return _views([pd.read_csv(file).iloc[:, :-1].to_numpy(dtype=float) for file in files])


def read_view_columns(files: Sequence[Path], member: str, columns: Sequence[list[int]]) -> Data:
    """One view from each half-open range of columns of a zipped table; complete rows only."""
    with zipfile.ZipFile(files[0]) as archive:
        table = _parse(archive.read(member), ",")
    views = [table.iloc[:, start:stop].to_numpy(dtype=float) for start, stop in columns]
    complete = ~np.isnan(np.hstack(views)).any(axis=1)
    return _views([view[complete] for view in views])


def read_view_cells(files: Sequence[Path]) -> Data:
    """One view from each cell of the MATLAB variable `X`."""
    return _views([view.astype(float) for view in loadmat(files[0])["X"].ravel()])


def read_colour_shape(files: Sequence[Path]) -> Data:
    """Amid and Ukkonen's objects: two views, and each item's class in each."""
    objects = loadmat(files[0], squeeze_me=True)
    # The colour is stored as a number with two modes, one on each side of zero.
    attributes = np.array([objects["col"] > 0, objects["idx_shape"] == 2], dtype=int)
    return {**_views([objects["X_col"], objects["X_shape"]]), "attributes": attributes}


READERS: dict[str, Callable[..., Data]] = {
    "labelled": read_labelled,
    "texts": read_texts,
    "view_files": read_view_files,
    "view_columns": read_view_columns,
    "view_cells": read_view_cells,
    "colour_shape": read_colour_shape,
    "ego_network": read_ego_network,
    "programmes": read_programmes,
    "pictures": read_pictures,
    "lawyers": read_lawyers,
    "friends": read_friends,
    "streamers": read_streamers,
    "flights": read_flights,
    "citations": read_citations,
    "split_citations": read_split_citations,
    "whole_citations": read_whole_citations,
    "matched_tables": read_matched_tables,
    "subjects": read_subjects,
    "papers": read_papers,
    "orange_network": read_orange_network,
    "materials": read_materials,
}


def _classes(labels: pd.Series) -> Data:
    y, classes = pd.factorize(labels.str.strip(), sort=True)
    return {"y": y, "classes": list(classes)}


def _views(views: Sequence[Any]) -> Data:
    return {"views": {str(number): view for number, view in enumerate(views)}}


def _read_cells(file: Path, separator: str) -> pd.DataFrame:
    content = file.read_bytes()
    return _parse(gzip.decompress(content) if file.suffix == ".gz" else content, separator)


def _parse(content: bytes, separator: str) -> pd.DataFrame:
    """Read CSV, KEEL or ARFF rows as text. The last two mark headers by @ and comments by %."""
    rows = [line for line in content.splitlines() if not line.startswith((b"@", b"%"))]
    return pd.read_csv(
        io.BytesIO(b"\n".join(rows)),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        dtype=object,
        quotechar="'",
        skipinitialspace=True,
        na_values=["?"],
        keep_default_na=False,
    )
