"""Overlapping groups of items, one for each reason."""

from typing import Any

import numpy as np
import pandas as pd

from um2l.checks import check_amount, check_count
from um2l.discovery.links import adjacency, decided_links, item_index
from um2l.kernels.arrays import Array


def overlapping_groups(
    model: Any, links: Any = None, *, steps: int = 0, lift: float = 1.0
) -> pd.DataFrame:
    """Group the training items by the reasons for their links.

    Each link goes to the reason that `explain` names for it: a metric, or one of the model's
    groups. An item belongs to a reason if that has a larger share of its links than of the average
    item's. It may belong to several, and belongs to none if it has no link.

    Parameters
    ----------
    model : a fitted estimator of um2l
    links : array of shape (n, 2), default=None
        Ids or positions of training items. The default is the links that the model learned from
        or, for triplets, each anchor with its closer item.
    steps : int, default=0
        How often each item's shares are averaged with those of the items it is linked to. Two or
        three steps suit a network whose groups are communities.
    lift : float, default=1.0
        A member's share is at least this many times the average. Raise it for smaller groups.

    Returns
    -------
    DataFrame of bool, with a row for each item and a column for each row of `reasons_`.
    """
    positions, reasons = decided_links(model, links)
    index = item_index(model)
    shares = link_shares(positions, reasons, model.fitted_.n_reasons, len(index))
    members = members_by_lift(shares, positions, steps, lift)
    return pd.DataFrame(members, index=index).rename_axis(columns="reason")


def link_shares(links: Array, reasons: Array, n_reasons: int, n_items: int) -> Array:
    """The share of each item's links that each reason decides, (n_items, n_reasons)."""
    counts = np.zeros((n_items, n_reasons))
    np.add.at(counts, (links, reasons[:, None]), 1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def members_by_lift(shares: Array, links: Array, steps: int, lift: float) -> Array:
    """Where `shares`, (n_items, n_groups), are above average after spreading along `links`."""
    if steps != 0:
        check_count("steps", steps)
    check_amount("lift", lift)
    linked = adjacency(links, len(shares))
    sizes = 1 + linked.sum(axis=1)[:, None]
    for _ in range(steps):
        shares = (shares + linked @ shares) / sizes
    return (shares > 0) & (shares >= lift * shares.mean(axis=0) * (1 - 1e-9))
