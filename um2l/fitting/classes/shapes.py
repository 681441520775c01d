"""A metric for each class: the normal distribution of its rows."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Self

import numpy as np
from scipy.linalg import lapack

from um2l.kernels.arrays import Array, Features, dense, spans, squared_lengths
from um2l.kernels.threads import in_parallel
from um2l.model.metrics import Metrics

# A query costs classes x features^2 products, and the model holds as many numbers.
_MOST_FEATURES, _MOST_NUMBERS = 128, 2**19
_LEAST_VARIANCE = 1e-6
_CELLS_PER_BLOCK = 2**14


@dataclass(frozen=True)
class Shapes:
    """On the internal features `columns`, (x - means[c]) @ whiteners[c] is white in class c."""

    columns: Array
    bounds: Array
    means: Array
    whiteners: Array

    @classmethod
    def fit(cls, features: Features, labels: Array, n_classes: int, guide: Metrics) -> Self:
        """Of too many features, those are taken that weigh most in `guide`."""
        size = min(features.shape[1], _MOST_FEATURES, isqrt(_MOST_NUMBERS // n_classes))
        columns = np.sort(np.argsort(-guide.diagonals.sum(axis=0), kind="stable")[:size])
        rows = dense(features[:, columns]).astype(float)
        counts = np.bincount(labels, minlength=n_classes)
        means = np.tile(rows.mean(axis=0), (n_classes, 1))
        scatters = np.zeros((n_classes, size, size))
        for label in np.flatnonzero(counts):
            own = rows[labels == label]
            means[label] = own.mean(axis=0)
            own -= means[label]
            scatters[label] = own.T @ own
        # As if each class had `size` more rows of the common shape, and that as many of a sphere.
        within = scatters.sum(axis=0)
        sphere = (np.trace(within) / len(rows) + size * _LEAST_VARIANCE) * np.eye(size)
        common = (within + sphere) / (len(rows) + size)
        roots = np.linalg.cholesky((scatters + size * common) / (counts + size)[:, None, None])
        whiteners = np.array([lapack.dtrtri(root, lower=True)[0].T for root in roots])
        return cls(columns, np.array([rows.min(axis=0), rows.max(axis=0)]), means, whiteners)

    def log_densities(self, features: Features) -> Array:
        """(n, classes), up to a constant in each row. Blanks are left out."""
        # Unclipped, one wild cell would pick the widest class.
        rows = dense(features[:, self.columns]).clip(*self.bounds)
        blocks = [rows[span] for span in spans(len(rows), _CELLS_PER_BLOCK // len(self.columns))]
        lengths = np.hstack(in_parallel(self._squared_lengths, blocks)).T
        # With blanks, this determinant is exact only if they come last or tell nothing of the rest.
        return ~np.isnan(rows) @ np.log(self.whiteners.diagonal(axis1=1, axis2=2)).T - lengths / 2

    def _squared_lengths(self, rows: Array) -> Array:
        blanks = np.isnan(rows)
        if not blanks.any():
            shapes = zip(self.means, self.whiteners, strict=True)
            return np.array([squared_lengths((rows - mean) @ white) for mean, white in shapes])
        filled, free, given = np.where(blanks, 0, rows), blanks * 1.0, ~blanks * 1.0
        shapes = zip(self.means, self._precisions, strict=True)
        return np.array([_least(filled - given * mean, free, matrix) for mean, matrix in shapes])

    @cached_property
    def _precisions(self) -> Array:
        return self.whiteners @ self.whiteners.transpose(0, 2, 1)


def _least(gaps: Array, free: Array, precision: Array) -> Array:
    """Each row's squared length at the best values of its `free` cells.

    Two steps of conjugate gradients are exact for two blanks, and near enough for more.
    """
    slopes, reach = gaps @ precision, free * (1 / precision.diagonal())
    lengths, first = np.vecdot(gaps, slopes), slopes * reach
    bend = first @ precision
    gain = np.vecdot(slopes, first) + 1e-200
    step = gain / (np.vecdot(first, bend) + 1e-200)
    slopes -= step[:, None] * bend
    second = slopes * reach
    next_gain = np.vecdot(slopes, second)
    second += (next_gain / gain)[:, None] * first
    return lengths - step * gain - next_gain**2 / (np.vecdot(second, second @ precision) + 1e-200)
