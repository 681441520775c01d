"""Logistic regression and boosting, with their settings chosen on folds that the caller makes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

_INVERSE_PENALTIES = np.logspace(-3.5, 1, 10)
_LEAVES = (4, 24)
_MOST_TREES = 600
_PATIENCE = 20
_ROUNDING = 1e-5  # a feature that varies less is constant


class LabelledFeatures(NamedTuple):
    features: np.ndarray
    labels: np.ndarray


Folds = Iterable[tuple[LabelledFeatures, LabelledFeatures]]


def tuned_logistic(folds: Folds, examples: LabelledFeatures, seed: int) -> Any:
    """Ridge-penalised. `folds` are (training, validation); the last fit is to `examples`."""
    losses = np.zeros(len(_INVERSE_PENALTIES))
    for training, validation in folds:
        scaler, model = (
            _scaler(training.features),
            LogisticRegression(max_iter=1000, warm_start=True),
        )
        fitted_on, judged_on = (scaler.transform(part.features) for part in (training, validation))
        curve = np.full(len(losses), np.inf)
        for step, inverse_penalty in enumerate(_INVERSE_PENALTIES):
            model.set_params(C=inverse_penalty).fit(fitted_on, training.labels)
            curve[step] = log_loss(validation.labels, model.predict_proba(judged_on))
            if step - curve.argmin() == 2:  # weaker penalties are slower still, and no better
                break
        losses += np.where(np.isinf(curve), curve[step], curve)
    model = LogisticRegression(C=_INVERSE_PENALTIES[losses.argmin()], max_iter=1000)
    return make_pipeline(_scaler(examples.features), model).fit(*examples)


def tuned_boosting(folds: Folds, examples: LabelledFeatures, seed: int) -> Any:
    """The size and the number of the trees are those with the least validation loss."""
    losses = np.zeros((len(_LEAVES), _MOST_TREES))
    for training, validation in folds:
        for curve, leaves in zip(losses, _LEAVES, strict=True):
            model = _trees(leaves, _MOST_TREES, seed, early_stopping=True)
            model.fit(*training, X_val=validation.features, y_val=validation.labels)
            scores = model.validation_score_[1:]
            curve -= np.pad(scores, (0, _MOST_TREES - len(scores)), mode="edge")
    size, last_tree = np.unravel_index(losses.argmin(), losses.shape)
    return _trees(_LEAVES[size], int(last_tree) + 1, seed, early_stopping=False).fit(*examples)


def _trees(leaves: int, n_trees: int, seed: int, early_stopping: bool) -> Any:
    return HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=n_trees,
        max_leaf_nodes=leaves,
        l2_regularization=10,
        max_features=0.3,
        max_bins=127,
        early_stopping=early_stopping,
        n_iter_no_change=_PATIENCE,
        random_state=seed,
    )


def _scaler(features: np.ndarray) -> FunctionTransformer:
    """Standardise, but for indicators: at unit variance, rare ones would escape the penalty."""
    centre, spread = features.mean(axis=0), features.std(axis=0)
    indicators = ((features == 0) | (features == 1) | (features == 2)).all(axis=0)
    scale = np.where(indicators | (spread < _ROUNDING), np.float32(0.5), spread)
    return FunctionTransformer(lambda values: (values - centre) / scale)
