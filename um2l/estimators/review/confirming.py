"""A reason is confirmed if it comes back on other samples, and there holds on unseen items."""

import numpy as np
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

from um2l.comparing import compare
from um2l.estimators.review.folds import Fold
from um2l.kernels.arrays import Array

#: A metric comes back in one that keeps the columns behind this share of its importance, at
#: `_KEPT` of their weight or more. A group comes back in one whose members have this cosine.
_SAME, _KEPT = 0.7, 0.1
#: Other reasons account for a pair that they find closer than all but this share of non-links.
_EXPLAINED = 0.05


def confirmed_by(folds: list[Fold], shares: Array, beats_guessing: bool) -> Array:
    """For each reason. A classifier's metrics hold as far as its votes do.

    `shares`, (metrics, columns), say how much of each metric's importance each column has.
    """
    twins = np.array([_twins(fold, shares) for fold in folds])
    comes_back = (twins >= 0).mean(axis=0) > 0.5
    if folds[0].unseen is None:
        return np.asarray(comes_back & beats_guessing)
    ranks: list[list[Array]] = [[np.empty(0)] for _ in comes_back]
    for fold, own in zip(folds, twins, strict=True):
        nearness = _nearness(fold)
        for k in np.flatnonzero(own >= 0):
            ranks[k].append(_ranks(fold, nearness, own[k]))
    holds = [
        compare(each, np.full(len(each), 0.5)) == "better" for each in map(np.concatenate, ranks)
    ]
    return np.asarray(comes_back & holds & beats_guessing)


def _twins(fold: Fold, shares: Array) -> Array:
    """For each of the whole model's reasons, the same one of the fold's, or -1."""
    whole, fitted = fold.whole, fold.model.fitted_
    ours, theirs = (
        normalize(each.geometry.column_weights(len(each.table.names)), "l1")
        for each in (whole, fitted)
    )
    likeness = np.zeros((whole.n_reasons, fitted.n_reasons))
    likeness[: len(ours), : len(theirs)] = 1
    if whole.context.has_features:
        kept = (shares[:, None] * (theirs > _KEPT * ours[:, None])).sum(axis=2)
        likeness[: len(ours), : len(theirs)] = (kept >= _SAME) * (
            1 + np.sqrt(ours) @ np.sqrt(theirs).T
        )
    if whole.groups and fitted.groups:
        members = whole.groups.strengths[fitted.table.item_names], fitted.groups.strengths
        likeness[len(ours) :, len(theirs) :] = normalize(members[0].T) @ normalize(members[1].T).T
    return np.where(likeness.max(axis=1) >= _SAME, likeness.argmax(axis=1), -1)


def _nearness(fold: Fold) -> Array:
    """(asked pairs, the fold's reasons)."""
    fitted, pairs = fold.model.fitted_, fold.asked.as_pairs().rows
    nearness = -fitted.geometry.squared_distances(fold.table, pairs)
    if not fitted.groups:
        return np.asarray(nearness)
    scene, pairs = fitted.scene_for(fold.table, pairs)
    return np.hstack([nearness, scene.strengths[pairs[:, 0]] * scene.strengths[pairs[:, 1]]])


def _ranks(fold: Fold, nearness: Array, k: int) -> Array:
    """For each held item, the share of non-links that reason k finds farther than its links.

    A metric must show this where the other metrics explain nothing. A group speaks only for
    the links of its likeliest members.
    """
    asked, n_metrics = fold.asked.as_pairs(), fold.model.n_metrics_
    links, is_open = np.asarray(asked.links), np.ones(len(asked), bool)
    if links.all():
        return np.empty(0)
    if 1 < n_metrics > k:
        others = np.delete(nearness[:, :n_metrics], k, axis=1).max(axis=1)
        is_open = others <= np.quantile(others[~links], 1 - _EXPLAINED)
    elif k >= n_metrics:
        is_open = nearness[:, k] >= np.quantile(nearness[:, k], 1 - 2 * _EXPLAINED)
    values, links, items = nearness[is_open, k], links[is_open], asked.rows[is_open, 0]
    if links.all() or not links.any():
        return np.ones(len(np.unique(items))) * links.all()
    shares = (rankdata(values)[links] - rankdata(values[links])) / np.sum(~links)
    places = np.unique(items[links], return_inverse=True)[1]
    return np.asarray(np.bincount(places, shares) / np.bincount(places))
