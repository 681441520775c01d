"""Whether probabilities hold where they are used: at the top of the ranking."""

import numpy as np
from numpy.typing import ArrayLike


def likeliest_totals(y: ArrayLike, probabilities: ArrayLike, share: float) -> tuple[float, float]:
    """Among the likeliest `share` of the pairs: the links expected, and the links (y > 0) found.

    Pairs that tie at the cut count in equal parts, so their order does not matter.
    """
    linked = np.asarray(y) > 0
    levels, level_of, sizes = np.unique(
        -np.asarray(probabilities, float), return_inverse=True, return_counts=True
    )
    taken = np.clip(share * len(linked) - (sizes.cumsum() - sizes), 0, sizes)
    return float(-levels @ taken), float(np.bincount(level_of, linked) / sizes @ taken)
