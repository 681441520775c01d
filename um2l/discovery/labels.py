"""Further labels for items that were given only one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from um2l.checks import check_count
from um2l.discovery.links import item_index
from um2l.kernels.arrays import Array


def propose_labels(model: Any, *, n_neighbors: int = 50) -> pd.DataFrame:
    """Score the labels that each training item of a `UM2LClassifier` was not given.

    Under each metric, an item's nearest others vote for their own labels, the r-th nearest with
    weight 1/r. A label's score is its share of the votes, averaged over the metrics. It ranks
    the proposals, and is not a probability.

    Returns
    -------
    DataFrame of `item`, its `given` label, a `proposed` label, its `score`, and the `reason`
    under which it got most votes; best first. Labels without a vote are left out.
    """
    if not hasattr(type(model), "labels_"):
        raise ValueError(f"Labels are proposed by a UM2LClassifier, not a {type(model).__name__}.")
    check_count("n_neighbors", n_neighbors)
    index, classes = item_index(model), model.classes_
    given = np.searchsorted(classes, model.labels_)
    count = min(n_neighbors, len(index) - 1)
    neighbors = [model.kneighbors(None, count, reason)[1] for reason in range(model.n_metrics_)]
    shares = vote_shares(neighbors, given, len(classes))
    shares[:, np.arange(len(given)), given] = 0
    scores = shares.mean(axis=0)
    rows, labels = np.nonzero(scores)
    proposals = pd.DataFrame(
        {
            "item": index[rows],
            "given": classes[given[rows]],
            "proposed": classes[labels],
            "score": scores[rows, labels],
            "reason": shares[:, rows, labels].argmax(axis=0),
        }
    )
    return proposals.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def vote_shares(neighbors: Sequence[Array], labels: Array, n_labels: int) -> Array:
    """Each label's share, (K, n_items, n_labels), from K lists of positions, nearest first."""
    n_items, count = neighbors[0].shape
    weights = 1 / np.arange(1, count + 1)
    shares = np.zeros((len(neighbors), n_items, n_labels))
    for share, positions in zip(shares, neighbors, strict=True):
        np.add.at(share, (np.arange(n_items)[:, None], labels[positions]), weights / weights.sum())
    return shares
