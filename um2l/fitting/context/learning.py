"""Fitting the second stage, on top of reasons that it cannot change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from um2l.comparing import compare
from um2l.fitting.context.context import Context
from um2l.fitting.context.curves import fit_curves
from um2l.fitting.context.network import Network, adjacency, is_matching
from um2l.fitting.context.rivals import Rivals
from um2l.fitting.links.sampling import Sample, Sampler
from um2l.kernels.arrays import Array

_MOST_PAIRS = 60_000


class FirstStage(NamedTuple):
    """`by_columns` gives pairs their log odds, with nothing that their own links taught.

    The `sample` was drawn by the `sampler`, or given if there is none.
    """

    by_columns: Callable[[Array], Array] | None
    sample: Sample
    sampler: Sampler | None
    profiles: Array | None


def learn_context(
    first: FirstStage, used: Array, chances: Array, rivals: Rivals | None, rng: np.random.Generator
) -> Context:
    """The first stage read the `used` rows of a table, of which each row had these `chances`."""
    sample, seen, profiles = _sample(first, used, chances, rivals, rng), used, first.profiles
    if first.sampler is not None:
        seen = used[first.sampler.among]
    if chances[seen].min() < 1:  # the rows that were passed over are known to have no link
        seen, profiles = np.arange(len(chances)), None
    plain = _plain(first, sample.pairs, used, rivals)
    middle = float(np.median(plain[: sample.n_links, 0]))
    links = used[first.sample.pairs[: first.sample.n_links]]
    nodes = np.union1d(links, sample.pairs)

    def profiles_of(rows: Array) -> Array | None:
        return None if profiles is None else profiles[used.searchsorted(rows)].astype(np.float16)

    network = Network(adjacency(nodes.searchsorted(links), len(nodes)), profiles_of(nodes))
    closeness = expit(plain[:, 0] - middle)
    features = np.hstack([plain, network.features(nodes.searchsorted(sample.pairs), closeness)])
    # Where most items have one match, a sure pair is a link whether or not it was listed.
    is_capped = bool(rivals and first.sampler and is_matching(links))
    without, with_network = (
        fit_curves(each, plain.shape[1], sample, is_capped) for each in (plain, features)
    )
    curves = [
        fit.curves.listed_or_not() if is_capped else fit.curves for fit in (without, with_network)
    ]
    by_rivals, has_features = curves[0] if rivals else None, first.by_columns is not None
    if has_features and compare(without.losses, with_network.losses) != "better":
        return Context(by_rivals)
    return Context(by_rivals, curves[1], seen, profiles_of(seen), has_features, middle)


def _sample(
    first: FirstStage, used: Array, chances: Array, rivals: Rivals | None, rng: np.random.Generator
) -> Sample:
    """As positions in the whole table. Drawn non-links favour shared contacts, and rivals."""
    sample, sampler = first.sample, first.sampler
    if sampler is not None:
        links, weights = sample.pairs[: sample.n_links], sample.weights[: sample.n_links]
        sample = sampler.favouring(adjacency(links, len(used))).around(links, weights, rng)
    sample = sample._replace(pairs=used[sample.pairs])
    if sampler is not None and rivals:
        matches = rivals.matches(asked := np.unique(sample.pairs))
        of_matches = 1 - np.prod(1 - rivals.are_matches(matches) * chances[matches], axis=1)
        sample = sample.including(matches, of_matches, chances[asked].min())
    return sample.thinned(_MOST_PAIRS, rng)


def _plain(first: FirstStage, pairs: Array, used: Array, rivals: Rivals | None) -> Array:
    """Each pair's log odds by its columns, and its leads."""
    by_columns, is_read = np.zeros(len(pairs)), np.isin(pairs, used).all(axis=1)
    if first.by_columns:
        by_columns[is_read] = first.by_columns(used.searchsorted(pairs[is_read]))
    if not rivals:
        return by_columns[:, None]
    by_columns[~is_read] = rivals.items.by_columns(pairs[~is_read])
    return np.column_stack([by_columns, rivals.leads(pairs, by_columns)])
