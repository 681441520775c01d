"""The usual way to match two tables with the same columns, given labelled candidate pairs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from um2l.baselines.pair_features import PairFeatures, positions_in
from um2l.baselines.pair_learners import LabelledFeatures, tuned_boosting


class BoostedMatches:
    """Histogram gradient boosting on the features of pairs, tuned on a quarter of the pairs."""

    needs_labels = True

    def __init__(
        self, items: pd.DataFrame, other_items: pd.DataFrame, random_state: int = 0
    ) -> None:
        self.items = items
        self.other_items = other_items
        self.random_state = random_state

    def fit(self, pairs: Any, y: np.ndarray) -> Self:
        both, rows = _as_one(pairs, self.items, self.other_items)
        self.features_ = PairFeatures(both)
        features, seed = self.features_.features(both, rows), self.random_state
        kept, held = (
            LabelledFeatures(features[part], y[part])
            for part in train_test_split(np.arange(len(y)), stratify=y, random_state=seed)
        )
        self.model_ = tuned_boosting([(kept, held)], LabelledFeatures(features, y), seed)
        return self

    def decision_function(
        self, pairs: Any, items: pd.DataFrame, other_items: pd.DataFrame
    ) -> np.ndarray:
        both, rows = _as_one(pairs, items, other_items)
        return self.features_.apply(self.model_.decision_function, both, rows)

    def predict(self, pairs: Any, items: pd.DataFrame, other_items: pd.DataFrame) -> np.ndarray:
        return self.decision_function(pairs, items, other_items) >= 0


def _as_one(pairs: Any, first: pd.DataFrame, other: pd.DataFrame) -> tuple[Any, np.ndarray]:
    """One table after the other, and the pairs as positions in the whole."""
    left, right = np.transpose(pairs)
    rows = np.column_stack([positions_in(first, left), len(first) + positions_in(other, right)])
    return pd.concat([first, other], ignore_index=True), rows
