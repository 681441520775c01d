"""Metrics from links: these two items go together, for some reason."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from um2l.checks import check_amount, check_count
from um2l.columns.table import TypedTable
from um2l.estimators.base import MultiMetric
from um2l.estimators.evidence import evidence_of
from um2l.estimators.inputs import (
    as_constraint_array,
    indexed_like,
    label_pairs,
    locate_ids,
    read_bare,
    read_training,
    read_two_tables,
)
from um2l.estimators.parameters import documented, is_stochastic
from um2l.estimators.suggesting import suggestions
from um2l.fitting.calibration import Calibration, rescaling, threshold_for_precision
from um2l.fitting.comparisons import fit_judgements, fit_without_features
from um2l.fitting.context.context import Context
from um2l.fitting.fitted import Fitted
from um2l.fitting.non_links import with_non_links
from um2l.fitting.settings import fitting, generator
from um2l.fitting.streaming import calibrate_batch, for_next_batch, learn_batch, open_stream
from um2l.kernels.arrays import Array
from um2l.kernels.threads import use_threads
from um2l.model.judgements import Judgements

# The surest links are those at this quantile, which so many links suffice to find.
_SURE_LINKS, _LINKS_FOR_THRESHOLD = 0.99, 2000


@documented
@dataclass(eq=False, repr=False)
class UM2LPairs(ClassifierMixin, MultiMetric):
    """Find the reasons behind links: one metric for each, with the features that make it up.

    Parameters
    ----------
    items : DataFrame, array or sparse matrix, default=None
        Pairs hold labels of a DataFrame's index, and otherwise positions. Without items, pairs
        hold the features themselves, with shape (n, 2, d); or any ids, which are then known by
        their links alone.
    other_items : DataFrame, array or sparse matrix, default=None
        A second table, with the same columns or different ones. A pair's first id then names a
        row of `items`, and its second a row of this one.
    n_groups : int or "auto", default="auto"
        The number of groups, which are the reasons for links that no metric explains. "auto" is
        as many as held-out links call for, and none if `n_metrics` is given.
    threshold : float or "auto", default="auto"
        For the margin objective: the distance up to which a pair is a link; "auto" learns it.
    {parameters}

    Attributes
    ----------
    classes_ : ndarray
        The labels of a non-link and of a link.
    threshold_ : float
        The probability from which a pair is called a link; under a hinge, the distance up to which.
    calibration_ : list
        The slope and the shift of the log odds behind `predict_proba`; under a hinge, the middle,
        steepness, floor and ceiling of its curve.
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

    items: Any = None
    _: KW_ONLY
    other_items: Any = None
    n_groups: int | str = "auto"
    threshold: float | str = "auto"

    @property
    def links_(self) -> Array | None:
        return None if self._fit.judgements is None else self._fit.judgements.links

    @property
    def margin_threshold_(self) -> float:
        """The objective's gamma: a squared distance, from which `threshold_` is then refitted."""
        return self._fit.margin_threshold

    @property
    def n_steps_(self) -> int:
        """The stochastic steps so far, from which `partial_fit` goes on."""
        progress = self._fit.progress
        return progress.stream.n_steps if progress and progress.stream else 0

    def fit(
        self,
        pairs: Any,
        y: Any = None,
        sample_weight: Any = None,
        items: Any = None,
        other_items: Any = None,
    ) -> Self:
        """Learn from `pairs` and their labels `y`: 1/0, +1/-1 or True/False.

        If `y` is None or all links, every other pair of the items counts as a non-link.
        """
        items = self.items if items is None else items
        other_items = self.other_items if other_items is None else other_items
        are_features = other_items is None and as_constraint_array(pairs, 2).ndim == 3
        if other_items is not None:
            table, rows, pairs = read_two_tables(pairs, y, items, other_items, self.column_kinds)
            items = table
        elif bare := read_bare(pairs, 2, items):
            self._refuse_lost_items(items)
            table, rows = bare
        else:
            items, table, rows = read_training(pairs, 2, items, self.column_kinds)
        classes, judgements, _ = label_pairs(pairs, rows, y, sample_weight)
        if not np.any(judgements.links):
            raise ValueError("There is only one class: none of the pairs is a link.")
        last = getattr(self, "fitted_", None) if self.warm_start else None
        with fitting(self.get_params(deep=False), table.is_sparse) as settings:
            if table.names:
                fitted = fit_judgements(table, judgements, settings, last)
                if are_features:  # no later pair can name these items, or reach their links
                    fitted = replace(fitted, context=Context())
                self._keep(items, fitted)
            else:
                fitted = fit_without_features(table, judgements, settings)
                self._keep(fitted.table, fitted)
            self._calibrate_fit(fitted, judgements)
        self.classes_ = classes
        return self

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit to the constraints `X`, and embed the items: a row an item, not a constraint."""
        return self.fit(X, y, **fit_params).transform(None)

    @available_if(is_stochastic)
    def partial_fit(
        self, pairs: Any, y: Any = None, sample_weight: Any = None, items: Any = None
    ) -> Self:
        """Step once through a batch of `pairs`; needs `solver="stochastic"`.

        The first batch settles the features' scale and every parameter that is "auto". Non-links
        are sampled if `y` is None, or for as long as every label has been a link. A stream that
        starts here also keeps its first few thousand pairs, and refits them as they grow.
        """
        last = getattr(self, "fitted_", None)
        if self.other_items is not None:
            raise ValueError("partial_fit learns from one table: use fit for two.")
        if last is None:
            items, table, rows = read_training(
                pairs, 2, self.items if items is None else items, self.column_kinds
            )
        else:
            table, rows = self._resolve(pairs, 2, items)
        classes, judgements, listed = label_pairs(pairs, rows, y, sample_weight)
        if last is None and not np.any(judgements.links):
            raise ValueError("There is only one class: the first batch needs a link.")
        all_links = bool(np.all(judgements.links))
        links_only = all_links and (last is None or last.progress.links_only)
        with fitting(self.get_params(deep=False), table.is_sparse) as settings:
            settings = for_next_batch(settings, last)
            if links_only or (all_links and y is None):
                judgements = with_non_links(judgements, listed, len(table), settings.rng)
            if last is None:
                self._keep(items, open_stream(table, judgements, settings))
                table = self.table_
            fitted = learn_batch(self.fitted_, table, judgements, settings)
            self.fitted_, calibration = calibrate_batch(
                fitted,
                table,
                judgements,
                links_only,
                is_first=last is None or last.is_likelihood,
            )
        if calibration is not None:
            self._keep_calibration(calibration)
        if last is None or not all_links:
            self.classes_ = classes
        return self

    def calibrate_threshold(
        self,
        pairs: Any,
        y: Any,
        precision: float | None = None,
        sample_weight: Any = None,
        items: Any = None,
        other_items: Any = None,
    ) -> Self:
        """Refit the probabilities and the threshold on labelled pairs that `fit` did not see.

        With `precision`, the threshold becomes the largest at which that share of the pairs
        called links are links. Give pairs with the share of links that you expect in use.
        """
        if precision is not None:
            check_amount("precision", precision)
        table, rows = self._resolve(pairs, 2, items, other_items)
        judgements = label_pairs(pairs, rows, y, sample_weight)[1]
        links, weights = np.asarray(judgements.links), judgements.weights
        if links.all() or not links.any():
            raise ValueError("Calibration needs both links and non-links.")
        if self._fit.is_likelihood:
            log_odds = self._raw_log_odds(table, judgements.rows)
            slope, shift = calibration = rescaling(log_odds, links, weights)
            least = (
                -threshold_for_precision(-(slope * log_odds + shift), links, weights, precision)
                if precision
                else 0
            )
            self.calibration_, self.threshold_ = calibration, float(expit(least - 1e-9))
            return self
        distances, _ = self._closest(table, judgements.rows)
        wanted = precision and threshold_for_precision(distances, links, weights, precision)
        self._keep_calibration(Calibration.fit(distances, links, weights))
        if wanted is not None:
            self.threshold_ = wanted
        return self

    def decision_function(self, pairs: Any, items: Any = None, other_items: Any = None) -> Array:
        """From zero up, a link. It is the log odds less those of `threshold_` or, under a hinge,
        the threshold less the distance.
        """
        return self._decisions(self._scores(*self._resolve(pairs, 2, items, other_items)))

    def predict(self, pairs: Any, items: Any = None, other_items: Any = None) -> Array:
        """Link or non-link, in the labels that `fit` was given."""
        linked = self.decision_function(pairs, items, other_items) >= 0
        return self.classes_[linked.astype(int)]

    def predict_proba(self, pairs: Any, items: Any = None, other_items: Any = None) -> Array:
        """The chances of (non-link, link).

        After a fit to links alone they hold among all pairs of a table, and are those of being a
        listed link. Otherwise they hold where links are as common as in the training pairs.
        """
        linked = self._chances(self._scores(*self._resolve(pairs, 2, items, other_items)))
        return np.column_stack([1 - linked, linked])

    def judge(
        self, pairs: Any, items: Any = None, values: bool = False, other_items: Any = None
    ) -> pd.DataFrame:
        """`explain`, after whether each pair is `linked` and its `probability`, all in one pass."""
        table, rows = self._resolve(pairs, 2, items, other_items)
        scores = self._scores(table, rows)
        linked = self._decisions(scores) >= 0
        answer = pd.DataFrame({"linked": linked, "probability": self._chances(scores)})
        return indexed_like(pairs, answer.join(self._explained(table, rows, ~linked, values)))

    def evidence(self, pairs: Any, items: Any = None, other_items: Any = None) -> pd.DataFrame:
        """Each pair's log odds in parts: `expit` of a row's sum is its probability.

        The parts are the "start", which is a typical pair's; what each column of each metric adds;
        "popularity"; "rival matches" in two tables; the "known links"; and the "calibration", which
        is that new items are less sure, and what `calibrate_threshold` changed.
        """
        if not self._fit.is_likelihood:
            raise ValueError("Only the link likelihood has evidence: ask for explain instead.")
        with use_threads(self.n_jobs):
            scene, rows = self._fit.scene_for(*self._resolve(pairs, 2, items, other_items))
            return indexed_like(pairs, evidence_of(scene, rows, self.calibration_))

    def suggest(
        self,
        ids: Any = None,
        n_links: int = 10,
        items: Any = None,
        other_items: Any = None,
        one_to_one: bool = False,
        linked: bool = False,
    ) -> pd.DataFrame:
        """The likeliest links that are not known yet, for one item, for several, or for all.

        Candidates are the training items, or those of `items`; of two tables, those of the other.
        With `one_to_one`, no item has two links, known ones included: the likeliest come first.
        With `linked`, only the pairs that `predict` calls links are listed, which is often faster.

        Returns
        -------
        DataFrame of `item`, `candidate`, `probability` and `reason`, each item's likeliest first.
        If the model uses the known links, `network` says what they show.
        """
        blocks = self.suggest_in_blocks(ids, n_links, items, other_items, one_to_one, linked)
        return pd.concat(blocks, ignore_index=True)

    def suggest_in_blocks(
        self,
        ids: Any = None,
        n_links: int = 10,
        items: Any = None,
        other_items: Any = None,
        one_to_one: bool = False,
        linked: bool = False,
    ) -> Iterator[pd.DataFrame]:
        """`suggest`, a block of items at a time, so that the answer need not fit in memory."""
        check_count("n_links", n_links)
        table = self._table(items, other_items)
        asked = table.side(0) if ids is None else locate_ids(ids, table)
        if not len(table.side(1)):
            raise ValueError("There are no items to suggest: the table of candidates is empty.")
        return suggestions(self, table, asked, n_links, one_to_one, linked)

    def score(
        self,
        pairs: Any,
        y: Any = None,
        sample_weight: Any = None,
        items: Any = None,
        other_items: Any = None,
    ) -> float:
        """Accuracy. If `y` is None, the pairs are links, and as many non-links are sampled."""
        table, rows = self._resolve(pairs, 2, items, other_items)
        _, judgements, listed = label_pairs(pairs, rows, y, sample_weight)
        if y is None and np.all(judgements.links):
            if table is self.table_ and self.constraints_ is not None:
                listed = np.vstack([listed, self.constraints_[self.links_]])
            judgements = with_non_links(
                judgements, listed, len(table), generator(0), 1, table.is_other
            )
        linked = self._decisions(self._scores(table, judgements.rows)) >= 0
        return float(np.average(linked == judgements.links, weights=judgements.weights))

    def _are_unlinked(self, table: TypedTable, pairs: Array) -> Array:
        return self._decisions(self._scores(table, pairs)) < 0

    def _scores(self, table: TypedTable, pairs: Array) -> Array:
        """The log odds or, under a hinge, the distances."""
        if not self._fit.is_likelihood:
            return self._closest(table, pairs)[0]
        slope, shift = self.calibration_
        return slope * self._raw_log_odds(table, pairs) + shift

    def _chances(self, scores: Array) -> Array:
        if self._fit.is_likelihood:
            return np.asarray(expit(scores))
        return Calibration(*self.calibration_).probability(scores)

    def _decisions(self, scores: Array) -> Array:
        if self._fit.is_likelihood:
            return np.asarray(scores - logit(self.threshold_))
        return self.threshold_ - scores

    def _raw_log_odds(self, table: TypedTable, pairs: Array) -> Array:
        with use_threads(self.n_jobs):
            scene, pairs = self._fit.scene_for(table, pairs)
            return scene.log_odds(pairs)

    def _calibrate_fit(self, fitted: Fitted, given: Judgements) -> None:
        assert fitted.judgements is not None
        rows, links = fitted.judgements.rows, np.asarray(fitted.judgements.links)
        if not self._fit.is_likelihood:
            drawn = np.full(len(rows) - len(given), given.weights.mean())
            distances = self._closest(fitted.table, rows)[0]
            self._keep_calibration(
                Calibration.fit(distances, links, np.append(given.weights, drawn))
            )
            return
        self.calibration_, self.threshold_ = [1.0, 0.0], 0.5
        if np.all(given.links):
            # Of a list that is a sample, even a sure link is only so likely to be on it.
            some = given.rows[:: len(given) // _LINKS_FOR_THRESHOLD + 1]
            chances = self._chances(self._scores(fitted.table, some))
            self.threshold_ = float(np.quantile(chances, _SURE_LINKS)) / 2

    def _keep_calibration(self, calibration: Calibration) -> None:
        self.calibration_ = list(calibration)
        self.threshold_ = (
            calibration.even_odds if self.threshold == "auto" else float(self.threshold)
        )
