"""The four kinds of supervision. Each knows how to be described and fitted."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets
from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

PAIRS_AN_ITEM = 20
MAX_DRAWN_PAIRS = 400_000


class Task(Protocol):
    """What is known about which items go together. Items are positions in one typed table."""

    estimator: ClassVar[type]

    def describe(self) -> str:
        """How much is known, as in "120 triplets"."""

    def fit(self, model: Any, table: TypedTable) -> Any: ...


@dataclass(frozen=True)
class Classes:
    """One label for each item, in a Series indexed by position."""

    labels: pd.Series
    estimator: ClassVar[type] = UM2LClassifier

    def describe(self) -> str:
        return f"{self.labels.nunique():,} classes"

    def fit(self, model: Any, table: TypedTable) -> Any:
        return model.fit(
            table.take(self.labels.index.to_numpy()), self.labels.to_numpy(dtype=object)
        )


@dataclass(frozen=True)
class _Comparisons:
    judgements: Judgements

    def fit(self, model: Any, table: TypedTable) -> Any:
        return model.fit(self.judgements, items=table)


@dataclass(frozen=True)
class Triplets(_Comparisons):
    estimator: ClassVar[type] = UM2LTriplets

    def describe(self) -> str:
        return f"{len(self.judgements):,} triplets"


@dataclass(frozen=True)
class Pairs(_Comparisons):
    estimator: ClassVar[type] = UM2LPairs

    @property
    def linked(self) -> Array:
        return np.asarray(self.judgements.links)

    def describe(self) -> str:
        n_links, n_others = self.linked.sum(), (~self.linked).sum()
        return f"{n_links:,} links" + (f" and {n_others:,} non-links" if n_others else "")


@dataclass(frozen=True)
class SharedLabels:
    """Several labels for each item, a row each. Two items are linked if they share one."""

    labels: pd.Series
    seed: int
    estimator: ClassVar[type] = UM2LPairs

    def describe(self) -> str:
        several = "" if self.labels.index.is_unique else ", several an item"
        return f"{self.labels.nunique():,} labels{several} (linked means sharing one)"

    def pairs(self) -> Pairs:
        """Distinct pairs: half are drawn within a label, and half from all items."""
        rng = np.random.default_rng(self.seed)
        (item, items), (label, _) = pd.factorize(self.labels.index), pd.factorize(self.labels)
        has = sparse.csr_array((np.ones(len(item)), (item, label)))
        members = has.T.tocsr()
        count = min(PAIRS_AN_ITEM * len(items), MAX_DRAWN_PAIRS) // 2
        rows = rng.integers(len(item), size=count)
        peers = rng.integers(members.indptr[label[rows]], members.indptr[label[rows] + 1])
        within = np.column_stack([item[rows], members.indices[peers]])
        drawn = np.vstack([within, rng.integers(len(items), size=(count, 2))])
        drawn = np.unique(np.sort(drawn[drawn[:, 0] != drawn[:, 1]]), axis=0)
        shared = has[drawn[:, 0]].multiply(has[drawn[:, 1]]).sum(axis=1)
        return Pairs(Judgements.of(items.to_numpy()[drawn], shared > 0))

    def fit(self, model: Any, table: TypedTable) -> Any:
        pairs = self.pairs()
        if pairs.linked.all() or not pairs.linked.any():
            raise ValueError(
                "Every two items share a label, or no two do, so there is nothing to tell apart."
            )
        return pairs.fit(model, table)
