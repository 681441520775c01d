"""The features that characterise each reason."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.checks import check_choice, check_count
from um2l.discovery.links import adjacency, decided_links
from um2l.kernels.arrays import Array, scale_columns


def top_features(
    model: Any, n_features: int = 10, *, by: str = "weight", names: Any = None, links: Any = None
) -> pd.DataFrame:
    """List the leading features of each reason.

    A group has, under either `by`, up to 30 words, values and ranges that set its members apart.

    Parameters
    ----------
    model : a fitted estimator of um2l
    n_features : int, default=10
        The most features to list for a reason. Only those with a positive score are listed.
    by : {"weight", "shared"}, default="weight"
        "weight" ranks by `feature_weights_`: what the metric measures. "shared" ranks by how much
        more a feature covaries across the links that the metric decides than across the other
        links: what its linked items have in common. That suits words, since a metric weighs the
        words that tell documents apart, and not those of the documents that it joins.
    names : array of str, default=None
        A name for each feature, such as a vectoriser's `get_feature_names_out()`.
    links : array of shape (n, 2), default=None
        For "shared"; as in `overlapping_groups`.

    Returns
    -------
    DataFrame of `reason`, `feature` and `score`, with each reason's best feature first.
    """
    check_count("n_features", n_features)
    check_choice("by", by, ["weight", "shared"])
    scores = model.feature_weights_ if by == "weight" else _shared(model, links)
    names = np.asarray(model.encoded_feature_names_ if names is None else names, dtype=object)
    if names.shape != scores.shape[1:]:
        raise ValueError(f"names has shape {names.shape}, for {scores.shape[1]} features.")
    best = np.argsort(-scores, axis=1, kind="stable")[:, :n_features]
    reasons, ranks = np.nonzero(np.take_along_axis(scores, best, axis=1) > 0)
    columns = best[reasons, ranks]
    rows = list(zip(reasons.tolist(), names[columns], scores[reasons, columns], strict=True))
    if groups := model.fitted_.groups:
        renamed = dict(zip(model.encoded_feature_names_, names, strict=True))
        for reason, terms in enumerate(groups.telling, len(scores)):
            rows += [(reason, renamed.get(t, t), terms[t]) for t in list(terms)[:n_features]]
    return pd.DataFrame(rows, columns=["reason", "feature", "score"])


def _shared(model: Any, links: Any) -> Array:
    positions, reasons = decided_links(model, links)
    features = model.items_
    if not sparse.issparse(features):
        blank = np.isnan(features)
        features = np.where(blank, 0, features - np.ma.array(features, mask=blank).mean(0).data)
    features = scale_columns(features, model.feature_scales_)
    means = features.mean(axis=0)
    totals = np.empty((model.fitted_.n_reasons, len(means)))
    for reason, total in enumerate(totals):
        linked = adjacency(positions[reasons == reason], features.shape[0])
        ends = linked.sum(axis=1)
        # The sum of (x - mean)(y - mean) over the links, expanded so that sparse rows stay so.
        products = ((linked @ features) * features).sum(axis=0)
        total[:] = (products - 2 * means * (ends @ features) + ends.sum() * means**2) / 2
    counts = np.bincount(reasons, minlength=len(totals))[:, None]
    others = (totals.sum(axis=0) - totals) / np.maximum(len(reasons) - counts, 1)
    return np.where(counts > 0, totals / np.maximum(counts, 1) - others, 0)[: model.n_metrics_]
