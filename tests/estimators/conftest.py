from dataclasses import dataclass

import numpy as np
import pytest

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets


@dataclass
class Task:
    """One estimator's view of labelled rows: pairs and triplets are drawn from the labels."""

    kind: type

    def rows(self, labels, count=400, seed=0):
        rng = np.random.default_rng(seed)
        drawn = rng.integers(0, len(labels), (20 * count, 3))
        a, b, c = labels[drawn].T
        return drawn[(a == b) & (a != c) & (drawn[:, 0] != drawn[:, 1])][:count]

    def arguments(self, X, labels):
        """The constructor's keywords, and what `fit` takes."""
        if self.kind is UM2LClassifier:
            return {}, (X, labels)
        rows = self.rows(np.asarray(labels))
        rows = np.asarray(X.index)[rows] if hasattr(X, "iloc") else rows
        if self.kind is UM2LTriplets:
            return {"items": X}, (rows,)
        pairs = np.vstack([rows[:, :2], rows[:, ::2]])
        return {"items": X}, (pairs, np.arange(len(pairs)) < len(rows))

    def fit(self, X, labels, **parameters):
        items, given = self.arguments(X, labels)
        return self.kind(**items, **{"random_state": 0, **parameters}).fit(*given)

    def predict(self, model, X, labels):
        return model.predict(self.arguments(X, labels)[1][0])

    def score(self, model, X, labels):
        return model.score(*self.arguments(X, labels)[1])


@pytest.fixture(params=[UM2LClassifier, UM2LPairs, UM2LTriplets], ids=lambda kind: kind.__name__)
def task(request):
    return Task(request.param)


@pytest.fixture
def blobs():
    """Three classes that differ in the first two of six features."""
    rng = np.random.default_rng(0)
    labels = np.arange(90) % 3
    X = rng.normal(size=(90, 6))
    X[:, :2] += np.array([[0, 0], [5, 0], [0, 5]])[labels]
    return X, labels
