"""Items with a colour and a shape, after Amid and Ukkonen (ICML 2015)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from um2l.datasets.linked_items import Seed

_MODES = np.array([[0.0, 10.0], [10.0, 0.0]])
_SPREAD = 3.0
_MARGIN = 1.0
_N_NEAR = 19
_MAX_REDRAWS = 1000


@dataclass(frozen=True, eq=False)
class ColourShape:
    """Items that can be compared by colour or by shape.

    Attributes
    ----------
    items : ndarray of shape (n_items, n_features)
        Colour features, then shape features, then noise.
    support : bool ndarray of shape (2, n_features)
        The colour features and the shape features.
    attributes : int ndarray of shape (2, n_items)
        Each item's colour class and shape class.
    """

    items: np.ndarray
    support: np.ndarray
    attributes: np.ndarray

    def sample_triplets(self, per_item: int = 50, *, random_state: Seed = None) -> np.ndarray:
        """Draw `per_item` rows (anchor, closer, farther) for each item and view, shuffled.

        The closer item is one of the anchor's 19 nearest in that view, and the farther one is at
        least half the items further down the ranking. Every triplet is false in the other view,
        so that no single map can satisfy them all. Memory grows with the square of the items.
        """
        rng = np.random.default_rng(random_state)
        colour, shape = (cdist(self.items[:, view], self.items[:, view]) for view in self.support)
        triplets = [
            _one_view_triplets(own, other, per_item, rng)
            for own, other in [(colour, shape), (shape, colour)]
        ]
        return rng.permutation(np.vstack(triplets))


def make_colour_shape(
    n_items: int = 200, *, n_noise: int = 0, random_state: Seed = None
) -> ColourShape:
    """Generate items with two independent views, each two features with two round clusters.

    The clusters lie and spread as in the original data. Items on or beyond the line between two
    clusters are drawn again, so that a view does determine its attribute. The same `random_state`
    gives the same views whatever the number `n_noise` of uniform noise features.
    """
    rng = np.random.default_rng(random_state)
    attributes = rng.integers(2, size=(2, n_items))
    centres = _MODES[attributes]
    outward = centres - _MODES.mean(axis=0)
    outward /= np.linalg.norm(outward, axis=2, keepdims=True)
    views = np.empty_like(centres)
    pending = np.ones((2, n_items), dtype=bool)
    while pending.any():
        views[pending] = rng.normal(centres[pending], _SPREAD)
        pending = ((views - _MODES.mean(axis=0)) * outward).sum(axis=2) < _MARGIN
    return colour_shape_from(
        views[0], views[1], attributes[0], attributes[1], n_noise=n_noise, random_state=rng
    )


def colour_shape_from(
    colour: ArrayLike,
    shape: ArrayLike,
    colour_labels: ArrayLike,
    shape_labels: ArrayLike,
    *,
    n_noise: int = 0,
    random_state: Seed = None,
) -> ColourShape:
    """Join two given views, and add `n_noise` features that are uniform over their range."""
    views = [np.asarray(view, dtype=float) for view in (colour, shape)]
    labels = [np.ravel(classes) for classes in (colour_labels, shape_labels)]
    lengths = [len(part) for part in views + labels]
    if len(set(lengths)) != 1:
        raise ValueError(f"The views and labels must describe the same items, got {lengths} rows.")
    joined = np.hstack(views)
    rng = np.random.default_rng(random_state)
    noise = rng.uniform(joined.min(), joined.max(), (len(joined), n_noise))
    owners = np.repeat([0, 1, -1], [views[0].shape[1], views[1].shape[1], n_noise])
    return ColourShape(
        items=np.hstack([joined, noise]),
        support=owners == np.arange(2)[:, None],
        attributes=np.array([np.unique(classes, return_inverse=True)[1] for classes in labels]),
    )


def _one_view_triplets(
    own: np.ndarray, other: np.ndarray, per_item: int, rng: np.random.Generator
) -> np.ndarray:
    n_items = len(own)
    if n_items <= _N_NEAR + 1:
        raise ValueError(f"Triplets need more than {_N_NEAR + 1} items, got {n_items}.")
    # Each anchor comes first in its own ranking, even among duplicates.
    ranking = np.argsort(own - np.eye(n_items), axis=1, kind="stable")
    anchors = np.repeat(np.arange(n_items), per_item)
    kept = []
    for _ in range(_MAX_REDRAWS):
        near = rng.integers(1, _N_NEAR, len(anchors), endpoint=True)
        far = near + n_items // 2 + rng.integers(1, n_items, len(anchors), endpoint=True)
        closer, farther = ranking[anchors, near], ranking[anchors, np.minimum(far, n_items - 1)]
        ambiguous = other[anchors, closer] < other[anchors, farther]
        kept.append(np.column_stack([anchors, closer, farther])[~ambiguous])
        anchors = anchors[ambiguous]
        if not len(anchors):
            return np.vstack(kept)
    raise ValueError("The views are too alike: some items have no triplet true in only one.")
