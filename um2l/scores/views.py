"""How well low-dimensional views recover the hidden attributes of the items."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from um2l.scores.matching import best_match, matched_gains

Embeddings = Sequence[np.ndarray] | np.ndarray

_VANISHED = 1e-6
_SAME_PICTURE = 0.999


def psnmi(embeddings: Embeddings, attributes: ArrayLike) -> np.ndarray:
    """Paired semantic NMI: for each attribute, how well the view paired with it shows it.

    Each view is split by k-means into as many clusters as the attribute has classes, and scored
    by normalised mutual information. Views and attributes are paired one to one. The paper does
    not define its score, so this is a reconstruction.

    Parameters
    ----------
    embeddings : K arrays of shape (n_items, n_dimensions)
    attributes : array of shape (n_attributes, n_items)

    Returns
    -------
    ndarray of shape (n_attributes,)
        All NaN when there are fewer distinct views than attributes. A view does not count if it
        has vanished, or is another one turned and rescaled.
    """
    table = _nmi_table(embeddings, attributes, distinct_views(embeddings))
    if table.shape[1] < len(table):
        return np.full(len(table), np.nan)
    return matched_gains(table)


def match_views(embeddings: Embeddings, attributes: ArrayLike) -> np.ndarray:
    """For each attribute, the position of the view that `psnmi` pairs it with, or -1."""
    distinct = distinct_views(embeddings)
    return np.array([*distinct, -1])[best_match(_nmi_table(embeddings, attributes, distinct))]


def distinct_views(embeddings: Embeddings) -> list[int]:
    """The positions of the views that have neither vanished nor repeat an earlier one."""
    views = [view - view.mean(axis=0) for view in map(np.asarray, embeddings)]
    sizes = [np.linalg.norm(view) for view in views]
    kept: list[int] = []
    for position, view in enumerate(views):
        if sizes[position] > _VANISHED * max(sizes) and all(
            _congruence(view, views[other]) < _SAME_PICTURE for other in kept
        ):
            kept.append(position)
    return kept


def leading_views(items: ArrayLike, components: ArrayLike, n_directions: int = 2) -> np.ndarray:
    """Embed the items by each (r, d) factor, and keep the directions in which they spread most.

    On features of equal variance and no correlation these are the metric's leading eigenvectors;
    unlike those, they do not depend on the features' units. The shape is (K, n_items,
    n_directions), with zeros where a metric has fewer directions.
    """
    items = np.asarray(items, dtype=float)
    embedded = (items - items.mean(axis=0)) @ np.swapaxes(components, 1, 2)
    directions, lengths, _ = np.linalg.svd(embedded, full_matrices=False)
    views = (directions * lengths[:, None, :])[:, :, :n_directions]
    return np.pad(views, [(0, 0), (0, 0), (0, n_directions - views.shape[2])])


def _congruence(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine between two centred pictures after the best rotation of one onto the other."""
    overlap = np.linalg.norm(first.T @ second, "nuc")
    return float(overlap / (np.linalg.norm(first) * np.linalg.norm(second)))


def _nmi_table(embeddings: Embeddings, attributes: ArrayLike, distinct: list[int]) -> np.ndarray:
    attributes = np.atleast_2d(attributes)
    table = np.empty((len(attributes), len(distinct)))
    for row, classes in enumerate(attributes):
        splitter = KMeans(len(np.unique(classes)), n_init=10, random_state=0)
        for column, position in enumerate(distinct):
            clusters = splitter.fit_predict(embeddings[position])
            table[row, column] = normalized_mutual_info_score(classes, clusters)
    return table
