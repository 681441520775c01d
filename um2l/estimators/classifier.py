"""Nearest-neighbour classification under metrics learned from the labels."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length

from um2l.checks import check_choice, check_count
from um2l.columns.reading import type_table
from um2l.estimators.base import MultiMetric
from um2l.estimators.inputs import as_labels, refuse_label_matrix
from um2l.estimators.parameters import documented
from um2l.fitting.classes.blanks import telling_blanks
from um2l.fitting.classes.learning import NEIGHBORS, TARGETS, Mining, fit_labels
from um2l.fitting.classes.mining import MOST_ANCHORS
from um2l.fitting.classes.tuning import Vote
from um2l.fitting.finishing import warn_of
from um2l.fitting.settings import fitting
from um2l.kernels.arrays import Array, Features, spans
from um2l.kernels.threads import use_threads
from um2l.neighbors.search import View, nearest
from um2l.neighbors.votes import pooled_vote, soft_vote

_QUERIES_PER_BATCH = 16_384


@documented
@dataclass(eq=False, repr=False)
class UM2LClassifier(ClassifierMixin, MultiMetric):
    """Learn several metrics from class labels, and classify by a vote of the nearest items.

    Parameters
    ----------
    constraints : {{"triplets", "pairs"}}, default="triplets"
        What is made of each item's targets (nearest in its class) and impostors (in others).
    voting : {{"auto", "soft", "pooled"}}, default="auto"
        "soft" weights the neighbours by distance, with a tuned bandwidth. "auto" blends that
        with a metric for each class, as far as the rows that tuning holds out bear out; if alpha
        and n_metrics are both set, it is "soft". "pooled" is the paper's rule: the smallest
        distances under all metrics get one vote each.
    n_neighbors : int or "auto", default="auto"
        How many vote: "auto" is 48, or 3 for "pooled".
    n_targets : int or "auto", default="auto"
        "auto" is the paper's 3 for triplets and 10 for pairs; for triplets under the soft vote,
        it is 1, 3 or 10, by the sizes of the classes and along with alpha.
    n_impostors : int, default=10
    {parameters}

    Attributes
    ----------
    classes_ : ndarray
    n_neighbors_, n_targets_ : int
    bandwidth_ : float or None
        The soft vote's width, relative to a query's tenth squared distance.
    {attributes}

    References
    ----------
    Ye, Zhan, Si, Jiang and Zhou. What Makes Objects Similar: A Unified Multi-Metric Learning
    Approach. NIPS 2016.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = UM2LClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    _most_anchors = MOST_ANCHORS

    constraints: str = "triplets"
    voting: str = "auto"
    _: KW_ONLY
    n_neighbors: int | str = "auto"
    n_targets: int | str = "auto"
    n_impostors: int = 10
    loss: str = "smooth_hinge"
    tol: float = 1e-3

    @property
    def labels_(self) -> Array | None:
        """The class of each of `items_`."""
        return None if self._fit.labels is None else self.classes_[self._fit.labels]

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`, an array, sparse matrix or DataFrame of any columns, and labels `y`."""
        check_choice("constraints", self.constraints, TARGETS)
        check_choice("voting", self.voting, NEIGHBORS)
        check_count("n_neighbors", self.n_neighbors, "auto")
        check_count("n_targets", self.n_targets, "auto")
        check_count("n_impostors", self.n_impostors)
        classes, labels = _read_labels(y)
        table = type_table(X, self.column_kinds)
        check_consistent_length(range(len(table)), labels)
        last = getattr(self, "fitted_", None) if self.warm_start else None
        n_targets = None if last is None else self.n_targets_
        if self.n_targets != "auto":
            n_targets = int(self.n_targets)
        mining = Mining(self.constraints, n_targets, self.n_impostors, self._most_anchors)
        wanted = NEIGHBORS[self.voting] if self.n_neighbors == "auto" else int(self.n_neighbors)
        vote = Vote(self.voting == "pooled", wanted, len(classes), self.voting == "auto")
        with fitting(self.get_params(deep=False), table.is_sparse) as settings:
            fitted, learned = fit_labels(table, labels, mining, vote, settings, last)
        assert fitted.voters is not None
        self._keep(X, fitted)
        self.classes_, self.bandwidth_ = classes, None if vote.pooled else learned.bandwidth
        self.n_neighbors_ = min(wanted, len(fitted.voters.rows))
        self.n_targets_: int = learned.chosen.n_targets
        warn_of(learned.solution, settings)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, of shape (n, n_classes)."""
        encoded, fitted = self._read(X).encoded(), self._fit
        chances = np.empty((encoded.shape[0], len(self.classes_)))
        with use_threads(self.n_jobs):
            for batch in spans(len(chances), _QUERIES_PER_BATCH):
                chances[batch] = self._vote(encoded[batch])
                if fitted.blend:
                    features = fitted.metric.space.scale(encoded[batch])
                    chances[batch] = fitted.blend.probabilities(chances[batch], features)
        return chances

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _vote(self, encoded: Features) -> Array:
        fitted = self._fit
        queries, references = fitted.metric.views(encoded), fitted.voter_views
        if not isinstance(encoded, np.ndarray):
            return self._tally(queries, references)
        blanks = telling_blanks(fitted.metric, encoded)
        lacking = blanks.sum(axis=1) > 0
        if not lacking.any():
            return self._tally(queries, references)
        votes = np.empty((len(encoded), len(self.classes_)))
        if not lacking.all():
            votes[~lacking] = self._tally([view.take(~lacking) for view in queries], references)
        both = zip(fitted.blankable_views, queries, strict=True)
        asking = [known.asking(view.take(lacking), blanks[lacking]) for known, view in both]
        votes[lacking] = self._tally(asking, [known.voters for known in fitted.blankable_views])
        return votes

    def _tally(self, queries: list[View], references: list[View]) -> Array:
        fitted, voters, n_classes = self._fit, self._fit.voters, len(self.classes_)
        assert fitted.labels is not None and voters is not None
        labels = fitted.labels[voters.rows]
        found = nearest(queries, references, self.n_neighbors_, repeats=not self.bandwidth_)
        if self.bandwidth_ is None:
            return pooled_vote(found, labels, n_classes)
        return soft_vote(found, labels, n_classes, self.bandwidth_, voters.counts)


def _read_labels(y: Any) -> tuple[Array, Array]:
    if y is None:
        raise ValueError("UM2LClassifier requires y to be passed, but the target y is None.")
    refuse_label_matrix(y)
    y = as_labels(y)
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        found = f"one class, {classes.tolist()[0]!r}" if len(classes) else "no samples"
        raise ValueError(f"Learning needs at least two classes, but y has {found}.")
    return classes, labels
