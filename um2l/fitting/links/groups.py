"""The groups of a network, and how an item's columns predict which ones it belongs to."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

from um2l.columns.base import FEWEST_HOLDERS
from um2l.comparisons.base import Comparer
from um2l.comparisons.views import Embedded, PredictedGroups
from um2l.fitting.links.views import PrincipalScores, cross_fitted, damped, deal
from um2l.kernels.arrays import Array
from um2l.solvers.lbfgs import Slope, minimize

_MOST_GROUPS = 24
_ITERATIONS = 30
_MOST_ROWS = 4000
# For rows of unit length. It is weak, since the reason's own weight then shrinks the prediction.
_RIDGE = 0.03


class Memberships(NamedTuple):
    """`shares`, (items, groups), add up to one for an item with links."""

    shares: Array
    affinities: Array

    @staticmethod
    def exist_in(graph: sparse.csr_array) -> bool:
        """They do not if most linked items are connected with hardly any others, as matches are."""
        parts = connected_components(graph, directed=False)[1]
        sizes = np.bincount(parts)[parts]
        return bool(np.median(sizes[np.diff(graph.indptr) > 0]) > 2)

    @classmethod
    def of(cls, graph: sparse.csr_array, rng: np.random.Generator) -> Memberships:
        count = min(_MOST_GROUPS, graph.shape[0] // FEWEST_HOLDERS + 1)
        options = {"init": "nndsvd", "max_iter": _ITERATIONS, "random_state": rng.integers(2**31)}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # rough groups serve as well
            factors = non_negative_factorization(damped(graph), n_components=count, **options)[0]
        shares = factors / factors.sum(axis=1, keepdims=True).clip(1e-20)
        sizes, density = shares.sum(axis=0), graph.sum() / graph.shape[0] ** 2
        # One link's worth of the overall density is added to each two groups.
        affinities = (shares.T @ (graph @ shares) + 1) / (np.outer(sizes, sizes) + 1 / density)
        return cls(shares, affinities / affinities.max())


def predict_groups(
    source: Comparer, components: PrincipalScores, groups: Memberships, rng: np.random.Generator
) -> tuple[PredictedGroups, Embedded]:
    """By a softmax regression on the source's components."""
    size = np.sqrt((components.scores**2).sum(axis=1).mean())
    scores, has_links = components.scores / size, groups.shares.sum(axis=1) > 0

    folds = deal(len(scores), rng)

    def learn(is_kept: Array) -> tuple[Array, Array]:
        kept = np.flatnonzero(is_kept[folds] & has_links)
        kept = kept[:: len(kept) // _MOST_ROWS + 1]
        return _softmax_regression(scores[kept], groups.shares[kept])

    directions, centre, embedded = cross_fitted(learn, scores, folds)
    directions = components.axes @ directions / size
    return PredictedGroups(source.columns, source, directions, centre, groups.affinities), embedded


def _softmax_regression(rows: Array, shares: Array) -> tuple[Array, Array]:
    design = np.column_stack([rows, -np.ones(len(rows), np.float32)])
    curvatures = (design**2).sum(axis=0) / shares.shape[1] + _RIDGE
    mobility = np.repeat(1 / curvatures, shares.shape[1]).astype(float)

    def function(point: Array) -> Slope:
        logits = design @ point.reshape(-1, shares.shape[1]).astype(np.float32)
        logits -= logits.max(axis=1, keepdims=True, initial=-np.inf)
        chances = np.exp(logits)
        totals = chances.sum(axis=1, keepdims=True)
        value = np.log(totals).sum() - np.vdot(shares, logits) + _RIDGE / 2 * point @ point
        gradient = (design.T @ (chances / totals - shares)).ravel() + _RIDGE * point
        return Slope(float(value), gradient, mobility)

    found = minimize(function, np.zeros(len(mobility)), _ITERATIONS, 1e-3).point.reshape(
        -1, shares.shape[1]
    )
    return found[:-1].astype(np.float32), found[-1].astype(np.float32)
