"""mmTSNE: multiple maps t-SNE (van der Maaten and Hinton, Machine Learning 2012)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import rel_entr, softmax
from sklearn.preprocessing import normalize

from um2l.baselines.inputs import Seed, held_out, settings
from um2l.baselines.maps import TripletMaps
from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled

_RADII = (0.7, 0.35, 1.4)
_RADIUS_GROWTH = 3
_MOST_ITEMS = 5_000


class Maps(NamedTuple):
    """`points` is (K, 2, n). An item's weights in the maps are the softmax of -`logits`, (K, n)."""

    points: Array
    logits: Array

    @property
    def weights(self) -> Array:
        return softmax(-self.logits, axis=0)


@dataclass(eq=False, repr=False)
class MMTSNE(TripletMaps):
    """Several t-SNE maps in two dimensions, in each of which every item has a weight.

    The affinity of two items is how often one is the closer item of the other's triplets. The
    cost is the authors'. Their start (early exaggeration, free weights) splits the items between
    the maps instead of the reasons, at a far higher cost. So here the maps are first confined to
    a slowly growing radius, with equal weights, and only then set free.

    Parameters
    ----------
    items : array of shape (n_items, n_features), optional
        Only their number is used. By default, as many as the triplets mention.
    n_metrics : int, default=2
        The number of maps.
    radius : float or "auto", default="auto"
        The first root mean square radius. "auto" tries three.
    n_init : int, default=8
        Starts for each radius. The best on a held-out fifth of the triplets is finished on all.
    max_iter : int, default=1000
        Steps a start, the first three quarters of them confined.
    random_state : int or Generator, optional

    Attributes
    ----------
    embeddings_ : ndarray of shape (n_metrics, n_items, 2)
    weights_ : ndarray of shape (n_metrics, n_items)
    radius_, cost_ : float
    """

    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    radius: float | str = "auto"
    n_init: int = 8
    max_iter: int = 1000
    random_state: Seed = None

    def _fit(self, triplets: Array, n_items: int, rng: np.random.Generator) -> None:
        if n_items > _MOST_ITEMS:
            raise ValueError(f"mmTSNE compares all pairs: {n_items} items exceed {_MOST_ITEMS}.")
        held = held_out(np.zeros(len(triplets)), rng)
        training, validation = (affinities(triplets[rows], n_items) for rows in (~held, held))
        n_free = self.max_iter // 4
        starts = []
        for radius in settings("radius", self.radius, _RADII) * self.n_init:
            points = rng.normal(0, 1e-3, (self.n_metrics, 2, n_items)).astype(np.float32)
            maps = Maps(points, np.zeros((self.n_metrics, n_items), np.float32))
            radii = np.geomspace(radius, _RADIUS_GROWTH * radius, self.max_iter - n_free)
            starts.append((radius, _set_free(training, _confine(training, maps, radii), n_free)))
        self.radius_, maps = min(starts, key=lambda start: cost(validation, start[1]))
        everything = affinities(triplets, n_items)
        maps = _set_free(everything, maps, n_free)
        self.embeddings_ = maps.points.transpose(0, 2, 1).astype(float)
        self.weights_ = maps.weights.astype(float)
        self.cost_ = cost(everything, maps)


def affinities(triplets: Array, n_items: int) -> Array:
    """Symmetric (n, n) probabilities in which every anchor counts equally."""
    counts = np.zeros((n_items, n_items), np.float32)
    np.add.at(counts, (triplets[:, 0], triplets[:, 1]), 1)
    np.fill_diagonal(counts, 0)
    rows = normalize(counts, "l1")
    return (rows + rows.T) / (2 * rows.sum())


def cost(targets: Array, maps: Maps) -> float:
    """The Kullback-Leibler divergence of the maps' similarities from `targets`."""
    similarities = _similarities(maps.points, maps.weights)
    return float(rel_entr(targets, similarities / similarities.sum()).sum())


def gradient(targets: Array, maps: Maps) -> Maps:
    weights = maps.weights
    by_point, by_weight = _forces(targets, maps.points, weights)
    return Maps(by_point, weights * ((weights * by_weight).sum(axis=0) - by_weight))


def _confine(targets: Array, maps: Maps, radii: Array) -> Maps:
    points, weights = maps.points.copy(), maps.weights
    n_items = points.shape[2]
    velocity = np.zeros_like(points)
    for radius in radii:
        # Gradients shrink as 1 / n, so the rate grows with n.
        velocity = 0.5 * velocity - n_items * _forces(targets, points, weights)[0]
        points += velocity
        points -= points.mean(axis=2, keepdims=True)
        spread = np.sqrt(np.square(points).sum(axis=(1, 2), keepdims=True) / n_items)
        points /= np.maximum(spread / radius, 1)
    return Maps(points, maps.logits)


def _set_free(targets: Array, maps: Maps, n_steps: int) -> Maps:
    """The authors' late phase, whose rates are 125 and 100 for 200 items."""
    n_items = maps.points.shape[2]
    velocity = np.zeros_like(maps.points)
    for _ in range(n_steps):
        slope = gradient(targets, maps)
        velocity = 0.8 * velocity - 0.625 * n_items * slope.points
        maps = Maps(maps.points + velocity, maps.logits - 0.5 * n_items * slope.logits)
    return maps


@compiled
def _similarities(points: Array, weights: Array) -> Array:
    n_maps, n_items = weights.shape
    one = points.dtype.type(1)
    total = np.zeros((n_items, n_items), points.dtype)
    for i in range(n_items):
        for m in range(n_maps):
            x, y, weight = points[m, 0], points[m, 1], weights[m]
            for j in range(n_items):
                dx, dy = x[i] - x[j], y[i] - y[j]
                total[i, j] += weight[i] * weight[j] / (one + dx * dx + dy * dy)
        total[i, i] = 0
    return total


@compiled
def _forces(targets: Array, points: Array, weights: Array) -> tuple[Array, Array]:
    """The derivatives of the cost by the points and by the weights."""
    n_maps, n_items = weights.shape
    real = points.dtype.type
    similarities = _similarities(points, weights)
    total = 0.0
    for i in range(n_items):
        for j in range(n_items):
            total += similarities[i, j]
    repulsion = real(1 / total)
    by_point, by_weight = np.empty_like(points), np.empty_like(weights)
    residual = np.empty(n_items, points.dtype)
    for i in range(n_items):
        for j in range(n_items):
            residual[j] = targets[i, j] / (similarities[i, j] + real(1e-12)) - repulsion
        residual[i] = 0
        for m in range(n_maps):
            x, y, weight = points[m, 0], points[m, 1], weights[m]
            along_x = along_y = pull = real(0)
            for j in range(n_items):
                dx, dy = x[i] - x[j], y[i] - y[j]
                closeness = real(1) / (real(1) + dx * dx + dy * dy)
                force = residual[j] * weight[j] * closeness
                pull += force
                along_x += force * closeness * dx
                along_y += force * closeness * dy
            by_point[m, 0, i], by_point[m, 1, i] = 4 * weight[i] * along_x, 4 * weight[i] * along_y
            by_weight[m, i] = -2 * pull
    return by_point, by_weight
