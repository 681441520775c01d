"""The four kinds of supervision. Each knows how to be fitted, split by item, and scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import roc_auc_score

from um2l import ItemKFold, UM2LClassifier, UM2LPairs, UM2LTriplets
from um2l.columns.table import TypedTable
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

PAIRS_AN_ITEM = 20
MAX_DRAWN_PAIRS = 400_000


class Task(Protocol):
    """What is known about which items go together. Items are positions in one typed table."""

    estimator: ClassVar[type]
    measure: ClassVar[str]

    def __len__(self) -> int: ...

    def describe(self) -> str:
        """How much is known, as in "120 triplets"."""

    def item_rows(self) -> Array:
        """The items that take part."""

    def fit(self, model: Any, table: TypedTable, alone: bool = False) -> Any:
        """Fit `model`. If `alone`, it does not even hold the items that take no part."""

    def folds(self, n_folds: int, seed: int) -> Iterator["Fold"]:
        """The folds that can be both fitted and scored. No item is on both sides."""

    def score(self, model: Any, table: TypedTable) -> float:
        """The measure, from 0 to 1."""

    def chance(self, train: Any) -> float:
        """The score of a guess that knows `train` but no features."""


class Fold(NamedTuple):
    """Two tasks with no item in common."""

    train: Task
    test: Task


@dataclass(frozen=True)
class Classes:
    """One label for each item, in a Series indexed by position."""

    labels: pd.Series
    estimator: ClassVar[type] = UM2LClassifier
    measure: ClassVar[str] = "accuracy"

    def __len__(self) -> int:
        return len(self.labels)

    def describe(self) -> str:
        return f"{self.labels.nunique():,} classes"

    def item_rows(self) -> Array:
        return self.labels.index.to_numpy()

    def fit(self, model: Any, table: TypedTable, alone: bool = False) -> Any:
        return model.fit(table.take(self.item_rows()), self.labels.to_numpy(dtype=object))

    def folds(self, n_folds: int, seed: int) -> Iterator[Fold]:
        # Dealt class by class, which unlike StratifiedKFold also serves the smallest classes.
        dealt = self.labels.sample(frac=1, random_state=seed).sort_values(kind="stable")
        for fold in range(min(n_folds, len(self))):
            held = self.labels.index.isin(dealt.index[fold::n_folds])
            train = self.labels[~held]
            if 1 < train.nunique() < len(train):
                yield Fold(Classes(train), Classes(self.labels[held]))

    def score(self, model: Any, table: TypedTable) -> float:
        return float(np.mean(model.predict(table.take(self.item_rows())) == self.labels))

    def chance(self, train: "Classes") -> float:
        return float(np.mean(self.labels == train.labels.mode().iloc[0]))


@dataclass(frozen=True)
class _Comparisons:
    judgements: Judgements

    def __len__(self) -> int:
        return len(self.judgements)

    def item_rows(self) -> Array:
        return pd.unique(self.judgements.rows.ravel())

    def fit(self, model: Any, table: TypedTable, alone: bool = False) -> Any:
        table, judgements = self._alone(table) if alone else (table, self.judgements)
        return model.set_params(items=table).fit(judgements)

    def chance(self, train: Any) -> float:
        return 0.5

    def _alone(self, table: TypedTable) -> tuple[TypedTable, Judgements]:
        local, used = pd.factorize(self.judgements.rows.ravel())
        return table.take(used), replace(self.judgements, rows=local.reshape(len(self), -1))

    def _splits(self, n_folds: int, seed: int) -> list[tuple[Judgements, Judgements]]:
        try:
            splits = list(ItemKFold(n_folds, random_state=seed).split(self.judgements.rows))
        except ValueError:  # too few constraints to keep the items apart
            return []
        return [(self.judgements.take(train), self.judgements.take(test)) for train, test in splits]


@dataclass(frozen=True)
class Triplets(_Comparisons):
    estimator: ClassVar[type] = UM2LTriplets
    measure: ClassVar[str] = "triplets right"

    def describe(self) -> str:
        return f"{len(self):,} triplets"

    def folds(self, n_folds: int, seed: int) -> Iterator[Fold]:
        for train, test in self._splits(n_folds, seed):
            yield Fold(Triplets(train), Triplets(test))

    def score(self, model: Any, table: TypedTable) -> float:
        margins = model.decision_function(self.judgements, items=table)
        return float(np.mean(np.sign(margins) + 1) / 2)  # a tie counts half


@dataclass(frozen=True)
class Pairs(_Comparisons):
    estimator: ClassVar[type] = UM2LPairs
    measure: ClassVar[str] = "link AUC"

    @property
    def linked(self) -> Array:
        return np.asarray(self.judgements.links)

    def describe(self) -> str:
        n_links = int(self.linked.sum())
        others = f" and {len(self) - n_links:,} non-links" if n_links < len(self) else ""
        return f"{n_links:,} links{others}"

    def folds(self, n_folds: int, seed: int) -> Iterator[Fold]:
        rng = np.random.default_rng(seed)
        for sides in self._splits(n_folds, seed):
            train, test = map(Pairs, sides)
            if self.linked.all():
                can_learn = train.with_non_links(rng).has_both()
                test = test.with_non_links(rng)
            else:
                can_learn = train.has_both()
            if can_learn and test.has_both():
                yield Fold(train, test)

    def has_both(self) -> bool:
        """Whether there are links and non-links."""
        return self.n_rarer() > 0

    def n_rarer(self) -> int:
        """The number of links or of non-links, whichever is smaller."""
        return int(min(self.linked.sum(), (~self.linked).sum()))

    def with_non_links(self, rng: np.random.Generator) -> "Pairs":
        """These links, and random other pairs of their items."""
        codes, items = pd.factorize(self.judgements.rows.ravel())
        drawn = np.sort(rng.choice(len(items), (min(5 * len(self), MAX_DRAWN_PAIRS), 2)))
        links = np.sort(codes.reshape(-1, 2))
        is_link = np.isin(drawn @ [len(items), 1], links @ [len(items), 1])
        others = items[drawn[~is_link & (drawn[:, 0] != drawn[:, 1])]]
        rows = np.vstack([self.judgements.rows, others])
        return Pairs(Judgements.of(rows, np.arange(len(rows)) < len(self)))

    def score(self, model: Any, table: TypedTable) -> float:
        return float(roc_auc_score(self.linked, model.decision_function(self.judgements, table)))


@dataclass(frozen=True)
class SharedLabels:
    """Several labels for each item, a row each. Two items are linked if they share one."""

    labels: pd.Series
    seed: int
    estimator: ClassVar[type] = UM2LPairs
    measure: ClassVar[str] = "link AUC"

    def __len__(self) -> int:
        return len(self.item_rows())

    def describe(self) -> str:
        several = "" if self.labels.index.is_unique else ", several an item"
        return f"{self.labels.nunique():,} labels{several} (linked means sharing one)"

    def item_rows(self) -> Array:
        return self.labels.index.unique().to_numpy()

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

    def fit(self, model: Any, table: TypedTable, alone: bool = False) -> Any:
        pairs = self.pairs()
        if not pairs.has_both():
            raise ValueError(
                "Every two items share a label, or no two do, so there is nothing to tell apart."
            )
        return pairs.fit(model, table, alone)

    def folds(self, n_folds: int, seed: int) -> Iterator[Fold]:
        dealt = np.random.default_rng(seed).permutation(self.item_rows())
        for fold in range(n_folds if len(dealt) >= 3 * n_folds else 0):
            held = self.labels.index.isin(dealt[fold::n_folds])
            train, test = (SharedLabels(self.labels[side], seed).pairs() for side in (~held, held))
            if train.has_both() and test.has_both():
                yield Fold(train, test)

    def score(self, model: Any, table: TypedTable) -> float:
        return self.pairs().score(model, table)

    def chance(self, train: Any) -> float:
        return 0.5
