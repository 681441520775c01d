"""Nearest-neighbour classification under metrics learned from the labels."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length

from um2l.checks import check_choice, check_count
from um2l.estimators.base import warn_if_cut_short
from um2l.estimators.items import as_labels
from um2l.estimators.parameters import documented
from um2l.estimators.queries import MultiMetric
from um2l.fitting.classes.mining import AUTOMATIC_RANK, MOST_ANCHORS, Hyperparameters, LabelledRows
from um2l.fitting.classes.remining import Trial, final_fit
from um2l.fitting.classes.tuning import Vote, choose_hyperparameters, target_counts
from um2l.fitting.restarts import solve
from um2l.kernels.arrays import Array, Features, spans
from um2l.kernels.threads import use_threads
from um2l.model.objective import Objective
from um2l.neighbors.search import View, nearest
from um2l.neighbors.voters import Voters, without_copies
from um2l.neighbors.votes import pooled_vote, soft_vote
from um2l.solvers.base import Solution

_NEIGHBORS = {"soft": 48, "pooled": 3}
_TARGETS = {"triplets": 3, "pairs": 10}
_FIRST_STRENGTH = 10**-1.5
_QUERIES_PER_BATCH = 16_384


@documented
class UM2LClassifier(ClassifierMixin, MultiMetric):
    """Learn several metrics from class labels, and classify by a vote of the nearest items.

    Parameters
    ----------
    constraints : {{"triplets", "pairs"}}, default="triplets"
        What is made of each item's targets (nearest in its class) and impostors (in others).
    voting : {{"soft", "pooled"}}, default="soft"
        "soft" weights the neighbours by distance, with a tuned bandwidth. "pooled" is the
        paper's rule: the smallest distances under all metrics get one vote each.
    n_neighbors : int or "auto", default="auto"
        How many vote: "auto" is 48 for "soft" and 3 for "pooled".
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

    def __init__(
        self,
        constraints: str = "triplets",
        voting: str = "soft",
        *,
        n_neighbors: int | str = "auto",
        n_targets: int | str = "auto",
        n_impostors: int = 10,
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
        tol: float = 1e-3,
        max_time: float | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.constraints = constraints
        self.voting = voting
        self.n_neighbors = n_neighbors
        self.n_targets = n_targets
        self.n_impostors = n_impostors
        self.n_metrics = n_metrics
        self.similarity = similarity
        self.penalty = penalty
        self.alpha = alpha
        self.rank = rank
        self.loss = loss
        self.standardize = standardize
        self.solver = solver
        self.solver_options = solver_options
        self.n_init = n_init
        self.warm_start = warm_start
        self.max_iter = max_iter
        self.tol = tol
        self.max_time = max_time
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    @property
    def labels_(self) -> Array | None:
        """The class of each of `items_`."""
        return None if self._fit.labels is None else self.classes_[self._fit.labels]

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from `X`, an array, sparse matrix or DataFrame of any columns, and labels `y`."""
        check_choice("constraints", self.constraints, _TARGETS)
        check_choice("voting", self.voting, _NEIGHBORS)
        check_count("n_neighbors", self.n_neighbors, "auto")
        check_count("n_targets", self.n_targets, "auto")
        check_count("n_impostors", self.n_impostors)
        with self._fitting(X) as settings:
            classes, labels = _read_labels(y)
            training = self._prepare(X, None, settings)
            check_consistent_length(training.features, labels)
            settings.check_size(training.features, AUTOMATIC_RANK)
            distinct, learned_from = without_copies(training.items.encoded, labels)
            pooled = self.voting == "pooled"
            voters = Voters.everyone(len(labels)) if pooled else distinct
            wanted = _NEIGHBORS[self.voting] if self.n_neighbors == "auto" else self.n_neighbors
            vote = Vote(pooled, min(int(wanted), len(voters.rows)), len(classes))
            rows = LabelledRows(
                training.features[learned_from],
                labels[learned_from],
                settings,
                self.constraints == "pairs",
                self.n_impostors,
                settings.rng,
                self._most_anchors,
            )
            start = self._warm_solution(training, settings)
            objective, solution, candidate, bandwidth = self._learn(rows, start, vote)
            used = np.flatnonzero(solution.metrics.diagonals.any(axis=0))
            voters = voters.interleaved(training.features[:, used], labels)
            self._keep(
                X, training, objective, solution, candidate.alpha, labels=labels, voters=voters
            )
        self.classes_, self.bandwidth_ = classes, None if pooled else bandwidth
        self.n_neighbors_, self.n_targets_ = vote.n_neighbors, candidate.n_targets
        warn_if_cut_short(solution, settings)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, of shape (n, n_classes)."""
        encoded, fitted = self._read(X).encoded, self._fit
        votes = np.empty((encoded.shape[0], len(self.classes_)))
        with use_threads(self.n_jobs):
            for rows, columns in fitted.geometry.by_telling_blanks(encoded):
                references = fitted.voter_views_without(columns)
                for batch in spans(len(rows), _QUERIES_PER_BATCH):
                    votes[rows[batch]] = self._vote(encoded[rows[batch]], references)
        return votes

    def predict(self, X: Any) -> Array:
        """The class with the largest share of the vote."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _vote(self, encoded: Features, references: list[View]) -> Array:
        fitted, voters, n_classes = self._fit, self._fit.voters, len(self.classes_)
        assert fitted.labels is not None and voters is not None
        queries, labels = fitted.geometry.views(encoded), fitted.labels[voters.rows]
        found = nearest(queries, references, self.n_neighbors_, repeats=not self.bandwidth_)
        if self.bandwidth_ is None:
            return pooled_vote(found, labels, n_classes)
        return soft_vote(found, labels, n_classes, self.bandwidth_, voters.counts)

    def _learn(
        self, rows: LabelledRows, start: Solution | None, vote: Vote
    ) -> tuple[Objective, Solution, Hyperparameters, float]:
        settings, automatic = rows.settings, self.n_targets == "auto"
        counts = [_TARGETS[self.constraints] if automatic else int(self.n_targets)]
        if automatic and not rows.as_pairs and not vote.pooled:
            counts = target_counts(rows.labels)
        n_targets = counts[0]
        if start is not None:
            alpha = self.alpha_ if settings.alpha is None else settings.alpha
            n_targets = self.n_targets_ if automatic else n_targets
            candidate = Hyperparameters(
                alpha * self.n_metrics_, n_targets, self.n_metrics_, diagonal=False
            )
            objective = rows.objective(start.metrics, n_targets, alpha)
            solution = solve(objective, start, settings, warm=True)
            return objective, solution, candidate, Trial.of(solution.metrics, rows, vote).bandwidth
        count = settings.n_metrics or 1
        guess = _FIRST_STRENGTH / settings.copies
        strength = guess if settings.alpha is None else settings.alpha * count
        first = Hyperparameters(
            strength, n_targets, count, settings.diagonal_options(rows.features.shape[1])[0]
        )
        candidate, bandwidth = choose_hyperparameters(rows, first, vote, counts[1:])
        # The pooled vote's few neighbours are too noisy to tell a worse fit by.
        judge = vote._replace(n_neighbors=_NEIGHBORS["soft"]) if vote.pooled else vote
        fit = final_fit(rows, candidate, judge)
        if bandwidth is None or fit.was_mended:
            bandwidth = fit.trial.bandwidth
        return fit.objective, fit.solution, candidate, bandwidth


def _read_labels(y: Any) -> tuple[Array, Array]:
    if y is None:
        raise ValueError("UM2LClassifier requires y to be passed, but the target y is None.")
    y = as_labels(y)
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        found = f"one class, {classes.tolist()[0]!r}" if len(classes) else "no samples"
        raise ValueError(f"Learning needs at least two classes, but y has {found}.")
    return classes, labels
