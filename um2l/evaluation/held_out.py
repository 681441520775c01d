"""Scores on items that a model never saw, beside those of simpler methods.

Every fold is a table of its own: its encoding, scaling and tuning see its training items alone.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import clone

from um2l.evaluation.euclidean import euclidean_twin
from um2l.evaluation.tasks import Fold, Pairs, Task

_NEGLIGIBLE_GAIN = 0.005
_FEWEST_CASES = 10  # folds of one or two cases agree by luck


def held_out_scores(
    estimator: Any, features: pd.DataFrame, task: Task, folds: Iterable[Fold]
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
            model = fold.train.fit(clone(method), features.loc[fold.train.item_ids()])
            scores[name].append(fold.test.score(model, features))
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
