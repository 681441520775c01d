"""Networks as rows of edges: NetworkX's file formats, and sparse adjacency matrices."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar
from scipy import sparse

from um2l.files.cells import as_text
from um2l.files.ids import IdFinder
from um2l.files.tables import MAX_FILE_BYTES, check_limit
from um2l.kernels.arrays import Array

_FORMATS = {".graphml": "GraphML", ".gml": "GML", ".gexf": "GEXF", ".net": "Pajek"}


def is_graph_file(source: str | os.PathLike[str]) -> bool:
    return Path(source).suffix.lower() in _FORMATS


def read_graph(source: str | os.PathLike[str]) -> tuple[Any, pd.DataFrame]:
    """The graph, and a column for each way in which it names its nodes, the likeliest first."""
    import networkx

    path = Path(source)
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    kind = _FORMATS[path.suffix.lower()]
    options = {"label": None} if kind == "GML" else {}  # a GML node need not have a label
    try:
        graph = getattr(networkx, f"read_{kind.lower()}")(path, **options)
    except OSError, MemoryError:
        raise
    except Exception as error:  # the parsers let errors of any class through
        raise ValueError(f"It cannot be read as {kind}: {error}") from error
    if not graph.number_of_edges():
        raise ValueError(f"Read as {kind}, it has no edges.")
    names = {"id": list(graph)}
    for attribute in ("label", "name"):
        names[attribute] = [value for _, value in graph.nodes(data=attribute)]
    order = ["label", "name", "id"] if kind == "GML" else list(names)  # GML's ids only count
    return graph, pd.DataFrame(names, dtype=object)[order].apply(as_text)


def read_edges(
    source: str | os.PathLike[str], finders: list[IdFinder], notes: list[str]
) -> pd.DataFrame:
    """A graph file as an edge list of text: the two ends, then the edges' attributes."""
    graph, names = read_graph(source)
    naming = max(names, key=lambda way: sum(finder.share(names[way]) for finder in finders))
    if not any(finder.share(names[naming]) for finder in finders):
        naming = "id"
    if naming != "id":
        notes.append(f"The network's nodes are matched to the items by their {naming}.")
    name_of = dict(zip(graph, names[naming], strict=True))
    edges = [
        {"source": None, "target": None}
        | {key: value for key, value in attributes.items() if is_scalar(value)}
        | {"source": name_of[first], "target": name_of[second]}
        for first, second, attributes in graph.edges(data=True)
    ]
    cells = pd.DataFrame(edges, index=pd.RangeIndex(1, len(edges) + 1, name="edge"), dtype=object)
    # These formats leave out a weight of one.
    return cells.fillna({name: 1 for name in cells if name.lower() == "weight"}).apply(as_text)


def undirected_entries(adjacency: Any) -> tuple[Array, Array]:
    """Each linked pair of a square matrix once, with the larger weight of its two directions."""
    matrix = sparse.csr_array(adjacency, dtype=float)
    upper = sparse.triu(matrix.maximum(matrix.T), format="csr").sorted_indices().tocoo()
    linked = upper.data != 0
    return np.column_stack(upper.coords).astype(np.intp)[linked], upper.data[linked]
