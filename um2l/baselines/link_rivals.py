"""The usual ways to predict links from a table. Like `UM2LPairs`, they are given links alone."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.metrics import average_precision_score

from um2l.baselines.pair_features import PairFeatures, positions_in
from um2l.baselines.pair_learners import Folds, LabelledFeatures, tuned_boosting, tuned_logistic
from um2l.datasets.item_tables import take_items

_NON_LINKS_PER_LINK = 30
_MOST_NON_LINKS = 200_000
_FOLDS = 4
_ENOUGH_VALIDATION_LINKS = 500


class PlainDistance:
    """The Euclidean distance over all columns, or the plain distance of one kind of column.

    The links only choose among these, by average precision. It gives no probabilities.
    """

    def __init__(self, items: Any, random_state: int | None = None) -> None:
        self.items = items
        self.random_state = random_state

    def fit(self, links: Any) -> Self:
        rng = np.random.default_rng(self.random_state)
        rows, linked, _ = labelled_pairs(positions_in(self.items, links), self.items.shape[0], rng)
        self.features_ = PairFeatures(self.items)
        distances = self.features_.distances(self.items, rows)
        mixes = [np.ones(distances.shape[1]), *np.eye(distances.shape[1])]
        self.mix_ = max(mixes, key=lambda mix: average_precision_score(linked, -distances @ mix))
        return self

    def decision_function(self, pairs: Any, items: Any) -> np.ndarray:
        return -self.features_.distances(items, positions_in(items, pairs)) @ self.mix_


class _LinkClassifier:
    _linear: bool
    _learn: Callable[[Folds, LabelledFeatures, int], Any]

    def __init__(self, items: Any, random_state: int | None = None) -> None:
        self.items = items
        self.random_state = random_state

    def fit(self, links: Any) -> Self:
        rng = np.random.default_rng(self.random_state)
        rows, linked, share = labelled_pairs(
            positions_in(self.items, links), self.items.shape[0], rng
        )
        self.features_ = PairFeatures(self.items, self._linear)
        examples = LabelledFeatures(self.features_.features(self.items, rows), linked)
        seed = int(rng.integers(2**31))
        self.model_ = self._learn(self._folds(rows, linked, rng), examples, seed)
        self.offset_ = float(np.log(share))  # undoes the sampling of non-links
        return self

    def decision_function(self, pairs: Any, items: Any) -> np.ndarray:
        """The log odds of a link, among all pairs."""
        rows = positions_in(items, pairs)
        return self.features_.apply(self.model_.decision_function, items, rows) + self.offset_

    def predict_proba(self, pairs: Any, items: Any) -> np.ndarray:
        return expit(self.decision_function(pairs, items)[:, None] * [-1, 1])

    def predict(self, pairs: Any, items: Any) -> np.ndarray:
        return (self.decision_function(pairs, items) >= 0).astype(int)

    def _folds(
        self, rows: np.ndarray, linked: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[LabelledFeatures, LabelledFeatures]]:
        """Hold out items, and validate on the pairs that have one. Few links take more folds."""
        fold_of, validated = rng.permutation(self.items.shape[0]) % _FOLDS, 0
        for fold in range(_FOLDS):
            held = (fold_of[rows] == fold).any(axis=1)
            if any(len(np.unique(linked[part])) < 2 for part in (held, ~held)):
                continue
            kept = take_items(self.items, np.flatnonzero(fold_of != fold))
            features = PairFeatures(kept, self._linear).features(self.items, rows)
            yield (
                LabelledFeatures(features[~held], linked[~held]),
                LabelledFeatures(features[held], linked[held]),
            )
            validated += linked[held].sum()
            if validated >= _ENOUGH_VALIDATION_LINKS:
                return


class LogisticLinks(_LinkClassifier):
    """Logistic regression on the features of pairs."""

    _linear = True
    _learn = staticmethod(tuned_logistic)


class BoostedLinks(_LinkClassifier):
    """Histogram gradient boosting on the features of pairs."""

    _linear = False
    _learn = staticmethod(tuned_boosting)


def labelled_pairs(
    links: np.ndarray, n_items: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """The links and a sample of the other pairs; which are links; and the sample's share."""
    free = np.triu(np.ones((n_items, n_items), bool), 1)
    free[links.min(axis=1), links.max(axis=1)] = False
    others = np.flatnonzero(free)
    size = min(len(others), _NON_LINKS_PER_LINK * len(links), _MOST_NON_LINKS)
    sample = np.column_stack(np.divmod(rng.choice(others, size, replace=False), n_items))
    return np.vstack([links, sample]), np.arange(len(links) + size) < len(links), size / len(others)
