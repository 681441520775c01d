"""Cross-validation of pairs and triplets that keeps every item on one side."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, KFold

from um2l.estimators.inputs import distinct_items
from um2l.kernels.arrays import Array


class ItemKFold(BaseCrossValidator):
    """Deal the items into folds, so that scores hold for items that training never saw.

    A fold tests on the constraints whose items are all in it, and trains on those with none in
    it. The rest are left out of that split: with 5 folds, a pair is tested on with a chance of
    1 in 5, and a triplet of 1 in 25. Use fewer folds where constraints are few.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=True
        If False, the items are dealt in order of first appearance.
    random_state : int, RandomState or None, default=0
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = True, random_state: Any = 0) -> None:
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """Yield the training and the test rows of `X`, the pairs or triplets."""
        named = np.asarray(X)
        if named.ndim not in (2, 3) or named.shape[1] not in (2, 3):
            raise ValueError(f"ItemKFold splits pairs or triplets; got shape {named.shape}.")
        if named.ndim == 3:
            items = distinct_items(named)[1]
        else:
            items = pd.factorize(named.ravel(), use_na_sentinel=False)[0].reshape(named.shape)
        seed = self.random_state if self.shuffle else None
        dealer = KFold(self.n_splits, shuffle=self.shuffle, random_state=seed)
        for _, held_out in dealer.split(np.arange(items.max(initial=0) + 1)):
            is_held = np.isin(items, held_out)
            train, test = np.flatnonzero(~is_held.any(axis=1)), np.flatnonzero(is_held.all(axis=1))
            if not len(train) or not len(test):
                raise ValueError(
                    f"With n_splits={self.n_splits}, a fold has no constraint to "
                    f"{'test' if len(train) else 'train'} on. Use fewer splits or more constraints."
                )
            yield train, test
