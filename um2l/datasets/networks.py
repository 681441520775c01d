"""Real networks whose items have attributes.

Each reader gives `items`, the raw table as `pack_items` stores it, and `links`, which holds each
undirected link once, as positions in that table.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.datasets.item_tables import pack_items

_LAWYER_CODES = ("status", "gender", "office", "practice", "lawschool")
_AIRPORT_CODE = 4
_AIRPORT_COLUMNS = {
    3: "country",
    6: "latitude",
    7: "longitude",
    8: "altitude",
    9: "utc_offset",
    10: "dst",
}


def network(items: Any, ends: np.ndarray) -> dict[str, Any]:
    """Links lose their direction, their repeats, and those of an item with itself."""
    if isinstance(items, pd.DataFrame):
        items = items.reset_index(drop=True)
    links = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1), axis=0)
    return {"items": pack_items(items), "links": links.astype(np.int32)}


def read_lawyers(files: Sequence[Path]) -> dict[str, Any]:
    """From Lazega's table of attributes and a 0/1 matrix."""
    lawyers = pd.read_csv(files[0], index_col=0).astype(dict.fromkeys(_LAWYER_CODES, "category"))
    return network(lawyers, np.argwhere(np.loadtxt(files[1])))


def read_friends(files: Sequence[Path]) -> dict[str, Any]:
    """From SNAP's `.feat`, `.edges` and `.featnames`. Friends with no friendship are left out."""
    names = [line.split(" ", 1)[1] for line in files[2].read_text("utf-8").splitlines()]
    profiles = pd.read_csv(files[0], sep=" ", header=None, index_col=0).set_axis(names, axis=1)
    return _linked_part(profiles.astype(np.int8), np.loadtxt(files[1], dtype=int, ndmin=2))


def read_streamers(files: Sequence[Path]) -> dict[str, Any]:
    """From MUSAE's table of Twitch users, and its edges, which name their `new_id`."""
    users = pd.read_csv(files[0], index_col="new_id").drop(columns="id")
    return network(users, _positions(users, pd.read_csv(files[1]).to_numpy()))


def read_flights(files: Sequence[Path]) -> dict[str, Any]:
    """From OpenFlights' airports and routes. Airports with no route are left out."""
    airports, routes = (
        pd.read_csv(file, header=None, na_values=[r"\N"], keep_default_na=False) for file in files
    )
    airports = airports.dropna(subset=_AIRPORT_CODE).set_index(_AIRPORT_CODE)
    airports = airports[list(_AIRPORT_COLUMNS)].rename(columns=_AIRPORT_COLUMNS)
    return _linked_part(airports, routes[[2, 4]].to_numpy())


def read_citations(files: Sequence[Path]) -> dict[str, Any]:
    """From Shchur's archive, which holds the CSR parts of the words and of the citations."""
    with np.load(files[0]) as archive:
        words, citations = (
            sparse.csr_array(
                tuple(archive[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(archive[f"{name}_shape"]),
            )
            for name in ("attr", "adj")
        )
    return network(words, np.column_stack(citations.nonzero()))


def read_split_citations(files: Sequence[Path]) -> dict[str, Any]:
    """From DEAL's words, training items and pairs. `links` are its training links alone.

    `split` has the positions of the training items, the test pairs, and which of those are links.
    """
    seen = np.unique(np.load(files[1]))
    with np.load(files[2]) as archive:
        training, links, non_links = archive["arr_0"], archive["arr_3"], archive["arr_4"]
    pairs = np.vstack([links, non_links])
    split = {"seen": seen, "pairs": pairs, "linked": np.arange(len(pairs)) < len(links)}
    return network(sparse.csr_array(sparse.load_npz(files[0])), seen[training]) | {"split": split}


def read_whole_citations(files: Sequence[Path]) -> dict[str, Any]:
    """From DEAL's sparse matrices of the words and of all citations."""
    words, citations = (sparse.csr_array(sparse.load_npz(file)) for file in files)
    return network(words, np.column_stack(citations.nonzero()))


def read_subjects(files: Sequence[Path]) -> dict[str, Any]:
    """From AAAI's accepted papers. Two are linked if they share one of their `groups`."""
    papers = pd.read_csv(files[0], encoding_errors="replace")
    subjects = papers["groups"].str.get_dummies("\n").to_numpy()
    return network(papers[["title", "keywords", "abstract"]], np.argwhere(subjects @ subjects.T))


def read_orange_network(files: Sequence[Path], drop: Sequence[str] = ()) -> dict[str, Any]:
    """From Orange's table, with its three header lines, and a Pajek file that counts from 1."""
    items = pd.read_csv(
        files[0], sep="\t", skiprows=[1, 2], na_values=["?", ""], keep_default_na=False
    )
    edges = re.split(r"(?im)^\*edges.*$", files[1].read_text("utf-8"))[1]
    ends = np.loadtxt(edges.strip().splitlines(), dtype=int, usecols=(0, 1), ndmin=2)
    return network(items.drop(columns=list(drop)), ends - 1)


def _positions(items: pd.DataFrame, ends: np.ndarray) -> np.ndarray:
    return items.index.get_indexer(ends.ravel()).reshape(-1, 2)


def _linked_part(items: pd.DataFrame, ends: np.ndarray) -> dict[str, Any]:
    """The links between two different items of the table, and the items that have one."""
    rows = _positions(items, ends)
    rows = rows[(rows >= 0).all(axis=1) & (rows[:, 0] != rows[:, 1])]
    kept, rows = np.unique(rows, return_inverse=True)
    return network(items.iloc[kept], rows)
