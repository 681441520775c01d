"""The nearest-neighbour graphs over which PLML and ISD smooth their local metrics."""

import numpy as np
from scipy import sparse

from um2l.kernels.arrays import Array
from um2l.neighbors.search import Found, exact_distances, nearest, views_of


def nearest_others(points: Array, count: int) -> Found:
    """Each point's nearest other points, with exact squared distances."""
    views = views_of(points)
    found = nearest(views, views, min(count, len(points) - 1), np.arange(len(points)))
    return Found(exact_distances(views[0], views[0], found.positions), found.positions)


def symmetric_graph(positions: Array, weights: Array) -> sparse.csr_array:
    """Link two points if either lists the other."""
    n_points, count = positions.shape
    starts = np.arange(n_points + 1) * count
    graph = sparse.csr_array(
        (weights.ravel(), positions.ravel(), starts), (n_points,) * 2, copy=True
    )
    return sparse.csr_array(graph.maximum(graph.T), dtype=np.float32)
