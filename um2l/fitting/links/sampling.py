"""Non-links for a list of links: random pairs, hard pairs, and the chance of drawing each."""

from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array
from um2l.kernels.pairs import sparse_overlaps
from um2l.model.judgements import Judgements

_NON_LINKS_PER_LINK, _FEWEST_NON_LINKS, _MOST_NON_LINKS = 10, 50_000, 1_000_000


class Sample(NamedTuple):
    """Pairs with the links first. `rates` is each one's chance to be drawn as a non-link, over
    its chance as a link.
    """

    pairs: Array
    n_links: int
    weights: Array
    rates: Array

    def thinned(self, most: int, rng: np.random.Generator) -> Sample:
        """At most so many pairs. Links are rarer, so they may fill a third of the room."""
        n_others = len(self.pairs) - self.n_links
        if len(self.pairs) <= most:
            return self
        n_links = min(self.n_links, max(most // 3, most - n_others))
        links = rng.choice(self.n_links, n_links, replace=False)
        others = self.n_links + rng.choice(n_others, most - n_links, replace=False)
        kept = np.sort(np.append(links, others))
        ratio = (len(others) / n_others) / (n_links / self.n_links)
        return Sample(self.pairs[kept], n_links, self.weights[kept], self.rates[kept] * ratio)

    def as_judgements(self) -> Judgements:
        return Judgements(self.pairs, np.arange(len(self.pairs)) < self.n_links, self.weights)

    def including(self, pairs: Array, chances: Array, rate: float) -> Sample:
        """With these pairs, which had those `chances` and are weighed as if drawn at `rate`."""
        keys, firsts = np.unique(pair_keys(pairs), return_index=True)
        own, n_links = pair_keys(self.pairs), self.n_links
        is_included, is_fresh = np.isin(own, keys), ~np.isin(keys, own[:n_links])
        kept = ~is_included | (np.arange(len(own)) < n_links)
        weights = self.weights[:n_links].mean() * rate / chances[firsts[is_fresh]]
        return Sample(
            np.vstack([self.pairs[kept], pairs_of(keys[is_fresh])]),
            n_links,
            np.append(self.weights[kept], weights),
            np.append(np.where(is_included, rate, self.rates)[kept], np.full(len(weights), rate)),
        )


def labelled(pairs: Judgements) -> Sample:
    order = np.argsort(~np.asarray(pairs.links), kind="stable")
    n_links = int(np.asarray(pairs.links).sum())
    return Sample(pairs.rows[order], n_links, pairs.weights[order], np.ones(len(pairs)))


class Sampler(NamedTuple):
    """Draws pairs `among` these items, across two tables if `is_other` marks those of the second.

    Half are drawn at random. The others hold one of the `holdings` in common, as the likeliest
    links do. If the items are a sample of a table, each had one of the `chances` to be in it.
    """

    holdings: list[sparse.csr_array]
    among: Array
    is_other: Array | None = None
    chances: Array | None = None

    def favouring(self, held: sparse.csr_array) -> Sampler:
        """These holdings count for as much as all the others together."""
        others = _shared_values(self.holdings, held.shape[0])
        return self._replace(holdings=[sparse.csr_array(others), held])

    def around(self, links: Array, weights: Array, rng: np.random.Generator) -> Sample:
        """Each link once, and other pairs: all of them, if they are few."""
        among, n_items = self.among, len(self.among)
        links = np.searchsorted(among, links)
        known, first, places = np.unique(pair_keys(links), return_index=True, return_inverse=True)
        links, weights = links[first], np.bincount(places, weights) / np.bincount(places)
        count = max(
            _FEWEST_NON_LINKS, min(_NON_LINKS_PER_LINK * len(links), _MOST_NON_LINKS), len(links)
        )
        shared = None
        if self.n_pairs <= count + len(links):
            drawn = self._every_pair()
        else:
            shared = _shared_values([held[among] for held in self.holdings], n_items)
            n_hard = count // 2 if shared.nnz else 0
            n_tried = n_hard if self.is_other is None else 2 * n_hard
            drawn = np.vstack([self.at_random(count - n_hard, rng), _sharing(shared, n_tried, rng)])
        if self.is_other is not None:
            drawn = drawn[np.not_equal(*self.is_other[among][drawn.T])]
        keys = _without(pair_keys(drawn), known)
        if not len(keys):
            raise ValueError(
                "Every pair of items is linked, so there is no non-link to learn from."
            )
        pairs = np.vstack([links, pairs_of(keys)])
        rates = np.ones(len(pairs))
        if shared is not None:
            expected = (count - n_hard) / self.n_pairs + n_tried * _chances(shared, pairs)
            rates = -np.expm1(-expected)
        weights = np.append(weights, np.full(len(keys), weights.mean()))
        if self.chances is not None:  # as if all items had had the least chance
            chances = self.chances[among]
            rates *= chances.min() ** 2
            weights[len(links) :] *= (chances.min() / chances)[pairs[len(links) :]].prod(axis=1)
        return Sample(among[pairs], len(links), weights, rates)

    @property
    def _sides(self) -> list[Array]:
        assert self.is_other is not None
        return [np.flatnonzero(self.is_other[self.among] == side) for side in (0, 1)]

    @property
    def n_pairs(self) -> int:
        if self.is_other is None:
            return len(self.among) * (len(self.among) - 1) // 2
        return prod(map(len, self._sides))

    def _every_pair(self) -> Array:
        if self.is_other is None:
            return np.column_stack(np.triu_indices(len(self.among), 1))
        return np.stack(np.meshgrid(*self._sides), axis=2).reshape(-1, 2)

    def at_random(self, count: int, rng: np.random.Generator) -> Array:
        if self.is_other is not None:
            return np.column_stack([rng.choice(side, count) for side in self._sides])
        first = rng.integers(size := len(self.among), size=count)
        return np.column_stack([first, (first + rng.integers(1, size, count)) % size])


def pair_keys(pairs: Array) -> Array:
    """One number for each pair, whichever item comes first."""
    return np.minimum(*pairs.T).astype(np.int64) << 32 | np.maximum(*pairs.T).astype(np.int64)


def pairs_of(keys: Array) -> Array:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def distinct(keys: Array) -> Array:
    """`np.unique`, by sorting, which is several times faster on these keys than its hashing."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _without(keys: Array, known: Array) -> Array:
    keys, known = distinct(keys), np.sort(np.append(known, np.iinfo(np.int64).max))
    return keys[known[np.searchsorted(known, keys)] != keys]


def _shared_values(holdings: list[sparse.csr_array], n_items: int) -> sparse.csc_array:
    """The values that several items hold. Entries sum to one, and each source has an equal part."""
    parts = [sparse.csc_array((n_items, 0))]
    for held in map(sparse.csc_array, holdings):
        held = held[:, np.diff(held.indptr) > 1]
        parts.append(held / (held.sum() or 1))
    shared = sparse.hstack(parts, "csc", float)
    return shared / (shared.sum() or 1)


def _sharing(shared: sparse.csc_array, count: int, rng: np.random.Generator) -> Array:
    """Draw an entry by its size, and pair its item with another holder of its value."""
    entries = np.searchsorted(shared.data.cumsum(), np.sort(rng.random(count))).clip(
        max=shared.nnz - 1
    )
    values = np.searchsorted(shared.indptr, entries, side="right") - 1
    starts, sizes = shared.indptr[values], np.diff(shared.indptr)[values]
    partners = starts + (entries - starts + rng.integers(1, sizes)) % sizes
    return shared.indices[np.column_stack([entries, partners])]


def _chances(shared: sparse.csc_array, pairs: Array) -> Array:
    """Each pair's chance in one draw of `_sharing`."""
    sizes = np.diff(shared.indptr)
    roots = np.sqrt(2 * shared.data / (sizes.repeat(sizes) - 1))
    rows = sparse.csc_array((roots, shared.indices, shared.indptr), shared.shape).tocsr()
    return sparse_overlaps(rows, pairs)[0]
