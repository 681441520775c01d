"""The internal scale of the features, on which alpha is defined."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array, Features, dense, scale_columns, spans, squared_lengths
from um2l.solvers.starts import TYPICAL_DISTANCE

_ROWS_FOR_MEDIAN = 2048
_CELLS_PER_BLOCK = 2**21
# A column that is at one value in more than 3 rows of 4 is not blown up to unit variance.
_RARE_SHARE = 0.25
_VARIANCE_OF_A_BLOCK = 2  # as much as all the indicators of a category have


@dataclass(frozen=True)
class FeatureSpace:
    """internal = (encoded[:, kept] - centres) x factors. Constant columns are not kept.

    `means` and `variances` are those of the internal features; `sources` names the user's
    column behind each.
    """

    n_encoded: int
    is_sparse: bool
    kept: Array
    sources: Array
    centres: Array
    factors: Array
    means: Array
    variances: Array

    @classmethod
    def fit(
        cls,
        encoded: Features,
        sources: Array,
        compact: bool = False,
        standardize: bool = True,
        of_one_unit: Sequence[int] = (),
    ) -> Self:
        """Scale each feature, or all by one factor, to a variance of about one.

        The features of each source in `of_one_unit` keep their proportions, and count as one.
        If `compact`, they are then shrunk so that M = I gives the typical distance.
        """
        is_sparse = not isinstance(encoded, np.ndarray)
        describe = _describe_sparse if is_sparse else _describe_dense
        centres, offsets, deviations, unusual = describe(encoded)
        kept = np.flatnonzero(deviations > 1e-15 * np.abs(centres) + 1e-300)
        if not len(kept):
            raise ValueError("Every feature is constant, so the items cannot be told apart.")
        spreads = np.sqrt(np.minimum(unusual[kept] / _RARE_SHARE, 1))
        # Two categories differ in two indicators, and should count as one feature.
        spreads /= np.sqrt(np.minimum(np.bincount(sources[kept])[sources[kept]], 2))
        for source in of_one_unit:
            if (own := sources[kept] == source).any():
                spreads[own] = deviations[kept][own] / np.linalg.norm(deviations[kept][own])
                spreads[own] *= np.sqrt(min(own.sum() / 2, _VARIANCE_OF_A_BLOCK))
        if not standardize:
            spreads = deviations[kept] / deviations[kept].max()
            spreads /= np.sqrt(np.mean(spreads**2))
        if compact:
            spreads *= np.sqrt(TYPICAL_DISTANCE / (2 * spreads @ spreads))
        factors = spreads / deviations[kept]
        return cls(
            n_encoded=encoded.shape[1],
            is_sparse=is_sparse,
            kept=kept,
            sources=sources[kept],
            centres=centres[kept],
            factors=factors,
            means=offsets[kept] * factors,
            variances=spreads**2,
        )

    def scale(self, encoded: Features, dtype: type = np.float64) -> Features:
        """Internal features, centred in float64 whatever `dtype` is. Blanks stay NaN."""
        if self.is_sparse:
            rows = sparse.csr_array(encoded, dtype=np.float64)[:, self.kept]
            if np.isnan(rows.data).any():
                raise ValueError("A model of sparse features takes no NaN: fill the blanks first.")
            ones = sparse.csr_array(np.ones((rows.shape[0], 1)))
            centred = rows - ones @ sparse.csr_array(self.centres[None])
            return scale_columns(centred, self.factors).astype(dtype)
        scaled: Array = np.empty((encoded.shape[0], len(self.kept)), dtype)
        columns = slice(None) if len(self.kept) == self.n_encoded else self.kept
        for rows in _row_blocks(encoded):
            scaled[rows] = (dense(encoded[rows])[:, columns] - self.centres) * self.factors
        return scaled

    def for_training(self, encoded: Features, dtype: type, rng: np.random.Generator) -> Features:
        """Each blank takes another row's value: a common filler would make blanks alike."""
        scaled = self.scale(encoded, dtype)
        if self.is_sparse:
            return scaled
        for source in np.unique(self.sources[np.isnan(scaled).any(axis=0)]):
            columns = self.columns_of(source)
            blank = np.isnan(scaled[:, columns.start])
            if blank.all():
                scaled[:, columns] = self.means[columns]
            else:
                donors = rng.choice(np.flatnonzero(~blank), blank.sum())
                scaled[blank, columns] = scaled[donors, columns]
        return scaled

    def columns_of(self, source: int) -> slice:
        return slice(*np.searchsorted(self.sources, [source, source + 1]))

    def widen(self, values: Array) -> Array:
        """Spread a last axis of internal features over all encoded columns, zero elsewhere."""
        wide = np.zeros((*values.shape[:-1], self.n_encoded), values.dtype)
        wide[..., self.kept] = values
        return wide


def is_normalised(encoded: Features, sources: Array) -> bool:
    """Whether every row that is not empty has the same length: its columns then share a unit."""
    if len(sources) < 2 or len(np.unique(sources)) < len(sources):
        return False
    lengths = squared_lengths(encoded[:: encoded.shape[0] // _ROWS_FOR_MEDIAN + 1])
    lengths = lengths[lengths != 0]
    if not len(lengths) or not np.isfinite(lengths).all() or np.ptp(lengths) > 1e-3 * lengths.max():
        return False
    # Rows that are merely far from the origin have nearly one length too.
    means = encoded.mean(axis=0, dtype=float)
    return bool(means @ means < 0.99 * lengths.max())


def _row_blocks(rows: Features) -> list[slice]:
    return spans(rows.shape[0], max(1, _CELLS_PER_BLOCK // max(1, rows.shape[1])))


def _describe_dense(encoded: Array) -> Array:
    """Each column's median, its mean less that, its deviation, and its share off the median."""
    sample = np.sort(encoded[:: len(encoded) // _ROWS_FOR_MEDIAN + 1], axis=0)
    middle = (~np.isnan(sample)).sum(axis=0) // 2
    highest, lowest = np.fmax.reduce(encoded), np.fmin.reduce(encoded)
    centres = np.fmin(sample[middle, np.arange(sample.shape[1])], highest, dtype=np.float64)
    centres = np.nan_to_num(centres)
    # Dividing by the range first keeps the squares of any finite column finite.
    ranges = np.fmax(np.fmax(highest - centres, centres - lowest), 1e-300)
    totals = np.zeros((4, encoded.shape[1]))
    for rows in _row_blocks(encoded):
        block = (encoded[rows] - centres) / ranges
        blank = np.isnan(block)
        block[blank] = 0
        squares = np.einsum("ij,ij->j", block, block)
        totals += (
            len(block) - blank.sum(axis=0),
            block.sum(axis=0),
            squares,
            (block != 0).sum(axis=0),
        )
    means, squares, unusual = totals[1:] / np.maximum(totals[0], 1)
    return np.array(
        [centres, means * ranges, np.sqrt((squares - means**2).clip(0)) * ranges, unusual]
    )


def _describe_sparse(encoded: sparse.csr_array) -> Array:
    """As for dense columns. Only a column that is mostly filled has a median other than zero."""
    n_rows, n_columns = encoded.shape
    values, columns = encoded.data.astype(np.float64), encoded.indices
    unusual, means, squares = (
        np.bincount(columns, terms, n_columns) / n_rows
        for terms in (values != 0, values, values**2)
    )
    described = np.array(
        [np.zeros(n_columns), means, np.sqrt((squares - means**2).clip(0)), unusual]
    )
    filled = np.flatnonzero(unusual >= 0.5)
    described[:, filled] = _describe_dense(encoded[:, filled].toarray())
    return described
