"""Metrics from links: these two items go together, for some reason."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from um2l.checks import check_amount
from um2l.estimators.base import warn_if_cut_short
from um2l.estimators.calibration import Calibration, threshold_for_precision
from um2l.estimators.comparisons import LearnsFromComparisons, read_weights
from um2l.estimators.links import read_links, with_non_links
from um2l.estimators.parameters import documented
from um2l.estimators.streaming import is_stochastic, weight_unit
from um2l.fitting.settings import generator
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_NON_LINKS_PER_LINK = 3
_FEWEST_TO_CALIBRATE = 20


@documented
class UM2LPairs(ClassifierMixin, LearnsFromComparisons):
    """Find the reasons behind links: one metric for each, with the features that make it up.

    Parameters
    ----------
    items : DataFrame, array or sparse matrix, default=None
        Pairs hold labels of a DataFrame's index, and otherwise positions. Without items, pairs
        hold the features themselves, with shape (n, 2, d).
    threshold : float or "auto", default="auto"
        The distance up to which a pair is a link; "auto" learns it.
    {parameters}

    Attributes
    ----------
    classes_ : ndarray
        The labels of a non-link and of a link.
    threshold_ : float
    calibration_ : list
        The middle, steepness, floor and ceiling of the curve behind `predict_proba`.
    links_ : ndarray
        Which of `constraints_` are links; sampled non-links are among them.
    {attributes}

    Examples
    --------
    >>> from um2l.datasets import make_linked_items
    >>> data = make_linked_items(200, n_reasons=2, n_features=20, random_state=0)
    >>> pairs, y = data.sample_pairs(4000, random_state=0)
    >>> UM2LPairs(data.items, random_state=0).fit(pairs, y).n_metrics_
    2
    """

    def __init__(
        self,
        items: Any = None,
        *,
        threshold: float | str = "auto",
        n_metrics: int | str = "auto",
        similarity: str = "ads",
        penalty: str = "auto",
        alpha: float | str = "auto",
        rank: int | str = "auto",
        loss: str = "smooth_hinge",
        standardize: bool | str = "auto",
        solver: str = "annealed",
        solver_options: dict[str, Any] | None = None,
        n_init: int = 1,
        warm_start: bool = False,
        max_iter: int = 1000,
        tol: float = 1e-5,
        max_time: float | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            items,
            n_metrics=n_metrics,
            similarity=similarity,
            penalty=penalty,
            alpha=alpha,
            rank=rank,
            loss=loss,
            standardize=standardize,
            solver=solver,
            solver_options=solver_options,
            n_init=n_init,
            warm_start=warm_start,
            max_iter=max_iter,
            tol=tol,
            max_time=max_time,
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.threshold = threshold

    @property
    def links_(self) -> Array | None:
        return self._fit.labels

    @property
    def margin_threshold_(self) -> float:
        """The objective's gamma: a squared distance, from which `threshold_` is then refitted."""
        return self._fit.margin_threshold

    def fit(self, pairs: Any, y: Any = None, sample_weight: Any = None, items: Any = None) -> Self:
        """Learn from `pairs` and their labels `y`: 1/0, +1/-1 or True/False.

        If `y` is None or all links, three non-links are sampled for each link.
        """
        table, rows = self._training_table(pairs, 2, items)
        classes, links = read_links(y, len(rows))
        judgements = Judgements(rows, links, read_weights(sample_weight, len(rows)))
        judgements = judgements.take(judgements.weights > 0)
        if not np.any(judgements.links):
            raise ValueError("There is only one class: none of the pairs is a link.")
        with self._fitting(table) as settings:
            sampled = bool(np.all(judgements.links))
            if sampled:
                judgements = with_non_links(
                    judgements, rows[links], np.shape(table)[0], _NON_LINKS_PER_LINK, settings.rng
                )
            outcome = self._learn(table, judgements, settings)
        given = weight_unit(sample_weight) * judgements.weights
        self._start_progress(outcome.solution.stream, given, links_only=sampled)
        if sampled:  # a sampled pair that the reasons link is taken for a link that was not listed
            weights = np.minimum(outcome.weights, judgements.weights)
            judgements = replace(judgements, weights=weights)
        if outcome.check is None:
            distances = self._distances(self.items_, judgements.rows).min(axis=1)
        else:
            judgements, distances = judgements.take(outcome.check[0]), outcome.check[1]
        self.classes_ = classes
        self._calibrate(distances, np.asarray(judgements.links), judgements.weights)
        warn_if_cut_short(outcome.solution, settings)
        return self

    @available_if(is_stochastic)
    def partial_fit(
        self, pairs: Any, y: Any = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Step once through a batch of `pairs`; needs `solver="stochastic"`.

        The first batch settles the features' scale and every parameter that is "auto". Non-links
        are sampled if `y` is None, or for as long as every label has been a link.
        """
        source, rows = self._batch_table(pairs, 2, items)
        classes, links = read_links(y, len(rows))
        judgements = Judgements(rows, links, read_weights(sample_weight, len(rows)))
        judgements, unit = judgements.take(judgements.weights > 0), weight_unit(sample_weight)
        is_first, all_links = not self.__sklearn_is_fitted__(), bool(np.all(judgements.links))
        if is_first and not np.any(judgements.links):
            raise ValueError("There is only one class: the first batch needs a link.")
        links_only = all_links and (is_first or self.progress_.links_only)
        with self._fitting_batch(source) as settings:
            if links_only or y is None:
                judgements = with_non_links(
                    judgements, rows[links], np.shape(source)[0], _NON_LINKS_PER_LINK, settings.rng
                )
            encoded = self._learn_batch(source, judgements, unit, settings)
            distances = self._distances(encoded, judgements.rows).min(axis=1)
        if is_first or not all_links:
            self.classes_ = classes
        distances, linked, weights = self._remember(distances, judgements, unit, links_only).T
        # After `fit`, a few pairs must not replace a calibration that rests on many.
        if is_first or min(linked.sum(), len(linked) - linked.sum()) >= _FEWEST_TO_CALIBRATE:
            self._calibrate(distances, linked > 0, weights)
        return self

    def calibrate_threshold(
        self,
        pairs: Any,
        y: Any,
        precision: float | None = None,
        sample_weight: Any = None,
        items: Any = None,
    ) -> Self:
        """Refit the probabilities and the threshold on labelled pairs that `fit` did not see.

        With `precision`, the threshold becomes the largest at which that share of the pairs
        called links are links. Give pairs with the share of links that you expect in use.
        """
        if precision is not None:
            check_amount("precision", precision)
        distances = self.pair_distance(pairs, items)
        _, links = read_links(y, len(distances))
        weights = read_weights(sample_weight, len(links))
        distances, links, weights = (column[weights > 0] for column in (distances, links, weights))
        if links.all() or not links.any():
            raise ValueError("Calibration needs both links and non-links.")
        wanted = precision and threshold_for_precision(distances, links, weights, precision)
        self._calibrate(distances, links, weights)
        if wanted is not None:
            self.threshold_ = wanted
        return self

    def decision_function(self, pairs: Any, items: Any = None) -> Array:
        """The threshold less each pair's distance: from zero up, a link."""
        distances = self.pair_distance(pairs, items)
        return self.threshold_ - distances

    def predict(self, pairs: Any, items: Any = None) -> Array:
        """Link or non-link, in the labels that `fit` was given."""
        linked = self.decision_function(pairs, items) >= 0
        return self.classes_[linked.astype(int)]

    def predict_proba(self, pairs: Any, items: Any = None) -> Array:
        """The chances of (non-link, link), where links are as common as in the training pairs."""
        distances = self.pair_distance(pairs, items)
        linked = Calibration(*self.calibration_).probability(distances)
        return np.column_stack([1 - linked, linked])

    def score(
        self, pairs: Any, y: Any = None, sample_weight: Any = None, items: Any = None
    ) -> float:
        """Accuracy. If `y` is None, the pairs are links, and as many non-links are sampled."""
        encoded, rows = self._resolve(pairs, 2, items)
        _, links = read_links(y, len(rows))
        judgements = Judgements(rows, links, read_weights(sample_weight, len(rows)))
        if y is None:
            known = rows
            if encoded is self.items_ and self.constraints_ is not None:
                known = np.vstack([rows, self.constraints_[self.links_]])
            counted = judgements.take(judgements.weights > 0)
            judgements = with_non_links(counted, known, encoded.shape[0], 1, generator(0))
        linked = self._distances(encoded, judgements.rows).min(axis=1) <= self.threshold_
        return float(np.average(linked == judgements.links, weights=judgements.weights))

    def _calibrate(self, distances: Array, links: Array, weights: Array) -> None:
        calibration = Calibration.fit(distances, links, weights)
        self.calibration_ = list(calibration)
        self.threshold_ = (
            calibration.even_odds if self.threshold == "auto" else float(self.threshold)
        )
