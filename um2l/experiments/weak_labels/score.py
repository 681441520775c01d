"""How well the hidden labels are ranked among all that were not given."""

import numpy as np
from sklearn.metrics import average_precision_score

from um2l.experiments.records import Case, Tree


def score(learned: Tree, case: Case) -> dict[str, float]:
    scores, labels = learned["label_scores"], case.truth["labels"]
    open_labels = case.given["y"][:, None] != np.arange(labels.shape[1])
    mixed = np.flatnonzero(labels.sum(axis=1) > 1)
    first = first_proposals(scores, case.given["y"])
    return {
        "average_precision": average_precision_score(labels[open_labels], scores[open_labels]),
        "first_proposal": float(labels[mixed, first[mixed]].mean()),
    }


def first_proposals(scores: np.ndarray, given: np.ndarray) -> np.ndarray:
    return np.where(given[:, None] == np.arange(scores.shape[1]), -np.inf, scores).argmax(axis=1)
