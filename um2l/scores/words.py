"""Whether the words of a topic belong together."""

import numpy as np
from scipy import sparse


def npmi(counts: sparse.csr_array) -> float:
    """The mean normalised pointwise mutual information of the words, over their pairs.

    `counts` has a row for each document and a column for each word. Two words score 1 if they
    only occur together, 0 if they are independent, and -1 if they never meet.
    """
    present = sparse.csr_array(counts > 0, dtype=float)
    together = (present.T @ present).toarray() / present.shape[0]
    first, second = np.triu_indices(len(together), 1)
    both, chance = together[first, second], together[first, first] * together[second, second]
    scores = np.where(both > 0, 1.0, -1.0)
    some = (both > 0) & (both < 1)
    scores[some] = np.log(both[some] / chance[some]) / -np.log(both[some])
    return float(scores.mean())
