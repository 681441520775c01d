"""EGO: social circles from links and profiles (McAuley and Leskovec, NIPS 2012)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from um2l.baselines.ego_likelihood import Circles, EgoLikelihood, pair_profiles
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
from um2l.kernels.arrays import Array

_ALPHAS = (100.0, 10.0, 1.0)
_STEPS_PER_ROUND = 10
_MOST_ITEMS_IN_FULL = 3_000


@dataclass(eq=False, repr=False)
class EGO(BaseEstimator):
    """Overlapping circles of items, each with weights on the features that its members share.

    Circles are improved by greedy flips where the paper uses QPBO. The model describes only the
    items that it was fitted on.

    Parameters
    ----------
    items : array of shape (n_items, n_features)
        Features of zeros and ones are used as they are; the others are standardised.
    n_metrics : int, default=2
        The number of circles.
    alpha : float or "auto", default="auto"
        The l1 penalty on the weights, against the log-likelihood summed over the pairs. "auto"
        chooses among 1, 10 and 100 by the likelihood of a held-out fifth of the pairs.
    max_iter : int, default=25
        Rounds of improving the weights and then the circles.
    random_state : int or Generator, optional

    Attributes
    ----------
    groups_ : bool ndarray of shape (n_metrics, n_items)
        The circles.
    feature_weights_ : ndarray of shape (n_metrics, n_features)
    support_ : bool ndarray of shape (n_metrics, n_features)
        Where a weight is not zero.
    alpha_ : float
    """

    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    alpha: float | str = "auto"
    max_iter: int = 25
    random_state: Seed = None

    def fit(self, pairs: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit labelled pairs or, without `y`, a graph's edges: every other pair is a non-link."""
        check_counts(self, "n_metrics", "max_iter")
        items = checked_items(self.items)
        pairs = checked_positions(pairs, 2, len(items))
        if y is None:
            pairs, y = _all_pairs(pairs, len(items))
        distinct = pairs[:, 0] != pairs[:, 1]
        links, pairs = checked_links(y, len(pairs))[distinct], pairs[distinct]
        binary = np.isin(items, (0, 1)).all(axis=0)
        self._features = items / np.where(binary, 1, feature_scales(items))
        rng = np.random.default_rng(self.random_state)
        alphas = settings("alpha", self.alpha, _ALPHAS)
        self.alpha_, start = alphas[0], self._random_circles(rng)
        if len(alphas) > 1:
            held = held_out(links, rng)
            training, validation = (
                EgoLikelihood(self._features, pairs[rows], links[rows]) for rows in (~held, held)
            )
            fits = [(alpha, self._alternate(training, start, alpha, rng)) for alpha in alphas]
            self.alpha_, start = min(fits, key=lambda fit: validation.evaluate(fit[1])[0])
        likelihood = EgoLikelihood(self._features, pairs, links)
        self._circles = self._alternate(likelihood, start, self.alpha_, rng)
        self.groups_ = self._circles.members.T
        self.feature_weights_ = self._circles.weights[:, 1:]
        self.support_ = self.feature_weights_ != 0
        return self

    def decision_function(self, pairs: ArrayLike) -> Array:
        """The log-odds of a link."""
        return self._terms(pairs).sum(axis=1)

    def deciding_reason(self, pairs: ArrayLike) -> Array:
        """The circle that adds most to each pair's log-odds."""
        return self._terms(pairs).argmax(axis=1)

    def _terms(self, pairs: ArrayLike) -> Array:
        check_is_fitted(self)
        pairs = checked_positions(pairs, 2, len(self._features))
        return self._circles.terms(pairs, pair_profiles(self._features, pairs))

    def _random_circles(self, rng: np.random.Generator) -> Circles:
        n_items, n_features = self._features.shape
        weights = np.zeros((self.n_metrics, 1 + n_features))
        weights[:, 0] = 1
        weights[range(self.n_metrics), 1 + rng.integers(n_features, size=self.n_metrics)] = 1
        members = rng.random((n_items, self.n_metrics)) < 0.5
        return Circles(members, weights, np.ones(self.n_metrics))

    def _alternate(
        self, likelihood: EgoLikelihood, circles: Circles, alpha: float, rng: np.random.Generator
    ) -> Circles:
        def objective(circles: Circles) -> float:
            return likelihood.evaluate(circles)[0] + alpha * np.abs(circles.weights).sum()

        best, least = circles, np.inf
        for _ in range(self.max_iter):
            before = circles.members
            circles = likelihood.fit_weights(circles, alpha, _STEPS_PER_ROUND)
            circles = likelihood.fit_members(circles, rng)
            # Restarting a circle can do harm, so the last round need not be the best.
            if (value := objective(circles)) < least:
                best, least = circles, value
            useless = np.isin(circles.members.sum(axis=0), (0, len(circles.members)))
            if not useless.any() and np.array_equal(circles.members, before):
                break
            fresh = self._random_circles(rng)
            circles = Circles(
                np.where(useless, fresh.members, circles.members),
                np.where(useless[:, None], fresh.weights, circles.weights),
                np.where(useless, fresh.outside, circles.outside),
            )
        return likelihood.fit_weights(best, alpha, 10 * _STEPS_PER_ROUND)


def _all_pairs(edges: Array, n_items: int) -> tuple[Array, Array]:
    if n_items > _MOST_ITEMS_IN_FULL:
        raise ValueError(
            f"Edges alone stand for all pairs, and {n_items} items exceed {_MOST_ITEMS_IN_FULL}: "
            "pass a sample of labelled pairs instead."
        )
    adjacent = np.zeros((n_items, n_items), dtype=bool)
    adjacent[edges[:, 0], edges[:, 1]] = adjacent[edges[:, 1], edges[:, 0]] = True
    upper = np.triu_indices(n_items, 1)
    return np.column_stack(upper), adjacent[upper]
