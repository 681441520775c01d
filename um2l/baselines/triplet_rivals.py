"""The usual ways to judge (anchor, closer, farther) triplets from a table of items."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from um2l.baselines.pair_features import PairFeatures, positions_in
from um2l.baselines.pair_learners import Folds, LabelledFeatures, tuned_boosting, tuned_logistic
from um2l.datasets.item_tables import take_items

_FOLDS = 5
_ENOUGH_VALIDATION_TRIPLETS = 5000


class EuclideanTriplets:
    """The Euclidean distance between standardised rows, which learns nothing from triplets."""

    def __init__(self, items: Any) -> None:
        self.items = items

    def fit(self, triplets: Any) -> Self:
        self.features_ = PairFeatures(self.items)
        return self

    def decision_function(self, triplets: Any, items: Any) -> np.ndarray:
        rows = positions_in(items, triplets)
        near, far = (self.features_.distances(items, rows[:, [0, end]]) for end in (1, 2))
        return (far - near).sum(axis=1)


class _TripletClassifier:
    _linear: bool
    _learn: Callable[[Folds, LabelledFeatures, int], Any]

    def __init__(self, items: Any, random_state: int | None = None) -> None:
        self.items = items
        self.random_state = random_state

    def fit(self, triplets: Any) -> Self:
        rng, rows = np.random.default_rng(self.random_state), positions_in(self.items, triplets)
        self.features_ = PairFeatures(self.items, self._linear)
        examples = _both_ways(_contrasts(self.features_, self.items, rows))
        self.model_ = self._learn(self._folds(rows, rng), examples, int(rng.integers(2**31)))
        return self

    def decision_function(self, triplets: Any, items: Any) -> np.ndarray:
        """Positive if the triplet holds. Swapping its last two items changes just the sign."""
        contrasts = _contrasts(self.features_, items, positions_in(items, triplets))
        return self.model_.decision_function(contrasts) - self.model_.decision_function(-contrasts)

    def _folds(
        self, rows: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[LabelledFeatures, LabelledFeatures]]:
        """Hold out items, and validate on the triplets that have one."""
        fold_of, validated = rng.permutation(self.items.shape[0]) % _FOLDS, 0
        for fold in range(_FOLDS):
            held = (fold_of[rows] == fold).any(axis=1)
            if held.all() or not held.any():
                continue
            kept = take_items(self.items, np.flatnonzero(fold_of != fold))
            contrasts = _contrasts(PairFeatures(kept, self._linear), self.items, rows)
            yield _both_ways(contrasts[~held]), _both_ways(contrasts[held])
            validated += held.sum()
            if validated >= _ENOUGH_VALIDATION_TRIPLETS:
                return


class LogisticTriplets(_TripletClassifier):
    """Logistic regression on the difference between the features of a triplet's two pairs."""

    _linear = True
    _learn = staticmethod(tuned_logistic)


class BoostedTriplets(_TripletClassifier):
    """Histogram gradient boosting on the same difference."""

    _linear = False
    _learn = staticmethod(tuned_boosting)


def _contrasts(features: PairFeatures, items: Any, rows: np.ndarray) -> np.ndarray:
    return features.features(items, rows[:, [0, 1]]) - features.features(items, rows[:, [0, 2]])


def _both_ways(contrasts: np.ndarray) -> LabelledFeatures:
    return LabelledFeatures(
        np.vstack([contrasts, -contrasts]), np.repeat([True, False], len(contrasts))
    )
