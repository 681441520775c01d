"""Which items a list of links speaks of."""

import numpy as np

from um2l.fitting.links.popularity import Popularity
from um2l.fitting.links.pruning import price_of
from um2l.fitting.links.sampling import pair_keys, pairs_of
from um2l.kernels.arrays import Array

# Chao's estimate is a lower bound, which hubs and loners push well below the truth.
_TIMES_EXPECTED = 3


def covered_items(links: Array, chances: Array, traits: list[Array]) -> Array:
    """All of them, unless those without a link were plainly never asked.

    They were not if there are far more of them than the items with one or two links lead one to
    expect, and none of their traits sets them apart. Cross-validation leaves such items.
    Each item stands for as many as its chance to be read implies.
    """
    n_items = len(chances)
    degrees = np.bincount(pairs_of(np.unique(pair_keys(links))).ravel(), minlength=n_items)
    n_unlinked, once, twice = np.bincount(degrees, minlength=3)[:3]
    linked = np.flatnonzero(degrees)
    is_complete = degrees.sum() == len(linked) * (len(linked) - 1)  # then they are all we have
    if (
        np.sum(1 / chances[degrees == 0]) <= _TIMES_EXPECTED * once**2 / (2 * twice + 1)
        or is_complete
    ):
        return np.arange(n_items)
    share, price = n_unlinked / n_items, price_of(1, len(traits) + 1)
    slopes, information = (degrees > 0) - (1 - share), np.full(n_items, share * (1 - share))
    is_explained = Popularity.none(traits, n_items).chosen(slopes, information, price).effects
    return np.arange(n_items) if is_explained else linked
