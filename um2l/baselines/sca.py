"""SCA: similarity component analysis (Changpinyo, Liu and Sha, NIPS 2013), reconstructed."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from um2l.baselines.inputs import (
    Seed,
    check_counts,
    checked_items,
    checked_links,
    checked_positions,
    feature_scales,
    held_out,
    settings,
)
from um2l.baselines.sca_likelihood import NoisyOr, log_no_link
from um2l.baselines.sca_search import DIAGONAL, Search
from um2l.kernels.arrays import Array
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal
from um2l.model.penalties import PENALTIES

_ALPHAS = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6)
_RANKS = (2, 3, 4, 6, 10)
_SOLVERS = {"lbfgs": NoisyOr.maximise, "em": NoisyOr.maximise_by_em}


@dataclass(eq=False, repr=False)
class SCA(BaseEstimator):
    """A noisy-OR of K metrics: each may fire for a close pair, and one firing may make a link.

    This is a reconstruction: the likelihood is recalled, not checked against the authors' paper
    or code. The search for its optimum is ours, and is meant to make the method as strong as its
    model allows. Starts, rank, alpha and support are all chosen by the likelihood of a held-out
    fifth of the pairs, and the winner is finished on all of them.

    Parameters
    ----------
    items : array of shape (n_items, n_features)
        Standardised internally.
    n_metrics : int, default=2
    rank : int, "diagonal" or "auto", default="auto"
        "auto" tries diagonal metrics and ranks from 2 to 10.
    penalty : {"l21", "trace"}, default="l21"
    alpha : float or "auto", default="auto"
        The penalty's weight, against the mean negative log-likelihood.
    solver : {"lbfgs", "em"}, default="lbfgs"
        Quasi-Newton steps on the likelihood, or expectation maximisation, which is much slower.
    n_init : int, default=8
    max_iter : int, default=150
        Steps, or rounds of EM, for each fit of the search.
    tol : float, default=1e-4
        A fit stops when a step gains less than this share of the objective.
    random_state : int or Generator, optional

    Attributes
    ----------
    components_ : ndarray of shape (n_metrics, rank, n_features)
        Factors of the metrics, in the units of `items`.
    feature_weights_ : ndarray of shape (n_metrics, n_features)
        The metrics' diagonals on standardised features.
    support_ : bool ndarray of shape (n_metrics, n_features)
    alpha_ : float
    rank_ : int or "diagonal"
    """

    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    rank: int | str = "auto"
    penalty: str = "l21"
    alpha: float | str = "auto"
    solver: str = "lbfgs"
    n_init: int = 8
    max_iter: int = 150
    tol: float = 1e-4
    random_state: Seed = None

    def fit(self, constraints: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit labelled pairs or, without `y`, triplets, each as a link and a non-link."""
        if self.penalty not in ("l21", "trace"):
            raise ValueError(f"penalty must be 'l21' or 'trace', got {self.penalty!r}.")
        if self.solver not in _SOLVERS:
            raise ValueError(f"solver must be 'lbfgs' or 'em', got {self.solver!r}.")
        check_counts(self, "n_metrics", "n_init", "max_iter")
        items = checked_items(self.items)
        self.mean_, self.scale_ = items.mean(axis=0), feature_scales(items)
        features = self._standardised(items)
        pairs, links, counts = _distinct_pairs(constraints, y, len(items))

        def problem(rows: Array | slice) -> NoisyOr:
            graph, weights = PairGraph(features, pairs[rows]), counts[rows] / counts[rows].sum()
            return NoisyOr(graph, links[rows], weights, PENALTIES[self.penalty])

        rng = np.random.default_rng(self.random_state)
        held = held_out(links, rng)
        maximise = partial(_SOLVERS[self.solver], max_iter=self.max_iter, tol=self.tol)
        alphas, ranks = settings("alpha", self.alpha, _ALPHAS), self._ranks(items.shape[1])
        search = Search(problem(~held), problem(held), maximise, alphas, ranks, rng)
        _, self.alpha_, model = search.run(self.n_metrics, self.n_init)
        self._model = maximise(replace(problem(slice(None)), alpha=self.alpha_), model)
        metrics = self._model.metrics
        self.rank_ = "diagonal" if isinstance(metrics, Diagonal) else metrics.parameters.shape[1]
        self.feature_weights_ = metrics.diagonals
        self.support_ = self.feature_weights_ > 0
        return self

    @property
    def components_(self) -> Array:
        # Built on demand, since those of diagonal metrics are (K, d, d).
        check_is_fitted(self)
        factors = self._model.metrics.parameters / self.scale_
        return factors * np.eye(len(self.scale_)) if self.rank_ == "diagonal" else factors

    def predict_proba(self, pairs: ArrayLike, items: Any = None) -> Array:
        """The probabilities of no link and of a link. Pass `items` for pairs of unseen items."""
        log_none = log_no_link(self._linking(pairs, items))
        return np.column_stack([np.exp(log_none), -np.expm1(log_none)])

    def decision_function(self, pairs: ArrayLike, items: Any = None) -> Array:
        """The log-odds of a link."""
        none, link = np.log(self.predict_proba(pairs, items).clip(1e-300)).T
        return link - none

    def predict(self, pairs: ArrayLike, items: Any = None) -> Array:
        """1 for a link, else 0."""
        return (self.decision_function(pairs, items) > 0).astype(int)

    def deciding_reason(self, pairs: ArrayLike, items: Any = None) -> Array:
        """The component most likely to link each pair."""
        return self._linking(pairs, items).argmax(axis=1)

    def _linking(self, pairs: ArrayLike, items: Any) -> Array:
        check_is_fitted(self)
        items = checked_items(self.items if items is None else items, len(self.scale_))
        graph = PairGraph(self._standardised(items), checked_positions(pairs, 2, len(items)))
        return self._model.linking(self._model.metrics.squared_distances(graph))

    def _standardised(self, items: Array) -> Array:
        return ((items - self.mean_) / self.scale_).astype(np.float32)

    def _ranks(self, n_features: int) -> list[int]:
        if self.rank == "auto":
            return [DIAGONAL, *sorted({min(rank, n_features) for rank in _RANKS})]
        if self.rank == "diagonal":
            return [DIAGONAL]
        if not isinstance(self.rank, Integral) or int(self.rank) < 1:
            raise ValueError(f"rank must be 'auto', 'diagonal' or positive, got {self.rank!r}.")
        return [int(self.rank)]


def _distinct_pairs(
    constraints: ArrayLike, y: ArrayLike | None, n_items: int
) -> tuple[Array, Array, Array]:
    """Each labelled pair once, with its count, so that no copy of it can be held out."""
    if y is None:
        triplets = checked_positions(constraints, 3, n_items)
        pairs = np.vstack([triplets[:, :2], triplets[:, ::2]])
        links = np.arange(len(pairs)) < len(triplets)
    else:
        pairs = checked_positions(constraints, 2, n_items)
        links = checked_links(y, len(pairs))
    rows = np.column_stack([np.sort(pairs, axis=1), links])
    rows, counts = np.unique(rows, axis=0, return_counts=True)
    return rows[:, :2], rows[:, 2].astype(bool), counts
