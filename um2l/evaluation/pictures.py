"""The numbers behind each picture of a fitted model, which the plots and the report share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from um2l.kernels.arrays import dense

MAX_MAPPED_ITEMS = 800
MAX_SAMPLED_LINKS = 1_000
_DRAWN_LINKS = 70
_CLASSES_TOLD_APART = 6


def column_shares(model: Any) -> pd.DataFrame:
    """Each column's share of each metric's weight; a row for each reason."""
    weights = model.column_weights_.rename(columns=str)
    return weights.div(weights.sum(axis=1), axis=0).fillna(0.0)


def main_columns(shares: pd.Series) -> list[str]:
    """The columns that matter to one reason, the weightiest first.

    Even 1% counts: a category needs little weight to keep its groups apart.
    """
    used = shares[shares > 0].sort_values(ascending=False, kind="stable")
    return list(used.index[(used >= 0.01) | (used.cumsum() - used < 0.95)])


def held_out_rows(model: Any) -> dict[str, list[float]]:
    """Each method's held-out score in every fold, this model first. Empty if there are none."""
    if not model.metadata_.get("held_out"):
        return {}
    folds = model.metadata_["held_out"]["folds"]
    rows = {
        "This model": folds["model"],
        "One learned metric": folds["one_metric"],
        "Euclidean distance": folds["euclidean"],
        "Guessing": folds["chance"],
    }
    if model.n_metrics_ == 1 and folds["one_metric"] == folds["model"]:
        del rows["One learned metric"]
    return rows


def item_classes(model: Any) -> pd.Categorical | None:
    """A classifier's training labels, the rarest ones pooled so that colours stay distinct."""
    if not hasattr(model, "n_neighbors_"):
        return None
    labels = pd.Series(model.classes_[model.fitted_.labels]).astype(str)
    common = labels.value_counts().index
    if len(common) > _CLASSES_TOLD_APART:
        labels = labels.where(labels.isin(common[: _CLASSES_TOLD_APART - 1]), "(other classes)")
    return pd.Categorical(labels)


def sample_links(model: Any) -> pd.DataFrame:
    """Random training links: `first` and `second` (positions), `reason` and `distance`."""
    rng, fitted = np.random.default_rng(0), model.fitted_
    n_items = len(fitted.kept_items())
    if model.constraints_ is None:  # a classifier links each item to near ones of its class
        asked = rng.permutation(n_items)[:MAX_SAMPLED_LINKS]
        reasons = list(range(model.n_metrics_))
        _, near, _ = fitted.item_search.nearest(asked, min(3, n_items - 1), reasons)
        links = np.column_stack([asked.repeat(near.shape[1]), near.ravel()])
        links = links[fitted.labels[links[:, 0]] == fitted.labels[links[:, 1]]]
    elif model.constraints_.shape[1] == 2:
        links = model.constraints_[model.links_]
    else:
        links = model.constraints_[:, :2]
    links = np.sort(rng.permutation(links[links[:, 0] != links[:, 1]])[:MAX_SAMPLED_LINKS])
    sample = pd.DataFrame(links, columns=["first", "second"]).drop_duplicates()
    if sample.empty:
        return sample.assign(reason=0, distance=0.0)
    distances, deciding = fitted.geometry.closest(fitted.table, sample.to_numpy())
    return sample.assign(reason=deciding, distance=distances)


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
    links = sample_links(model) if links is None else links
    is_own = links["reason"] == reason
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
