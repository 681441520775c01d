"""Scores on items that a model never saw, beside those of simpler methods.

The table is typed once, but a fold's categories, scaling and tuning see its training items alone.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import clone
from tqdm import tqdm

from um2l.columns.table import TypedTable
from um2l.evaluation.euclidean import euclidean_twin
from um2l.evaluation.tasks import Fold, Pairs, Task

_NEGLIGIBLE_GAIN = 0.005
_FEWEST_CASES = 10  # folds of one or two cases agree by luck
_FEW_TESTED = 50
_ENOUGH_TESTED = 200
_LARGE = 50_000  # rows, beyond which three folds are precise enough


def cross_validate(
    estimator: Any,
    table: TypedTable,
    task: Task,
    n_folds: int | None,
    seed: int,
    notes: list[str],
    progress: bool = False,
) -> dict[str, Any] | None:
    """The `held_out_scores`, or None with the cause among the `notes`."""
    folds = _folds(task, n_folds, seed)
    counted = tqdm(folds, "Testing on unseen items", unit="fold", leave=False, disable=not progress)
    try:
        scores = held_out_scores(estimator, table, task, counted)
    except ValueError as error:  # a small fold can fail where the whole table did not
        notes.append(f"There is no held-out score, because a fold could not be fitted: {error}")
        return None
    if scores is None:
        notes.append("There is too little data to test on items that are held out.")
    elif scores["n_tested"] < _FEW_TESTED:
        notes.append(f"The held-out scores are rough: they rest on {scores['n_tested']} cases.")
    return scores


def _folds(task: Task, asked: int | None, seed: int) -> list[Fold]:
    if asked or len(task) > _LARGE:
        return list(task.folds(asked or 3, seed))
    # More folds leave more to learn from, but fewer pairs and triplets lie wholly within one.
    for n_folds in (5, 4, 3):
        folds = list(task.folds(n_folds, seed))
        if sum(len(fold.test) for fold in folds) >= min(_ENOUGH_TESTED, len(task)):
            break
    return folds


def held_out_scores(
    estimator: Any, table: TypedTable, task: Task, folds: Iterable[Fold]
) -> dict[str, Any] | None:
    """Cross-validate an unfitted estimator, its one-metric form and plain Euclidean distance.

    The result is JSON-able. It is None if fewer than two folds can be scored.
    """
    methods = {"model": estimator, "euclidean": euclidean_twin(estimator)}
    if estimator.n_metrics != 1:
        methods["one_metric"] = clone(estimator).set_params(n_metrics=1)
    scores: dict[str, list[float]] = {name: [] for name in methods}
    chance, n_tested, n_cases = [], 0, 0
    for fold in folds:
        for name, method in methods.items():
            model = fold.train.fit(clone(method), table, alone=True)
            scores[name].append(fold.test.score(model, table))
        chance.append(fold.test.chance(fold.train))
        n_tested += len(fold.test)
        n_cases += fold.test.n_rarer() if isinstance(fold.test, Pairs) else len(fold.test)
    if len(chance) < 2:
        return None
    scores.setdefault("one_metric", scores["model"])
    scores["chance"] = chance
    return {
        "measure": task.measure,
        "n_tested": n_tested,
        "folds": scores,
        "model_is": {
            name: compare(scores["model"], values, n_cases)
            for name, values in scores.items()
            if name != "model"
        },
    }


def compare(ours: list[float], theirs: list[float], n_cases: int) -> str:
    """Say "better" or "worse" if the mean gain over the folds is beyond a 95% margin of error."""
    gains = np.subtract(ours, theirs)
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    if (gains > 0).all() or (gains < 0).all():
        # Three folds say little about the noise, so the number of cases may bound it better.
        means = np.mean([ours, theirs], axis=1)
        margin = min(margin, 2 * np.sqrt(np.sum(means * (1 - means)) / n_cases))
    if n_cases < _FEWEST_CASES or abs(gains.mean()) <= max(margin, _NEGLIGIBLE_GAIN):
        return "unclear"
    return "better" if gains.mean() > 0 else "worse"
