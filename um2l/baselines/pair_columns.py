"""What a practitioner computes from the two cells of a pair, for each kind of column.

Each class takes its statistics from the training items. `encode` turns any items into arrays with
a row for each, and `compare` turns the rows of a pair's two ends into features, whatever their
order. With `linear`, it adds the curves that a linear model cannot find for itself.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import randomized_svd

Encoded = Sequence[Any]

_KNOTS = (-1.0, 0.0, 1.0, 1.7)  # in normal scores; hubs are in the upper tail
_MOST_VALUES = 24  # of one category, with features of their own
_MOST_FLAGS = 64
_FEWEST_HOLDERS = 3
_SVD_SIZES = (16, 48, 128)
_TOPICS = 24
_COMPONENTS = 24
_EARTH_KM = 6371.0
_DISTANCE_KNOTS_KM = (100, 300, 1000, 3000, 8000)


class PairColumns(Protocol):
    def encode(self, items: Any) -> Encoded: ...

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]: ...

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        """A plain squared distance, which needs no links."""


class NumberPairs:
    """Differences, minima and maxima of normal scores, which tame skew, and of the raw values."""

    def __init__(self, items: pd.DataFrame, names: list[str]) -> None:
        self.names = names
        values = items[names].to_numpy(float)
        self.sorted = [np.sort(column[~np.isnan(column)]) for column in values.T]
        self.scaler = StandardScaler().fit(values)
        self.has_gaps = np.isnan(values).any(axis=0)

    def encode(self, items: pd.DataFrame) -> Encoded:
        values = items[self.names].to_numpy(float)
        ranks = [
            (known.searchsorted(cells) + known.searchsorted(cells, "right") + 1)
            / (2 * len(known) + 2)
            for known, cells in zip(self.sorted, values.T, strict=True)
        ]
        missing = np.isnan(values)
        scores = np.where(missing, 0, ndtri(np.column_stack(ranks)))
        return scores, np.nan_to_num(self.scaler.transform(values)), missing[:, self.has_gaps] * 1.0

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]:
        gap = np.abs(a[0] - b[0])
        features = [gap, np.abs(a[1] - b[1]), np.minimum(a[0], b[0]), np.maximum(a[0], b[0])]
        features += [a[0] + b[0], a[2] + b[2]]
        if linear:
            features += [gap**2, np.sqrt(gap), gap == 0]
            features += [np.maximum(a[0], knot) + np.maximum(b[0], knot) for knot in _KNOTS]
        return features

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        return np.square(a[1] - b[1]).sum(axis=1)


class VectorPairs:
    """Many numbers that describe one thing: their differences, and their principal components."""

    def __init__(self, items: pd.DataFrame, names: list[str]) -> None:
        self.names = names
        self.scaler = StandardScaler().fit(items[names].to_numpy(float))
        size = min(_COMPONENTS, len(items) - 1, len(names))
        self.components = PCA(size, whiten=True, random_state=0).fit(self._standardized(items))

    def encode(self, items: pd.DataFrame) -> Encoded:
        values = self._standardized(items)
        return values, self.components.transform(values), normalize(values)

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]:
        features = [np.abs(a[0] - b[0]), np.abs(a[1] - b[1]), a[1] + b[1], a[1] * b[1]]
        return [*features, np.sqrt(self.distance(a, b)), _dots(a[2], b[2])]

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        return np.square(a[0] - b[0]).sum(axis=1)

    def _standardized(self, items: pd.DataFrame) -> np.ndarray:
        return np.nan_to_num(self.scaler.transform(items[self.names].to_numpy(float)))


class CategoryPairs:
    """Equality, also of values that training never saw; rarity; and the frequent values."""

    def __init__(self, items: pd.DataFrame, name: str) -> None:
        self.name = name
        self.counts = items[name].astype(object).value_counts()
        self.frequent = self.counts.index[self.counts >= _FEWEST_HOLDERS][:_MOST_VALUES]

    def encode(self, items: pd.DataFrame) -> Encoded:
        cells = items[self.name].astype(object)
        counts = self.counts.reindex(cells, fill_value=0).to_numpy()
        rarity = np.log((self.counts.sum() + 1) / np.maximum(counts, 1))
        held = self.frequent.get_indexer(cells)[:, None] == np.arange(len(self.frequent))
        return pd.factorize(cells)[0], rarity, held.astype(np.float32)

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]:
        equal = self.distance(a, b) == 0
        features = [equal, equal * a[1], np.minimum(a[1], b[1]), np.maximum(a[1], b[1])]
        return [*features, a[2] + b[2], *([a[2] * b[2]] if linear else [])]

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        return 2.0 * ((a[0] != b[0]) | (a[0] < 0))  # as between one-hot rows; a gap matches none


class PlacePairs:
    """The great-circle distance, and where on the globe the pair lies."""

    names = ("latitude", "longitude")

    def encode(self, items: pd.DataFrame) -> Encoded:
        north, east = np.radians(items[list(self.names)].to_numpy(float)).T
        points = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        return (np.nan_to_num(np.column_stack(points)),)

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]:
        km = 2 * _EARTH_KM * np.arcsin(np.minimum(np.sqrt(self.distance(a, b)) / 2, 1))
        bends = [np.log(np.maximum(km, knot)) for knot in _DISTANCE_KNOTS_KM if linear]
        return [np.log1p(km), a[0] + b[0], *bends]

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        return np.square(a[0] - b[0]).sum(axis=1)


class BagPairs:
    """Words or 0/1 columns, which `count` gives as a sparse matrix: what the two items share.

    With `flags`, the commonest entries have features of their own. With `topics`, so do the
    leading directions of a truncated SVD, besides the cosines in it.
    """

    def __init__(
        self, items: Any, count: Callable[[Any], Any], flags: bool = False, topics: bool = False
    ) -> None:
        self.count = count
        counts = sparse.csr_array(count(items), dtype=np.float32)
        self.weighting = TfidfTransformer(sublinear_tf=True).fit(counts)
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self.shared = np.flatnonzero(holders > 1)
        common = np.flatnonzero(holders >= _FEWEST_HOLDERS)
        self.flags = common[np.argsort(-holders[common], kind="stable")][: _MOST_FLAGS * flags]
        # With nearly as many directions as items, training pairs would not resemble unseen ones.
        room = min(counts.shape[0], len(self.shared)) // 2
        self.sizes = [size for size in _SVD_SIZES if topics and size <= room]
        self.directions = np.zeros((len(self.shared), 0), np.float32)
        if self.sizes:
            weighted = self.weighting.transform(counts)[:, self.shared]
            self.directions = randomized_svd(weighted, self.sizes[-1], random_state=0)[2].T

    def encode(self, items: Any) -> Encoded:
        counts = sparse.csr_array(self.count(items), dtype=np.float32)
        weighted, held = sparse.csr_array(self.weighting.transform(counts)), counts.sign()
        rare = held.copy()
        rare.data *= self.weighting.idf_[rare.indices]
        reduced = weighted[:, self.shared] @ self.directions
        views = [normalize(reduced[:, :size]) for size in self.sizes]
        return weighted, held, rare, held.sum(axis=1), held[:, self.flags].toarray(), *views

    def compare(self, a: Encoded, b: Encoded, linear: bool) -> list[np.ndarray]:
        cosine, shared = _dots(a[0], b[0]), _dots(a[1], b[1])
        fewer, more = np.minimum(a[3], b[3]), np.maximum(a[3], b[3])
        features = [cosine, np.log1p(shared), np.log1p(_dots(a[2], b[1]))]
        features += [shared / np.maximum(fewer + more - shared, 1), shared / np.maximum(fewer, 1)]
        features += [np.log1p(fewer), np.log1p(more), a[4] + b[4]]
        cosines = [_dots(one, other) for one, other in zip(a[5:], b[5:], strict=True)]
        if self.sizes:
            features += [*cosines, a[-1][:, :_TOPICS] * b[-1][:, :_TOPICS]]
        if linear:
            features += [np.sqrt(cosine), a[4] * b[4], *np.square(cosines)]
        return features

    def distance(self, a: Encoded, b: Encoded) -> np.ndarray:
        return 2 - 2 * _dots(a[0], b[0])


def _dots(a: Any, b: Any) -> np.ndarray:
    return (a * b).sum(axis=1) if sparse.issparse(a) else np.einsum("ij,ij->i", a, b)
