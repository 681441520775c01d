"""Agreement between found and true sets, such as features of reasons or members of circles.

Sets are boolean masks over one universe: `found` has shape (K_found, N) and `true` has shape
(K_true, N). Each score pairs them one to one as well as it can and averages over the true sets.
A true set that is left over gets the worst score, except that a lone found set stands for all.
"""

import numpy as np
from numpy.typing import ArrayLike

from um2l.scores.matching import best_match, matched_gains


def set_ber(found: ArrayLike, true: ArrayLike) -> float:
    """Balanced error rate as 1 - (precision + recall) / 2. Used for feature patterns."""
    return float(1 - matched_gains(_agreement(found, true, "set")).mean())


def class_ber(found: ArrayLike, true: ArrayLike) -> float:
    """Balanced error rate as the mean of the miss and false alarm rates. Chance gives 0.5."""
    return float(1 - matched_gains(_agreement(found, true, "class")).mean())


def f1(found: ArrayLike, true: ArrayLike) -> float:
    """The harmonic mean of precision and recall."""
    return float(matched_gains(_agreement(found, true, "f1")).mean())


def match_sets(found: ArrayLike, true: ArrayLike) -> np.ndarray:
    """For each true set, the row of `found` that `set_ber` pairs it with, or -1."""
    match = best_match(_agreement(found, true, "set"))
    return np.zeros_like(match) if len(np.atleast_2d(found)) == 1 else match


def _agreement(found: ArrayLike, true: ArrayLike, form: str) -> np.ndarray:
    """The (K_true, K_found) table of agreement, from 0 to 1."""
    found, true = _masks("found", found), _masks("true", true)
    n_members = true.shape[1]
    if found.shape[1] != n_members:
        raise ValueError(f"found has {found.shape[1]} columns, but true has {n_members}.")
    if len(found) == 1:
        found = found.repeat(len(true), axis=0)
    hits = true @ found.T
    n_true, n_found = true.sum(axis=1, keepdims=True), found.sum(axis=1)
    if form == "f1":
        agreement = 2 * hits / np.maximum(n_true + n_found, 1)
    else:
        out_of = n_found if form == "set" else n_members - n_true
        missed = (n_true - hits) / np.maximum(n_true, 1)
        agreement = 1 - (missed + (n_found - hits) / np.maximum(out_of, 1)) / 2
    return np.where((n_true == 0) | (n_found == 0), n_true == n_found, agreement)


def _masks(name: str, sets: ArrayLike) -> np.ndarray:
    masks = np.atleast_2d(sets)
    if masks.ndim != 2 or not np.isin(masks, (0, 1)).all():
        raise ValueError(f"{name} must hold boolean masks, one row a set.")
    return masks.astype(float)
