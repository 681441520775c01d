"""The comparers that each kind of column offers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from um2l.comparisons.base import WIDE, Comparer
from um2l.comparisons.categories import CategoryComparer
from um2l.comparisons.cells import Cells
from um2l.comparisons.numbers import NumberComparer
from um2l.comparisons.overlaps import OverlapComparer
from um2l.comparisons.points import EuclideanComparer, SphereComparer
from um2l.kernels.arrays import Array, Features, dense
from um2l.kernels.sharing import for_each

#: So many columns of numbers are compared one by one, and half as many sparse or 0/1 columns,
#: which offer more comparisons. The others still count in the plain distance and in the view.
_MOST_NUMBERS = 256
#: In a column that is zero in nearly all rows, a zero means that something is absent.
_SPARSE_BELOW = 0.25
#: In standard errors. If most columns agree this much, only those that stand out count.
_PLAIN_AGREEMENT = 3


def comparers_for(cells: Cells, links: Array, others: Array, standardize: bool) -> list[Comparer]:
    """`links` and `others` are pairs, which pick the columns of a very wide table."""
    comparers = list(_of_numbers(cells, links, others, standardize))
    texts = [column for column in cells.table.columns if column.kind == "text"]
    for column in cells.table.columns:
        at = cells.positions_of(column)
        if hasattr(column, "categorical"):
            comparers.append(CategoryComparer.fit(at, cells))
        elif hasattr(column, "points"):
            comparers.append(SphereComparer.fit(at, cells))
        elif column.kind == "vector":
            comparers.append(EuclideanComparer.fit(at, cells, standardize=False))
        elif column.kind == "tags":
            comparers.append(OverlapComparer.fit(at, cells, "words", is_topical=True))
        elif column.kind == "text":
            comparers.append(OverlapComparer.fit(at, cells, "words", is_topical=len(texts) == 1))
            cuts = ("pieces", "digits") if cells.column(at[0]).is_short else ()
            comparers += [OverlapComparer.fit(at, cells, cut, is_topical=False) for cut in cuts]
    if len(texts) > 1:  # what one table has in its title, another may have in its description
        at = np.concatenate([cells.positions_of(column) for column in texts])
        comparers.append(OverlapComparer.fit(at, cells, "words", is_topical=True))
        comparers.append(OverlapComparer.fit(at, cells, "digits", is_topical=False))
    return comparers


def _of_numbers(cells: Cells, links: Array, others: Array, standardize: bool) -> Iterator[Comparer]:
    if not len(cells.numeric):
        return
    values = cells.numbers(cells.numeric)
    if isinstance(values, np.ndarray):
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        filled = np.nan_to_num(values)
    else:
        varies, filled = np.ravel(dense(values.max(axis=0)) > dense(values.min(axis=0))), values
    n_filled, n_ones = (filled != 0).sum(axis=0), (filled == 1).sum(axis=0)
    is_sparse = (n_filled == n_ones) | (n_filled < _SPARSE_BELOW * values.shape[0])
    for group, most in ((~is_sparse, _MOST_NUMBERS), (is_sparse, _MOST_NUMBERS // 2)):
        columns = cells.numeric[varies & group]
        if len(columns) > 1 and group is is_sparse:
            yield OverlapComparer.fit(columns, cells, "values", is_topical=True)
        elif len(columns) > 1:
            yield EuclideanComparer.fit(columns, cells, standardize)
        if len(columns) > most:
            agreement = _agreement(cells.numbers(columns), group is is_sparse, links, others)
            usual = np.median(agreement)
            spread = 1.5 * np.median(np.abs(agreement - usual))
            if usual > _PLAIN_AGREEMENT:  # as in an embedding, where the view serves them all
                most = min(most, max(WIDE, np.sum(agreement > usual + 2 * spread)))
            columns = np.sort(columns[np.argsort(-agreement, kind="stable")[:most]])
        yield from for_each(
            partial(NumberComparer.fit, cells=cells), [*columns[:, None]], len(cells.table)
        )


def _agreement(values: Features, is_sparse: bool, links: Array, others: Array) -> Array:
    """How much more each column covaries across the links, in standard errors."""
    if is_sparse:
        values = sparse.csr_array(values)
        values.data = np.nan_to_num(values.data)
    else:
        values = dense(values) - np.nanmean(dense(values), axis=0)
        values = np.nan_to_num(values / np.nanmax(np.abs(values), axis=0)).astype(np.float32)
    signs = np.repeat([1 / len(links), -1 / len(others)], [len(links), len(others)])
    shape = (values.shape[0],) * 2
    contrast = sparse.csr_array((signs, np.vstack([links, others]).T), shape, values.dtype)
    squares = values * values
    variances = (squares * (contrast * contrast @ squares)).sum(axis=0)
    return np.asarray((values * (contrast @ values)).sum(axis=0) / np.sqrt(variances + 1e-30))
