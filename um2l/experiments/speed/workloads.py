"""Generated problems of any size, each with the estimator that a user would fit to it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score

from um2l.datasets.linkage import make_linked_items
from um2l.datasets.linked_items import LinkedItems
from um2l.estimators.classifier import UM2LClassifier
from um2l.estimators.pairs import UM2LPairs
from um2l.estimators.triplets import UM2LTriplets

_FEATURES, _REASONS, _CONSTRAINTS_PER_ITEM = 100, 8, 10
_TESTED = 2000
_VOCABULARY, _WORDS_PER_TEXT, _TOPICS, _TOPICAL_SHARE = 50_000, 150, 8, 0.1


class Workload(NamedTuple):
    """`quality` scores the fitted model on unseen rows, so that a quick failure would show."""

    model: Any
    given: tuple[Any, ...]
    quality: Callable[[], float]

    def fit_on(self, n_jobs: int) -> None:
        self.model.set_params(n_jobs=n_jobs).fit(*self.given)


def labels(n_items: int, seed: int) -> Workload:
    X, y = make_classification(
        n_items + _TESTED, _FEATURES, n_informative=20, n_classes=5, random_state=seed
    )
    return _classifying(X, y, seed)


def text(n_items: int, seed: int) -> Workload:
    """TF-IDF of Zipf's words, of which each topic ranks a share in its own order."""
    rng, shape = np.random.default_rng(seed), (n_items + _TESTED, _WORDS_PER_TEXT)
    topics = rng.integers(_TOPICS, size=shape[0])
    frequencies = 1 / np.arange(1, _VOCABULARY + 1)
    words = rng.choice(_VOCABULARY, shape, p=frequencies / frequencies.sum())
    shifts = rng.integers(_VOCABULARY, size=_TOPICS)[topics, None]
    words = (words + shifts * (rng.random(shape) < _TOPICAL_SHARE)) % _VOCABULARY
    cells = np.arange(shape[0]).repeat(shape[1]), words.ravel()
    counts = sparse.csr_array((np.ones(words.size), cells), (shape[0], _VOCABULARY))
    return _classifying(TfidfTransformer().fit_transform(counts), topics, seed)


def pairs(n_items: int, seed: int) -> Workload:
    linked = _linked(n_items, seed)
    rows, y = linked.sample_pairs(_CONSTRAINTS_PER_ITEM * n_items + _TESTED, random_state=seed)
    model = UM2LPairs(linked.items, n_metrics=_REASONS, random_state=seed)
    return Workload(
        model,
        (rows[_TESTED:], y[_TESTED:]),
        lambda: roc_auc_score(y[:_TESTED], model.decision_function(rows[:_TESTED])),
    )


def triplets(n_items: int, seed: int) -> Workload:
    linked = _linked(n_items, seed)
    rows = linked.sample_triplets(_CONSTRAINTS_PER_ITEM * n_items + _TESTED, random_state=seed)
    model = UM2LTriplets(linked.items, n_metrics=_REASONS, random_state=seed)
    return Workload(model, (rows[_TESTED:],), lambda: model.score(rows[:_TESTED]))


WORKLOADS = {make.__name__: make for make in (labels, pairs, triplets, text)}


def _linked(n_items: int, seed: int) -> LinkedItems:
    return make_linked_items(n_items, _REASONS, n_features=_FEATURES, random_state=seed)


def _classifying(X: Any, y: Any, seed: int) -> Workload:
    model = UM2LClassifier(random_state=seed)
    return Workload(
        model, (X[_TESTED:], y[_TESTED:]), lambda: model.score(X[:_TESTED], y[:_TESTED])
    )
