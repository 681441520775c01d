"""What the comparison classifiers share: checks, scaling, mining and the vote."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from um2l.checks import check_amount, check_count
from um2l.fitting.scaling import FeatureSpace, is_normalised
from um2l.kernels.arrays import Array, dense
from um2l.kernels.threads import use_threads
from um2l.neighbors.mining import mine_neighbors
from um2l.neighbors.search import Found, nearest, views_of
from um2l.neighbors.votes import pooled_vote
from um2l.solvers.lbfgs import Minimum


@dataclass
class Rows:
    """Scaled training rows, with `labels` from 0. Only a transductive method reads `unlabeled`."""

    features: Array
    labels: Array
    unlabeled: Array
    seed: int
    _stages: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def n_classes(self) -> int:
        return int(self.labels.max()) + 1

    def once[Stage](self, stage: Callable[..., Stage], *settings: Hashable) -> Stage:
        """`stage(rows, *settings)`, computed once for all the fits of a tuning grid."""
        if (stage, settings) not in self._stages:
            self._stages[stage, settings] = stage(self, *settings)
        return self._stages[stage, settings]

    def neighbors(self, n_targets: int, n_impostors: int) -> tuple[Array, Array]:
        """Each row's Euclidean targets and impostors, padded with -1."""
        return self.once(_mine, n_targets, n_impostors)


def _mine(rows: Rows, n_targets: int, n_impostors: int) -> tuple[Array, Array]:
    anchors = np.arange(len(rows.labels))
    return mine_neighbors(views_of(rows.features), rows.labels, anchors, n_targets, n_impostors)


def listed_pairs(others: Array) -> Array:
    """The (row, other) pairs of a table of positions that is padded with -1."""
    anchors, slots = np.nonzero(others >= 0)
    return np.column_stack([anchors, others[anchors, slots]])


class NeighborClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A vote of the `n_neighbors` nearest training rows, under a distance that a subclass learns.

    Attributes
    ----------
    classes_ : ndarray
    labels_ : ndarray
        Each training row's position in `classes_`.
    history_ : ndarray
        The objective on the way down, which ends at `objective_` after `n_iter_` steps.
    """

    n_neighbors: int
    n_jobs: int | None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from dense, finite features, which need no scaling."""
        return self._fit(X, y, None)

    def fit_each(
        self, X: Any, y: Any, grid: Iterable[Mapping[str, Any]], unlabeled: Any = None
    ) -> Iterator[Self]:
        """A fitted copy for each dictionary of parameters. Stages that they share run once."""
        stages: dict[Hashable, Any] = {}
        for parameters in grid:
            yield clone(self).set_params(**parameters)._fit(X, y, unlabeled, stages)

    def neighbors(self, X: Any, count: int) -> Found:
        """Squared distances to the `count` nearest training rows, and their positions."""
        queries = self._scaled(X)
        with use_threads(self.n_jobs):
            return self._nearest(queries, min(count, len(self.labels_)))

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote. A tie goes to the class of the nearer neighbour."""
        return self.vote(self.neighbors(X, self.n_consulted))

    @property
    def n_consulted(self) -> int:
        """How many neighbours `vote` reads."""
        return self.n_neighbors

    def vote(self, found: Found) -> Array:
        """Class shares from what `neighbors` found, which may be more than are consulted."""
        voters = Found(*(part[:, : self.n_consulted] for part in found))
        return pooled_vote(voters, self.labels_, len(self.classes_))

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    @abstractmethod
    def _learn(self, rows: Rows) -> None:
        """Learn the distance."""

    @abstractmethod
    def _nearest(self, queries: Array, count: int) -> Found:
        """`neighbors`, for scaled queries."""

    def _fit(self, X: Any, y: Any, unlabeled: Any, stages: dict | None = None) -> Self:
        self._check_parameters()
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Learning needs at least two classes, but y has one class.")
        if len(self.classes_) == len(y):
            raise ValueError("Learning needs a class with two members, but no label repeats.")
        sources = np.arange(X.shape[1])
        standardize = not is_normalised(X, sources)
        self._space = FeatureSpace.fit(X, sources, compact=True, standardize=standardize)
        features = dense(self._space.scale(X, np.float32))
        others = features[:0] if unlabeled is None else self._scaled(unlabeled)
        state = getattr(self, "random_state", 0)
        seed = int(np.random.default_rng(state).integers(2**31))
        shared = {} if stages is None else stages.setdefault(seed, {})
        with use_threads(self.n_jobs):
            self._learn(Rows(features, self.labels_, others, seed, shared))
        return self

    def _scaled(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return dense(self._space.scale(X, np.float32))

    def _record(self, minimum: Minimum, stopped_on_purpose: bool = False) -> None:
        self.history_ = np.array(minimum.values)
        self.objective_, self.n_iter_ = minimum.values[-1], len(minimum.values)
        if not (minimum.converged or stopped_on_purpose):
            message = f"{type(self).__name__} has not converged: raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=5)

    def _check_parameters(self) -> None:
        """Counts are whole and positive, or None where that is their default; weights positive."""
        defaults = type(self)().get_params()
        for name, value in self.get_params().items():
            if name in ("n_jobs", "random_state") or value is defaults[name]:
                continue
            is_count = name.startswith(("n_", "max_")) or name == "rank"
            (check_count if is_count else check_amount)(name, value)


class GlobalMetric(TransformerMixin, NeighborClassifier):
    """A classifier with one metric, L'L. `components_` is L, in the user's units."""

    def transform(self, X: Any) -> Array:
        """Coordinates in which the learned distance is Euclidean."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return X @ self.components_.T

    @abstractmethod
    def _factor(self, rows: Rows) -> Array:
        """L, for the scaled features."""

    def _learn(self, rows: Rows) -> None:
        factor = self._factor(rows)
        self.components_ = self._space.widen(factor * self._space.factors)
        self._columns = factor.T.astype(np.float32)
        self._references = views_of(rows.features @ self._columns)

    def _nearest(self, queries: Array, count: int) -> Found:
        return nearest(views_of(queries @ self._columns), self._references, count)
