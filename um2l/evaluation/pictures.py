"""The numbers behind each picture of a fitted model, which the plots and the report share."""

from typing import Any

import pandas as pd

from um2l.estimators.review.review import ranking, review_of

_CLASSES_TOLD_APART = 6
_METHODS = {
    "model": "This model",
    "one_metric": "One learned metric",
    "euclidean": "Plain likeness",
    "chance": "Guessing",
    "possible": "At best",
}


def column_shares(model: Any) -> pd.DataFrame:
    """Each column's share of each metric's importance; a row for each metric."""
    return ranking(model.fitted_, review_of(model).importances)


def held_out_of(model: Any) -> dict[str, Any] | None:
    """The scores on unseen items: those that its study recorded, or else its review's."""
    return model.metadata_.get("held_out") or next(iter(review_of(model).held_out), None)


def held_out_rows(model: Any) -> dict[str, list[float]]:
    """Each method's held-out score in every fold, this model first. Empty if there are none."""
    folds = (held_out_of(model) or {}).get("folds", {})
    return {label: folds[name] for name, label in _METHODS.items() if name in folds}


def item_classes(model: Any) -> pd.Categorical | None:
    """A classifier's training labels, the rarest ones pooled so that colours stay distinct."""
    if not hasattr(model, "n_neighbors_"):
        return None
    labels = pd.Series(model.classes_[model.fitted_.labels]).astype(str)
    common = labels.value_counts().index
    if len(common) > _CLASSES_TOLD_APART:
        labels = labels.where(labels.isin(common[: _CLASSES_TOLD_APART - 1]), "(other classes)")
    return pd.Categorical(labels)
