"""MVTE: multi-view triplet embedding (Amid and Ukkonen, ICML 2015)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from um2l.baselines.inputs import Seed, held_out
from um2l.baselines.maps import TripletMaps
from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled

_KERNELS = ("gaussian", "student")
_LEAST_GAIN = 1e-7
_MOST_FAILURES = 100


@dataclass(eq=False, repr=False)
class MVTE(TripletMaps):
    """Several maps of the items, each triplet being shared among the maps that satisfy it.

    Parameters
    ----------
    items : array of shape (n_items, n_features), optional
        Only their number is used. By default, as many as the triplets mention.
    n_metrics : int, default=2
        The number of maps.
    n_components : int, default=2
        The dimensions of a map.
    kernel : {"auto", "gaussian", "student"}, default="auto"
        How closeness falls with distance. "auto" tries both.
    n_init : int, default=4
        Starts for each kernel. The best on a held-out fifth of the triplets is finished on all.
    max_iter : int, default=200
        Steps a start. The authors take 1000, which overfits the Gaussian kernel.
    random_state : int or Generator, optional

    Attributes
    ----------
    embeddings_ : ndarray of shape (n_metrics, n_items, n_components)
    kernel_ : str
    cost_ : float
        The mean over the triplets.
    """

    items: Any = None
    n_metrics: int = 2
    _: KW_ONLY
    n_components: int = 2
    kernel: str = "auto"
    n_init: int = 4
    max_iter: int = 200
    random_state: Seed = None

    def _fit(self, triplets: Array, n_items: int, rng: np.random.Generator) -> None:
        if self.kernel not in ("auto", *_KERNELS):
            raise ValueError(f"kernel must be 'auto' or one of {_KERNELS}, got {self.kernel!r}.")
        triplets = triplets.astype(np.uint32)
        held = held_out(np.zeros(len(triplets)), rng)
        starts = []
        for kernel in (_KERNELS if self.kernel == "auto" else (self.kernel,)) * self.n_init:
            points = rng.normal(0, 1e-4, (n_items, self.n_metrics, self.n_components))
            points = _descend(points, triplets[~held], kernel == "student", self.max_iter)
            loss = cost_and_gradient(points, triplets[held], kernel == "student")[0]
            starts.append((loss, kernel, points))
        _, self.kernel_, points = min(starts, key=lambda start: start[0])
        points = _descend(points, triplets, self.kernel_ == "student", self.max_iter)
        self.cost_ = cost_and_gradient(points, triplets, self.kernel_ == "student")[0]
        self.embeddings_ = points.transpose(1, 0, 2)


def _descend(points: Array, triplets: Array, student: bool, max_iter: int) -> Array:
    """The authors' rule: the rate grows after a gain, and halves otherwise without going back."""
    rate, failures, kept = float(len(points)), 0, points
    cost, gradient = cost_and_gradient(points, triplets, student)
    for _ in range(max_iter):
        points, before = points - rate * gradient, cost
        cost, gradient = cost_and_gradient(points, triplets, student)
        if (before - cost) * len(triplets) > _LEAST_GAIN:
            rate, failures, kept = 1.1 * rate, 0, points
        else:
            rate, failures = rate / 2, failures + 1
        if failures > _MOST_FAILURES:
            break
    return kept


@compiled
def cost_and_gradient(points: Array, triplets: Array, student: bool) -> tuple[float, Array]:
    """The mean cost of `points`, (n, K, r), and its gradient with each map's share held fixed."""
    _, n_maps, rank = points.shape
    gradient = np.zeros_like(points)
    near, far, ratio = np.empty((3, n_maps))
    cost = 0.0
    for t in range(len(triplets)):
        i, j, k = triplets[t, 0], triplets[t, 1], triplets[t, 2]
        total = 0.0
        for m in range(n_maps):
            near[m] = far[m] = 0.0
            for c in range(rank):
                near[m] += (points[i, m, c] - points[j, m, c]) ** 2
                far[m] += (points[i, m, c] - points[k, m, c]) ** 2
            ratio[m] = min(np.sqrt(far[m] / near[m]), 1e5) if far[m] > near[m] else 0.0
            total += ratio[m]
        for m in range(n_maps):
            share = ratio[m] / total if total else 1 / n_maps
            if not share:
                continue
            if student:
                odds_against = (1 + near[m]) / (1 + far[m])
                cost += share * np.log(1 + odds_against)
            else:
                excess = max(near[m] - far[m] - 30, 0.0)
                odds_against = np.exp(max(near[m] - far[m] - excess, -30.0))
                cost += share * (excess + np.log(1 + odds_against))
            pull = push = 2 * share * odds_against / (1 + odds_against)
            if student:
                pull, push = pull / (1 + near[m]), push / (1 + far[m])
            for c in range(rank):
                towards = pull * (points[i, m, c] - points[j, m, c])
                away = push * (points[i, m, c] - points[k, m, c])
                gradient[i, m, c] += towards - away
                gradient[j, m, c] -= towards
                gradient[k, m, c] += away
    return cost / len(triplets), gradient / len(triplets)
