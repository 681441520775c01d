"""Overlapping groups, fitted to what the metrics leave of the links.

A pair is linked with the chance 1 - exp(-rate), where rate = `scale` x the metrics' density, plus
f_i . f_j. All non-links then sum up in closed form, so a step costs links x groups.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import polar, qr
from sklearn.utils.extmath import randomized_svd

from um2l.columns.base import FEWEST_HOLDERS
from um2l.fitting.links.views import link_graph
from um2l.kernels.arrays import Array

_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_STEPS = 60
_HELD_OUT, _PATIENCE = 0.2, 3
#: The metrics' shares of the links that are tried, and the one that the first fit assumes.
_SHARES, _FIRST_SHARE = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02]), 0.5
#: Those of the smallest group, if all its members are linked.
_FEWEST_LINKS = FEWEST_HOLDERS * (FEWEST_HOLDERS - 1) // 2
#: An item pays this much for a membership of one, besides its non-links.
_PRICE = 1.0


class GroupFit(NamedTuple):
    """`strengths` are the f, (items, groups). The metrics expect `scale` links.

    Once it is finished, `shares` are those of the links that each group decides.
    """

    strengths: Array
    scale: float
    shares: Array = np.empty(0)


@dataclass(frozen=True)
class Links:
    """`densities` are the metrics' chances of these `pairs`, over their sum for all pairs."""

    pairs: Array
    densities: Array
    n_items: int
    is_other: Array | None = None

    def take(self, chosen: Array) -> Links:
        return replace(self, pairs=self.pairs[chosen], densities=self.densities[chosen])

    def rates(self, fit: GroupFit) -> Array:
        first, second = (fit.strengths.take(ends, axis=0) for ends in self.pairs.T)
        return fit.scale * self.densities + np.einsum("ij,ij->i", first, second) + 1e-30

    def partners(self, strengths: Array) -> Array:
        """For each item, the summed strengths of those that it could be linked to."""
        if self.is_other is None:
            return np.asarray(strengths.sum(axis=0) - strengths)
        sums = np.array([strengths[side].sum(axis=0) for side in (self.is_other, ~self.is_other)])
        return np.asarray(sums[self.is_other.astype(int)])

    def expected(self, fit: GroupFit) -> float:
        return fit.scale + float(np.vdot(fit.strengths, self.partners(fit.strengths))) / 2


def find_groups(links: Links, rng: np.random.Generator, count: int | None = None) -> GroupFit:
    """`count` groups, or the fewest that predict held-out links about as well as any number.

    Groups could mimic any metric on the links that they see, so the held-out links also set the
    metrics' share.
    """
    is_held = rng.random(len(links.pairs)) < _HELD_OUT
    train, test = links.take(~is_held), links.take(is_held)
    counts = [count] if count else [k for k in _COUNTS if k * FEWEST_HOLDERS <= links.n_items]
    axes, share = _axes(train, max(counts, default=1), rng), _FIRST_SHARE
    fits = [GroupFit(np.zeros((links.n_items, 0), np.float32), len(links.pairs))]
    scores = [np.log(test.densities)]
    for k in counts:
        fit = _improved(train, GroupFit(_start(train, axes[:, :k]), share * len(train.pairs)))
        alone = fit._replace(scale=0)
        both = np.outer(_SHARES, test.densities)
        both += np.outer(1 - _SHARES, test.rates(alone) / (train.expected(alone) + 1e-30))
        share = _SHARES[chosen := _simplest(np.log(both))]
        fits.append(fit._replace(scale=share * len(links.pairs)))
        scores.append(np.log(both[chosen]))
        if len(scores) - np.sum(scores, axis=1).argmax() > _PATIENCE:
            break
    fit = fits[-1 if count else _simplest(np.array(scores))]
    if k := fit.strengths.shape[1]:
        # Afresh, since a membership that fell to zero without the held-out links hardly recovers.
        fit = _improved(links, fit._replace(strengths=_start(links, _axes(links, k, rng))))
    first, second = (fit.strengths[ends] for ends in links.pairs.T)
    decided = np.column_stack([fit.scale * links.densities, first * second]).argmax(axis=1)
    sizes = np.bincount(decided, minlength=1 + first.shape[1])[1:]
    order = np.argsort(-sizes, kind="stable")
    kept = order[: count or (sizes >= _FEWEST_LINKS).sum()]
    return GroupFit(fit.strengths[:, kept], fit.scale, sizes[kept] / len(links.pairs))


def _simplest(scores: Array) -> int:
    """The first row whose sum is within one standard error of the largest."""
    losses = scores[scores.sum(axis=1).argmax()] - scores
    return int(np.argmax(losses.sum(axis=1) <= np.sqrt((losses**2).sum(axis=1))))


def _axes(links: Links, count: int, rng: np.random.Generator) -> Array:
    """The leading eigenvectors of a lazy walk, in which few links do not make an item stand out."""
    graph = link_graph(links.pairs, np.ones(len(links.pairs)), links.n_items)
    damping = 1 / np.sqrt(graph.sum(axis=1) + graph.sum() / links.n_items)
    lazy = graph * damping[:, None] * damping + sparse.eye_array(links.n_items) / 2
    return np.asarray(randomized_svd(lazy, count, random_state=rng.integers(2**31))[0])


def _start(links: Links, axes: Array) -> Array:
    """Turn the axes so that each points at a cluster (Damle, Minden and Ying, 2019)."""
    pivots = qr(axes.T, mode="r", pivoting=True)[1][: axes.shape[1]]
    strengths = (axes @ polar(axes[pivots].T)[0]).clip(0)
    strengths = (strengths + 0.1 * strengths.mean()).astype(np.float32)
    return np.asarray(
        strengths * (len(links.pairs) / links.expected(GroupFit(strengths, 0))) ** 0.5
    )


def _improved(links: Links, fit: GroupFit) -> GroupFit:
    """By expectation-maximisation, with shortened steps since both ends of a link move at once."""
    order = np.argsort(links.pairs[:, 0], kind="stable")
    links, shape = links.take(order), (links.n_items,) * 2
    starts = np.searchsorted(links.pairs[:, 0], np.arange(links.n_items + 1))
    graph = sparse.csr_array((np.ones(len(order), np.float32), links.pairs[:, 1], starts), shape)
    for _ in range(_STEPS):
        strengths, graph.data[:] = fit.strengths, -1 / np.expm1(-links.rates(fit).clip(1e-12))
        gains = (graph @ strengths + graph.T @ strengths) / (links.partners(strengths) + _PRICE)
        fit = fit._replace(strengths=(strengths * gains ** np.float32(0.75)).clip(1e-9))
    return fit
