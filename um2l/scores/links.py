"""How well links are predicted, and how often they are given their true reason."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from um2l.scores.matching import matched_gains


def link_auc(y: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a link (y > 0) scores higher than a non-link. Ties count half."""
    return float(roc_auc_score(np.asarray(y) > 0, scores))


def reason_share(named: ArrayLike, reasons: ArrayLike, single: bool = True) -> float:
    """The share of links whose named metric stands for a reason that truly holds.

    Metrics are paired with reasons one to one, so that as many links as possible are right.

    Parameters
    ----------
    named : array of shape (n_pairs,)
        The deciding metric of each pair.
    reasons : bool array of shape (n_pairs, K)
        The reasons that hold. Pairs with none are not links, and are ignored.
    single : bool, default=True
        Count only the links that have exactly one reason.

    Returns
    -------
    float
        NaN when there is no link to count.
    """
    named, reasons = np.asarray(named), np.asarray(reasons, dtype=bool)
    if reasons.ndim != 2 or named.shape != reasons.shape[:1]:
        raise ValueError(
            f"named and reasons must have shapes (n,) and (n, K), got {named.shape} and "
            f"{reasons.shape}."
        )
    counted = reasons.sum(axis=1) == 1 if single else reasons.any(axis=1)
    if not counted.any():
        return float("nan")
    named, reasons = named[counted], reasons[counted]
    right = np.column_stack([reasons[named == metric].sum(axis=0) for metric in np.unique(named)])
    return float(matched_gains(right).sum() / len(named))
