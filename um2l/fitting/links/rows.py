"""Which rows a fit to links alone reads, of a table that is far larger than its list of links."""

import numpy as np

from um2l.kernels.arrays import Array

#: So many items without a link are enough, or as many as have one.
_ENOUGH_UNLINKED = 10_000


def rows_to_read(links: Array, n_items: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows that are drawn, and every row's chance of that. An item with a link always is."""
    is_linked = np.bincount(links.ravel(), minlength=n_items) > 0
    n_linked = int(is_linked.sum())
    share = max(_ENOUGH_UNLINKED, n_linked) / max(1, n_items - n_linked)
    if share >= 1:
        return np.arange(n_items), np.ones(n_items)
    chances = np.where(is_linked, 1, share)
    return np.flatnonzero(rng.random(n_items) < chances), chances
