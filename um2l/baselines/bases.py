"""SCML's bases: Fisher's discriminant directions around the centres of k-means."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from um2l.baselines.classifier import Rows
from um2l.kernels.arrays import Array
from um2l.neighbors.search import nearest, views_of

_RIDGE = 0.01
_LLOYD_ROUNDS = 30


def cluster_centres(rows: Rows, count: int) -> Array:
    model = KMeans(min(count, len(rows.labels)), max_iter=_LLOYD_ROUNDS, random_state=rows.seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # repeated centres do no harm
        return model.fit(rows.features).cluster_centers_


def local_discriminants(rows: Rows, n_bases: int) -> Array:
    """Up to `n_bases` unit directions, (B, d), from two sizes of neighbourhood."""
    n_features = rows.features.shape[1]
    each = min(rows.n_classes - 1, n_features)
    centres = views_of(cluster_centres(rows, -(-n_bases // (2 * each))))
    sizes = (50 if n_features > 50 else 10, 20)
    around = []
    for label in range(rows.n_classes):
        members = rows.features[rows.labels == label]
        found = nearest(centres, views_of(members), min(max(sizes), len(members)))
        around.append(members[found.positions])
    directions = np.vstack(
        [
            _fisher([near[centre, :size].astype(float) for near in around])[:each]
            for size in sizes
            for centre in range(len(around[0]))
        ]
    )
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return (directions / lengths.clip(1e-100))[:n_bases]


def _fisher(groups: list[Array]) -> Array:
    """Discriminant directions, best first, from an eigenproblem the size of the class count."""
    sizes = np.array([len(group) for group in groups])
    means = np.array([group.mean(axis=0) for group in groups])
    within = np.vstack(groups) - means.repeat(sizes, axis=0)
    spread = within.T @ within
    spread += (_RIDGE * np.trace(spread) / len(spread) + 1e-9) * np.eye(len(spread))
    between = np.sqrt(sizes)[:, None] * (means - sizes @ means / sizes.sum())
    solved = np.linalg.solve(spread, between.T)
    return (solved @ np.linalg.eigh(between @ solved)[1]).T[::-1]
