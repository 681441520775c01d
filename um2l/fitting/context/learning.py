"""Fitting the second stage, on top of reasons that it cannot change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from um2l.fitting.context.context import Context
from um2l.fitting.context.curves import fit_curves
from um2l.fitting.context.network import Network, adjacency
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
    first: FirstStage, used: Array, rivals: Rivals | None, rng: np.random.Generator
) -> Context:
    """`used` are the training items' positions among those that `rivals` knows."""
    sample, links = first.sample, first.sample.pairs[: first.sample.n_links]
    graph = adjacency(links, len(used))
    seen = np.arange(len(used)) if first.sampler is None else first.sampler.among
    if first.sampler is not None:
        sample = first.sampler.favouring(graph).around(links, sample.weights[: len(links)], rng)
        sample = sample.including(rivals.matches(sample.pairs)) if rivals else sample
    sample = sample.thinned(_MOST_PAIRS, rng)
    pairs = sample.pairs
    plain = first.by_columns(pairs)[:, None] if first.by_columns else np.zeros((len(pairs), 1))
    if rivals:
        plain = np.hstack([plain, rivals.leads(used[pairs], plain[:, 0])])
    profiles = None if first.profiles is None else first.profiles[seen].astype(np.float16)
    network = Network(sparse.csr_array(graph[seen][:, seen]), profiles)
    nodes = np.searchsorted(seen, pairs).clip(max=len(seen) - 1)
    middle = float(np.median(plain[: sample.n_links, 0]))
    features = np.hstack([plain, network.features(nodes, expit(plain[:, 0] - middle))])
    # Where most items have one match, a sure pair is a link whether or not it was listed.
    is_matching = bool(
        rivals and first.sampler and np.median(network.degrees[network.degrees > 0]) == 1
    )
    without, with_network = (
        fit_curves(each, plain.shape[1], sample, is_matching) for each in (plain, features)
    )
    curves = [
        fit.curves.listed_or_not() if is_matching else fit.curves for fit in (without, with_network)
    ]
    gains = without.losses - with_network.losses
    if first.by_columns and gains.sum() <= np.sqrt(gains @ gains):
        return Context(curves[0] if rivals else None)
    has_features = first.by_columns is not None
    return Context(
        curves[0] if rivals else None, curves[1], used[seen], profiles, has_features, middle
    )
