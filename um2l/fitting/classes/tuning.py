"""Choosing the classifier's candidate by the Brier score of held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from um2l.fitting.classes.mining import Hyperparameters, LabelledRows
from um2l.fitting.selection import clearly_lower, has_collapsed, search_alpha
from um2l.kernels.arrays import Array, Features
from um2l.kernels.threads import in_parallel
from um2l.model.metrics import Metrics
from um2l.neighbors.search import nearest, views_of
from um2l.neighbors.votes import BANDWIDTHS, brier_scores, pooled_vote, soft_vote_scores

_FEWEST_ROWS = 20
_MOST_ROWS = 6000
_FOLDS = 4
_ENOUGH_HELD_OUT = 600
_MANY_CLASSES = 8
_COLLAPSED = 2  # added to a Brier score, this makes it worse than any real one
_METRIC_COUNTS = (2, 4, 8, 16)
# Below this, threads would only queue for the interpreter.
_ROWS_WORTH_A_THREAD = 500


class Vote(NamedTuple):
    pooled: bool
    n_neighbors: int
    n_classes: int
    blended: bool


@dataclass
class Quarter:
    """The rows at the positions `held`, and each candidate's fit to the `training` rows."""

    training: LabelledRows
    held: Array
    features: Features
    labels: Array
    tried: dict[Hyperparameters, Metrics] = field(default_factory=dict)

    def scores(self, candidate: Hyperparameters, vote: Vote) -> Array:
        """Brier scores: a row for each bandwidth, a column for each held-out item."""
        metrics, known = self.training.trial_fit(candidate), self.training.labels
        self.tried[candidate] = metrics
        queries, references = (
            views_of(self.features, metrics),
            views_of(self.training.features, metrics),
        )
        found = nearest(queries, references, vote.n_neighbors, repeats=vote.pooled)
        if vote.pooled:
            scores = brier_scores(pooled_vote(found, known, vote.n_classes), self.labels)[None]
        else:
            scores = soft_vote_scores(found, known, vote.n_classes, self.labels)
        return scores + _COLLAPSED * has_collapsed(metrics)


def target_counts(labels: Array) -> list[int]:
    """The numbers of targets worth trying, the likeliest first.

    Impostors are the nearest few of very many, so they are near in whichever features they were
    mined under. Targets must be picked about as strictly, or the fit flees those very features.
    """
    sizes = np.bincount(labels)
    usual_size = np.median(sizes[labels])
    if len(sizes) < _MANY_CLASSES:
        return [3, 10]
    return [1, 3] if usual_size < 12 else [3, 1] if usual_size < 40 else [3, 10, 1]


def choose_hyperparameters(
    rows: LabelledRows, first: Hyperparameters, vote: Vote, other_targets: list[int]
) -> tuple[Hyperparameters, float | None, list[Quarter]]:
    """Improve on `first`, one choice at a time.

    If the soft vote was tried with the result, its best bandwidth and the folds follow.
    """
    settings = rows.settings
    nothing_to_choose = settings.alpha is not None and settings.n_metrics is not None
    if nothing_to_choose or len(rows.labels) < _FEWEST_ROWS:
        return first, None, []
    folds = _folds(rows)
    tried: dict[Hyperparameters, Array] = {}

    def losses(candidate: Hyperparameters) -> Array:
        if candidate not in tried:
            settings.progress.set_description(
                f"trying alpha={candidate.alpha:.2g}, K={candidate.n_metrics}"
            )
            if len(rows.labels) < _ROWS_WORTH_A_THREAD:
                by_fold = [fold.scores(candidate, vote) for fold in folds]
            else:
                by_fold = in_parallel(lambda fold: fold.scores(candidate, vote), folds)
            tried[candidate] = np.hstack(by_fold)
        return tried[candidate][tried[candidate].mean(axis=1).argmin()]

    def beats(challenger: Hyperparameters, holder: Hyperparameters, errors: float) -> bool:
        return settings.may_tune and clearly_lower(losses(challenger), losses(holder), errors)

    best = first
    if settings.alpha is None:
        best = _best_strength(best, losses, rows)
        for n_targets in other_targets:
            if beats(other := best._replace(n_targets=n_targets), best, 0.5):
                best = _best_strength(other, losses, rows)
                break
        for diagonal in settings.diagonal_options(rows.features.shape[1])[1:]:
            if beats(other := best._replace(diagonal=diagonal), best, 0.5):
                best = other
    for count in _METRIC_COUNTS if settings.n_metrics is None else ():
        strength = best.strength if settings.alpha is None else settings.alpha * count
        if not beats(several := best._replace(n_metrics=count, strength=strength), best, 1.0):
            break
        best = several
    # More mining sharpens a weak penalty's metrics, but can collapse those of a strong one.
    if settings.alpha is None and beats(again := best._replace(mine_again=True), best, 0.0):
        best = again
    if vote.pooled or best not in tried:
        return best, None, []
    return best, float(BANDWIDTHS[tried[best].mean(axis=1).argmin()]), folds


def _best_strength(
    candidate: Hyperparameters, losses: Callable[[Hyperparameters], Array], rows: LabelledRows
) -> Hyperparameters:
    def loss(strength: float) -> float:
        value = float(losses(candidate._replace(strength=strength)).mean())
        return value if value < _COLLAPSED else np.inf

    strength = search_alpha(loss, candidate.strength, lambda: rows.settings.may_tune)
    return candidate._replace(strength=strength)


def _folds(rows: LabelledRows) -> list[Quarter]:
    """Stratified quarters of a sample; only as many as it takes to hold out enough rows."""
    sample = rows.rng.permutation(len(rows.labels))[:_MOST_ROWS]
    sample = sample[np.argsort(rows.labels[sample], kind="stable")]
    count = min(_FOLDS, -(-_ENOUGH_HELD_OUT * _FOLDS // len(sample)))
    folds = []
    for fold, rng in enumerate(rows.rng.spawn(count)):
        held = np.arange(len(sample)) % _FOLDS == fold
        train, test = np.sort(sample[~held]), sample[held]
        training = LabelledRows(
            rows.features[train],
            rows.labels[train],
            rows.settings,
            rows.as_pairs,
            rows.n_impostors,
            rng,
        )
        folds.append(Quarter(training, test, rows.features[test], rows.labels[test]))
    return folds
