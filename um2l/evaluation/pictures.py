"""The numbers behind each picture of a fitted model, which the plots and the report share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from um2l.estimators.review.review import ranking, review_of, sample_links
from um2l.kernels.arrays import dense

MAX_MAPPED_ITEMS = 800
_DRAWN_LINKS = 70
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


@dataclass(frozen=True)
class ItemMap:
    """Items on the plane that keeps most of one reason's distances."""

    positions: np.ndarray  # (n,), in `items_`
    points: np.ndarray  # (n, 2)
    own_links: np.ndarray  # (m, 2 ends, 2), of links that this reason explains
    other_links: np.ndarray
    axis_names: list[str]  # the column that grows along each axis, or ""
    spread_shown: float
    is_line: bool  # then the vertical position is random, only to keep the points apart


def item_map(model: Any, reason: int, links: pd.DataFrame | None = None) -> ItemMap:
    """Map the stored items, or a sample of them, under one reason."""
    links = sample_links(model.fitted_) if links is None else links
    is_own = links["metric"] == reason
    own, other = (
        links.loc[rows, ["first", "second"]].to_numpy()[:count]
        for rows, count in [(is_own, _DRAWN_LINKS), (~is_own, _DRAWN_LINKS // 2)]
    )
    rng = np.random.default_rng(0)
    sample = rng.permutation(len(model.table_))[:MAX_MAPPED_ITEMS]
    positions = np.unique(np.concatenate([sample, own.ravel(), other.ravel()]))

    embedded = model.fitted_.metric.embed(model.table_.take(positions), [reason])
    sizes = np.ravel(abs(embedded).sum(axis=0))
    embedded = dense(embedded[:, np.argsort(-sizes)[: max(1, np.count_nonzero(sizes))]])
    directions, spreads, _ = np.linalg.svd(embedded - embedded.mean(axis=0), full_matrices=False)
    spreads = np.append(spreads, 0.0)
    points = np.column_stack([directions, np.zeros(len(positions))])[:, :2] * spreads[:2]
    is_line = bool(spreads[1] <= 0.05 * spreads[0])
    points, axis_names = _orient(points, model, reason, positions, is_line)
    if is_line:
        points[:, 1] = rng.uniform(-0.15, 0.15, len(points)) * np.ptp(points[:, 0])
    return ItemMap(
        positions,
        points,
        points[np.searchsorted(positions, own)],
        points[np.searchsorted(positions, other)],
        axis_names,
        float(np.sum(spreads[:2] ** 2) / np.sum(spreads**2)) if spreads[0] else 1.0,
        is_line,
    )


def _orient(
    points: np.ndarray, model: Any, reason: int, positions: np.ndarray, is_line: bool
) -> tuple[np.ndarray, list[str]]:
    """Turn the map so that its weightiest features grow rightwards and upwards."""
    weightiest = np.argsort(-model.feature_weights_[reason], kind="stable")[:8]
    features = pd.DataFrame(dense(model.table_.take(positions).encoded()[:, weightiest]))
    features = (features - features.mean()).fillna(0.0).to_numpy()
    if not is_line:
        slopes = np.linalg.lstsq(points, features)[0]
        fit = np.diag(_correlations(points @ slopes, features))
        across, up = slopes[:, np.argmax(fit > 0.9)]
        angle = np.arctan2(up, across)
        points = points @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    correlations = _correlations(points, features)
    best = np.abs(correlations).argmax(axis=1)
    strongest = correlations[[0, 1], best]
    names = [str(model.encoded_feature_names_[feature]) for feature in weightiest[best]]
    names = [name if abs(r) > 0.8 else "" for name, r in zip(names, strongest, strict=True)]
    return points * np.where(strongest < 0, -1, 1), [names[0], "" if is_line else names[1]]


def _correlations(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Between the centred columns of two arrays; zero for a constant column."""
    norms = np.outer(np.linalg.norm(left, axis=0), np.linalg.norm(right, axis=0))
    return left.T @ right / np.where(norms > 0, norms, 1)
