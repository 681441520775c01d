"""What users pass to an estimator, checked: labels, weights, and constraints as positions."""

import sys
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import column_or_1d

from um2l.columns.reading import checked_kinds, type_table
from um2l.columns.table import TypedTable
from um2l.columns.two_tables import as_frames, two_of_ids, type_two
from um2l.files.graphs import undirected_entries
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_SHOWN = 3


class _MatrixPlaces(np.ndarray):
    """The places of an adjacency matrix's links: positions, even among items that have ids."""

    n_items: int


def read_training(
    constraints: Any, width: int, items: Any, column_kinds: Any = None
) -> tuple[Any, TypedTable, Array]:
    """The items to learn from, as given and typed, and `constraints` as positions among them."""
    named = as_constraint_array(constraints, width)
    if isinstance(getattr(items, "index", None), pd.MultiIndex):
        raise ValueError("Each item needs one id: join the levels of the MultiIndex into one.")
    if named.ndim == 3:
        items, rows = distinct_items(named)
        return items, type_table(items, column_kinds), rows
    if items is None:
        raise ValueError(
            "The constraints hold ids or positions, but there are no items to look them up in: "
            f"pass items=, or give the features themselves with shape (n, {width}, d)."
        )
    table = type_table(items, column_kinds)
    return items, table, locate(named, table, isinstance(constraints, Judgements))


def read_two_tables(
    pairs: Any, y: Any, items: Any, other_items: Any, column_kinds: Any
) -> tuple[TypedTable, Array, Any]:
    """Both as one typed table; `pairs` as positions in it; and `pairs`, for their weights."""
    if items is None:
        raise ValueError("other_items is the second of two tables: pass the first as items.")
    tables = as_frames(items, other_items)
    ids = [getattr(table, "index", pd.RangeIndex(table.shape[0])) for table in tables]
    if sparse.issparse(pairs):
        pairs = _across_matrix(sparse.coo_array(pairs), *map(len, ids))
    rows = locate(as_constraint_array(pairs, 2), two_of_ids(*ids), isinstance(pairs, Judgements))
    links = rows[_read_links(y, len(rows))[1]] - [0, len(ids[0])]
    return type_two(tables, links, checked_kinds(column_kinds)), rows, pairs


def _across_matrix(matrix: sparse.coo_array, *shape: int) -> Judgements:
    if matrix.shape != shape or not (matrix.data >= 0).all():
        raise ValueError(
            f"A matrix of links needs a row for each of items and a column for each of "
            f"other_items, {shape}, and weights of zero or more; got the shape {matrix.shape}."
        )
    rows = np.column_stack([matrix.row, shape[0] + matrix.col])
    return Judgements(rows, np.ones(len(rows), bool), matrix.data.astype(float))


def read_bare(constraints: Any, width: int, items: Any) -> tuple[TypedTable, Array] | None:
    """For items that have no features: a table of their ids, and `constraints` as its positions."""
    if isinstance(items, TypedTable):
        return None if items.names else (items, constraints.rows)
    named = as_constraint_array(constraints, width)
    if named.ndim == 3 or not (
        items is None or (isinstance(items, pd.DataFrame) and items.columns.empty)
    ):
        return None
    if pd.isna(named).any():
        raise ValueError(f"Row {pd.isna(named).any(axis=1).argmax()} lacks an item's id.")
    if items is not None:
        ids = items.index
    elif isinstance(named, _MatrixPlaces):
        ids = pd.RangeIndex(named.n_items)
    else:
        listed = constraints.nodes if _is_graph(constraints) else pd.unique(named.ravel()).tolist()
        ids = pd.Index(list(listed), tupleize_cols=False)
    return TypedTable.of_ids(ids), locate(named, TypedTable.of_ids(ids))


def label_pairs(
    given: Any, rows: Array, y: Any, sample_weight: Any
) -> tuple[Array, Judgements, Array]:
    """The (non-link, link) labels as the user spells them, the pairs that have any weight, and
    all the links. Pairs that were `given` as `Judgements` bring their labels and weights along.
    """
    classes, links = _read_links(given.links if isinstance(given, Judgements) else y, len(rows))
    weights = read_weights(given, sample_weight, len(rows))
    pairs = Judgements(rows, links, weights).counted()
    # Pairs of features name no items, so two equal rows may well be two of them.
    if (rows[:, 0] == rows[:, 1]).any() and as_constraint_array(given, 2).ndim == 2:
        pairs = pairs.without_self_links(partial(warnings.warn, stacklevel=4))
    return classes, pairs, rows[links]


def read_weights(given: Any, sample_weight: Any, count: int) -> Array:
    name = "sample_weight"
    if sample_weight is None:
        name = "The network's weights"
        if sparse.issparse(given):
            sample_weight = undirected_entries(given)[1]
        elif _is_graph(given):
            sample_weight = [weight for *_, weight in given.edges(data="weight", default=1)]
        else:
            return given.weights if isinstance(given, Judgements) else np.ones(count)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise ValueError(f"{name} must be finite, never negative, and not all zero.")
    return weights


def _read_links(y: Any, count: int) -> tuple[Array, Array]:
    if y is None:
        return np.array([0, 1]), np.ones(count, bool)
    labels = as_labels(y)
    if len(labels) != count:
        raise ValueError(f"There are {count} pairs, but y has {len(labels)} labels.")
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    seen = np.unique(labels).tolist()
    for unlinked in (0, -1):
        if set(seen) <= {unlinked, 1}:
            return np.array([unlinked, 1]).astype(labels.dtype), labels == 1
    raise ValueError(f"y must be 1/0, +1/-1 or True/False; got {seen[:5]}.")


def refuse_label_matrix(y: Any) -> None:
    shape = y.shape if hasattr(y, "shape") else np.asarray(y, dtype=object).shape
    if len(shape) == 2 and shape[1] > 1:
        raise ValueError(
            f"y should be a 1d array, with one class an item; got the shape {shape}. If it has a "
            "column of 1 and 0 for each label, link the items that share one: "
            "Y = scipy.sparse.csr_array(y, dtype=float); "
            "UM2LPairs(X).fit(scipy.sparse.triu(Y @ Y.T, 1))"
        )


def as_labels(y: Any) -> Array:
    """A vector without blanks, of the type that was given: scikit-learn makes Int64 a float."""
    plain = getattr(getattr(y, "dtype", None), "numpy_dtype", None)
    if plain is not None and plain.kind in "biu" and not pd.isna(y).any():
        y = y.to_numpy(plain)
    labels = column_or_1d(y, warn=True)
    blank = pd.isna(labels) | (np.isinf(labels) if labels.dtype.kind == "f" else False)
    if blank.any():
        raise ValueError(
            f"Input y contains NaN, None or infinity in {blank.sum():,} row(s), first at "
            f"position {blank.argmax()}: leave out the rows without a label."
        )
    return labels


def as_constraint_array(constraints: Any, width: int) -> Array:
    """(n, width) ids or positions, or (n, width, d) features."""
    name = "pairs" if width == 2 else "triplets"
    if width == 2 and (sparse.issparse(constraints) or _is_graph(constraints)):
        constraints = _edges_of(constraints)
    try:
        array = constraints.rows if isinstance(constraints, Judgements) else _as_array(constraints)
    except ValueError as error:
        raise ValueError(f"Each row of {name} must hold exactly {width} items.") from error
    if array.dtype.kind == "U" and not isinstance(constraints, np.ndarray):
        array = np.array(constraints, dtype=object)  # NumPy would turn [7, "a"] into text
    if array.ndim and not len(array):
        raise ValueError(f"There are no constraints: {name} is empty.")
    if array.ndim not in (2, 3) or array.shape[1] != width:
        is_square = width == array.ndim == 2 and len(array) == array.shape[1]
        hint = " Pass an adjacency matrix as scipy.sparse.csr_array(matrix)." if is_square else ""
        raise ValueError(
            f"{name} must have shape (n, {width}) for ids or positions, or (n, {width}, d) for "
            f"features; got {array.shape}.{hint}"
        )
    return array


def indexed_like(pairs: Any, answer: pd.DataFrame) -> pd.DataFrame:
    """So that an answer can be joined to the DataFrame that asked for it."""
    return answer.set_axis(pairs.index) if isinstance(pairs, pd.DataFrame) else answer


def _as_array(constraints: Any) -> Array:
    return constraints if isinstance(constraints, _MatrixPlaces) else np.asarray(constraints)


def _is_graph(given: Any) -> bool:
    networkx = sys.modules.get("networkx")  # whoever has a graph has imported it
    return networkx is not None and isinstance(given, networkx.Graph)


def _edges_of(network: Any) -> Array:
    """A graph's edges as its nodes, or an adjacency matrix's as positions."""
    if _is_graph(network):
        ends = (node for edge in network.edges() for node in edge)
        return np.fromiter(ends, dtype=object).reshape(-1, 2)
    if network.ndim != 2 or network.shape[0] != network.shape[1]:
        raise ValueError(f"An adjacency matrix must be square; got the shape {network.shape}.")
    if not (sparse.coo_array(network).data >= 0).all():
        raise ValueError("An adjacency matrix holds weights, which cannot be negative or NaN.")
    places = undirected_entries(network)[0].view(_MatrixPlaces)
    places.n_items = network.shape[0]
    return places


def distinct_items(features: Array) -> tuple[Any, Array]:
    """The distinct rows of an (n, width, d) array, and the (n, width) positions among them."""
    frame = pd.DataFrame(features.reshape(-1, features.shape[2])).infer_objects()
    positions, _ = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    table = frame.iloc[np.unique(positions, return_index=True)[1]].reset_index(drop=True)
    is_numeric = features.dtype.kind in "biuf"
    return table.to_numpy() if is_numeric else table, positions.reshape(features.shape[:2])


def locate(named: Array, table: TypedTable, by_position: bool = False) -> Array:
    """The positions of the items that `named` holds: by id, if the table has ids.

    Of two tables, the second column names items of the other, and all else those of the first.
    """
    if table.is_other is not None and not by_position:
        return _across(named, table)
    if isinstance(named, _MatrixPlaces):
        if named.n_items != len(table):
            raise ValueError(
                f"The adjacency matrix has {named.n_items:,} rows, but there are {len(table):,} "
                "items: it needs a row and a column for each, in their order."
            )
        return np.asarray(named)
    if (ids := table.ids) is None or by_position:
        return _checked_positions(named, len(table))
    if not ids.is_unique:
        raise ValueError(
            f"Item ids must be unique, but {_listed(ids[ids.duplicated()])} repeat(s)."
        )
    positions = ids.get_indexer(named.ravel()).reshape(named.shape)
    if (positions < 0).any():
        raise ValueError(
            f"Unknown item id(s): {_listed(named[positions < 0])}. "
            f"The items have ids such as {_listed(ids[:2])}."
        )
    return positions


def locate_ids(ids: Any, table: TypedTable) -> Array:
    """The positions of one item or several."""
    return locate(np.atleast_1d(np.asarray(ids, dtype=object)).ravel(), table)


def _across(named: Array, table: TypedTable) -> Array:
    if isinstance(named, _MatrixPlaces) or named.ndim > 2:
        raise ValueError(
            "With two tables, a pair is two ids: one of items, then one of other_items."
        )
    found = []
    for side, ids in enumerate(named.reshape(len(named), -1).T):
        rows = table.side(side)
        try:
            found.append(rows[locate(ids, TypedTable.of_ids(table.item_names[rows]))])
        except ValueError as error:
            raise ValueError(f"In {('items', 'other_items')[side]}: {error}") from None
    return np.column_stack(found).reshape(named.shape)


def _checked_positions(named: Array, n_items: int) -> Array:
    numbers = named
    if named.dtype.kind not in "iu":
        numbers = pd.to_numeric(named.ravel(), errors="coerce").reshape(named.shape).astype(float)
        whole = (numbers == np.floor(numbers)) & (named.dtype.kind not in "bUS")
        if not whole.all():
            raise ValueError(
                "When items is an array, constraints hold row positions, which are whole numbers; "
                f"got {_listed(named[~whole])}. To use ids, make them the index of a DataFrame."
            )
    outside = (numbers < 0) | (numbers >= n_items)
    if outside.any():
        raise ValueError(
            f"Position(s) {_listed(named[outside])} are out of range: the {n_items:,} items have "
            f"positions 0 to {n_items - 1}."
        )
    return numbers.astype(np.intp)


def _listed(values: Any) -> str:
    distinct = pd.Index(values).unique().tolist()
    more = f" and {len(distinct) - _SHOWN:,} more" if len(distinct) > _SHOWN else ""
    return ", ".join(map(repr, distinct[:_SHOWN])) + more
