"""Non-links for data that lists only links."""

import numpy as np

from um2l.fitting.links.sampling import pair_keys
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_NON_LINKS_PER_LINK = 3


def with_non_links(
    links: Judgements,
    known: Array,
    n_items: int,
    rng: np.random.Generator,
    per_link: int = _NON_LINKS_PER_LINK,
    is_other: Array | None = None,
) -> Judgements:
    """Add pairs drawn from those that are not among the `known` links.

    They are drawn among the items that have a link, since nothing is known of the others, unless
    those are all linked to each other. If `is_other` marks a second table, they run across the two.
    """
    for pool in (np.unique(links.rows), np.arange(n_items)):
        count = per_link * len(links)
        if is_other is None:
            drawn = _unlisted_pairs(known, pool, count, rng)
        else:
            ends = (rng.choice(pool[is_other[pool] == side], 2 * count) for side in (0, 1))
            drawn = np.column_stack(list(ends))
            drawn = drawn[~np.isin(pair_keys(drawn), pair_keys(known))][:count]
        if len(drawn):
            return Judgements(
                np.vstack([links.rows, drawn]),
                np.arange(len(links) + len(drawn)) < len(links),
                np.append(links.weights, np.full(len(drawn), links.weights.mean())),
            )
    raise ValueError("Every pair of items is linked, so there is no non-link to learn from.")


def _unlisted_pairs(listed: Array, pool: Array, count: int, rng: np.random.Generator) -> Array:
    # Pair (low, high) of the pool is number first[high] + low.
    first = np.arange(len(pool), dtype=np.int64).cumsum() - np.arange(len(pool))
    inside = np.isin(listed, pool).all(axis=1) & (listed[:, 0] != listed[:, 1])
    low, high = np.sort(np.searchsorted(pool, listed[inside]), axis=1).T
    known = np.unique(first[high] + low)
    total = len(pool) * (len(pool) - 1) // 2
    numbers = rng.choice(total, min(total, count + len(known)), replace=False)
    numbers = numbers[~np.isin(numbers, known)][:count]
    high = np.searchsorted(first, numbers, side="right") - 1
    return pool[np.column_stack([numbers - first[high], high])]
