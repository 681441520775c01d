"""Plant links with known reasons, in generated features or in real views."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse, stats
from sklearn.decomposition import PCA

from um2l.datasets.linked_items import LinkedItems, Seed, pair_distances, random_pairs

__all__ = ["LinkedItems", "link_views", "make_five_distributions", "make_linked_items"]

_THRESHOLD_SAMPLE = 200_000
_MIN_ITEMS = 10

# The paper names the five families but not their parameters, so these are ours.
_FIVE_DISTRIBUTIONS: dict[str, list[tuple[Any, ...]]] = {
    "syn1": [("uniform", 0, 1), ("beta", 2, 2), ("binom", 10, 0.5), ("gamma", 5), ("norm", 0, 1)],
    "syn2": [
        ("uniform", -5, 10),
        ("beta", 0.5, 2),
        ("binom", 20, 0.1),
        ("gamma", 2, 0, 3),
        ("norm", 10, 4),
    ],
}


def make_linked_items(
    n_items: int = 500,
    n_reasons: int = 4,
    *,
    view_size: int | tuple[int, int] = (3, 8),
    n_features: int | None = None,
    noise_share: float = 0.0,
    n_components: int | None = 3,
    link_share: float | tuple[float, float] = (0.03, 0.08),
    overlap: float = 0.0,
    correlation: float = 0.0,
    distributions: Sequence[Any] | None = None,
    min_weight: float = 0.5,
    random_state: Seed = None,
) -> LinkedItems:
    """Generate items that are linked when they are close in any one view of their features.

    Each reason owns a few features, its view, and links the pairs that are closest in the
    leading principal components of that view, standardised.

    Parameters
    ----------
    n_items, n_reasons : int
    view_size : int or (int, int), default=(3, 8)
        Features a view, or the inclusive range from which each view's size is drawn.
    n_features : int, optional
        Features in all. Those that no view needs are noise, and come last.
    noise_share : float, default=0
        The share of the features that are noise; an alternative to `n_features`.
    n_components : int or None, default=3
        Components in which a view measures distance. None takes them all.
    link_share : float or (float, float), default=(0.03, 0.08)
        The share of all pairs that one reason links, or the range from which it is drawn.
    overlap : float, default=0
        The share of each view's features that also belong to the view before it.
    correlation : float, default=0
        The features, noise included, form a chain in random order, in which neighbours have this
        correlation (before `distributions` reshapes them). It says nothing about the views.
    distributions : sequence of frozen scipy.stats distributions, optional
        Those of the views' features, used in turn. Standard normal by default.
    min_weight : float, default=0.5
        Every feature of a view carries at least this fraction of an equal part of the view's
        components. 0 leaves the sample's principal components as they are. See Notes.
    random_state : int or Generator, optional

    Returns
    -------
    LinkedItems

    Notes
    -----
    Independent features of equal variance have no preferred directions. Any orthonormal axes are
    principal, and those of a sample are an accident that can all but miss a feature. Such a
    feature would count as true without affecting a link, and no method could find it. So the
    axes are turned, still orthonormal, until every feature has `min_weight`.

    Examples
    --------
    >>> data = make_linked_items(n_reasons=3, n_features=40, random_state=0)
    >>> pairs, y = data.sample_pairs(4500, random_state=0)
    >>> data.support.shape, data.reasons(pairs).shape
    ((3, 40), (4500, 3))
    """
    for name, share in {
        "noise_share": noise_share,
        "overlap": overlap,
        "correlation": correlation,
        "min_weight": min_weight,
    }.items():
        if not 0 <= share < 1:
            raise ValueError(f"{name} must be at least 0 and below 1, got {share}.")
    if n_items < _MIN_ITEMS or n_reasons < 1:
        raise ValueError(
            f"Need n_items >= {_MIN_ITEMS} and n_reasons >= 1, got {n_items} and {n_reasons}."
        )
    rng = np.random.default_rng(random_state)
    smallest, largest = _bounds("view_size", view_size, np.inf)
    sizes = rng.integers(smallest, largest, n_reasons, endpoint=True)
    support = _add_noise_columns(_lay_out(sizes, overlap), n_features, noise_share)
    items = _chained_normals(n_items, support.shape[1], correlation, rng)
    if distributions is not None:
        owners = np.where(support.any(axis=0), support.argmax(axis=0), np.arange(items.shape[1]))
        for column, owner in enumerate(owners % len(distributions)):
            items[:, column] = distributions[owner].ppf(stats.norm.cdf(items[:, column]))
    shares = rng.uniform(*_bounds("link_share", link_share, 1), n_reasons)
    return _plant(items, support, np.arange(n_items), shares, n_components, min_weight, rng)


def make_five_distributions(
    name: str = "syn1", n_items: int = 500, *, view_size: int = 10, random_state: Seed = None
) -> LinkedItems:
    """Generate "syn1" or "syn2": a uniform, a beta, a binomial, a gamma and a normal view.

    Those of "syn1" are mostly symmetric; those of "syn2" are skewed and differ more in scale.
    """
    if name not in _FIVE_DISTRIBUTIONS:
        raise ValueError(f"name must be 'syn1' or 'syn2', got {name!r}.")
    distributions = [getattr(stats, family)(*shape) for family, *shape in _FIVE_DISTRIBUTIONS[name]]
    return make_linked_items(
        n_items, 5, view_size=view_size, distributions=distributions, random_state=random_state
    )


def link_views(
    views: Sequence[Any],
    *,
    view_size: int = 10,
    n_components: int | None = None,
    max_items: int | None = None,
    link_share: float | tuple[float, float] = (0.03, 0.08),
    random_state: Seed = None,
) -> LinkedItems:
    """Plant links in real views of the same items, one reason a view.

    Parameters
    ----------
    views : sequence of arrays or sparse matrices of shape (n_items, n_view_features)
    view_size : int, default=10
        Each view is replaced by at most this many principal components, standardised so that
        each of them matters to the links. Side by side, they are the features of the result.
    n_components, link_share, random_state
        As in `make_linked_items`. By default, distance is measured in all of a view's features.
    max_items : int, optional
        Keep a random sample of this many items.

    Returns
    -------
    LinkedItems
        Its `rows` tells which items were kept. No threshold can separate identical rows, and their
        links say nothing about which features matter. So repeated rows are thinned out until they
        account for at most half of each view's links.
    """
    rng = np.random.default_rng(random_state)
    views = [
        sparse.csr_array(view, dtype=float) if sparse.issparse(view) else np.asarray(view, float)
        for view in views
    ]
    if len({view.shape[0] for view in views}) != 1 or any(view.ndim != 2 for view in views):
        shapes = [view.shape for view in views]
        raise ValueError(f"views must be tables with the same number of rows, got shapes {shapes}.")
    shares = rng.uniform(*_bounds("link_share", link_share, 1), len(views))
    rows = _thin_repeats(views, shares / 2, rng)
    rows = np.sort(rng.permutation(rows)[:max_items])
    reduced = [_standard_components(view[rows], view_size) for view in views]
    support = _lay_out(np.array([view.shape[1] for view in reduced]), overlap=0)
    return _plant(np.hstack(reduced), support, rows, shares, n_components, 0.5, rng)


def _bounds(name: str, value: Any, limit: float) -> tuple[Any, Any]:
    ends = np.ravel(value)
    if len(ends) not in (1, 2) or not 0 < ends[0] <= ends[-1] < limit:
        raise ValueError(f"{name} must be a number or (low, high) in (0, {limit}), got {value}.")
    return ends[0], ends[-1]


def _lay_out(sizes: np.ndarray, overlap: float) -> np.ndarray:
    """Give each view a run of columns. Neighbours share some, but neither contains the other."""
    shared = np.minimum(np.round(overlap * sizes[1:]), np.minimum(sizes[1:], sizes[:-1]) - 1)
    ends = np.cumsum(sizes - np.append(0, shared).astype(int))[:, None]
    columns = np.arange(ends.max())
    return (ends - sizes[:, None] <= columns) & (columns < ends)


def _add_noise_columns(support: np.ndarray, n_features: int | None, share: float) -> np.ndarray:
    n_true = support.shape[1]
    if n_features is None:
        n_features = round(n_true / (1 - share))
    elif share:
        raise ValueError("Give n_features or noise_share, not both.")
    if n_features < n_true:
        raise ValueError(f"n_features={n_features}, but the views alone need {n_true}.")
    return np.pad(support, [(0, 0), (0, n_features - n_true)])


def _chained_normals(
    n_items: int, n_features: int, correlation: float, rng: np.random.Generator
) -> np.ndarray:
    chain = rng.standard_normal((n_features, n_items))
    for link in range(1, n_features):
        chain[link] = correlation * chain[link - 1] + np.sqrt(1 - correlation**2) * chain[link]
    return np.ascontiguousarray(rng.permutation(chain).T)


def _thin_repeats(views: list[Any], shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Drop the most repeated items until no view has a larger share of identical pairs."""
    # A sparse product adds up each row in one order, so equal rows get exactly equal keys.
    keys = [sparse.csr_array(view) @ rng.standard_normal(view.shape[1]) for view in views]
    if not np.isfinite(keys).all():
        raise ValueError("views must not hold missing or infinite values.")
    kinds = np.array([np.unique(key, return_inverse=True)[1] for key in keys])
    rows = rng.permutation(kinds.shape[1])
    crowded = np.zeros(len(views), dtype=bool)
    while len(rows) >= _MIN_ITEMS:
        twins = np.array([np.bincount(kind)[kind] - 1 for kind in kinds[:, rows]])
        crowded = twins.mean(axis=1) / (len(rows) - 1) > shares
        if not crowded.any():
            return rows
        worst = np.argsort(-twins[crowded].sum(axis=0), kind="stable")
        rows = np.delete(rows, worst[: 1 + len(rows) // 100])
    culprit = f"View {crowded.argmax()} has" if crowded.any() else "The views have"
    raise ValueError(f"{culprit} too few distinct rows to link so small a share of the pairs.")


def _standard_components(view: Any, at_most: int) -> np.ndarray:
    if at_most >= min(view.shape):
        scores = PCA(svd_solver="full").fit_transform(sparse.csr_array(view).toarray())
    else:
        scores = PCA(at_most, svd_solver="arpack", random_state=0).fit_transform(view)
    spread = scores.std(axis=0)
    real = spread > 1e-6 * spread.max()
    return scores[:, real] / spread[real]


def _plant(
    items: np.ndarray,
    support: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    n_components: int | None,
    min_weight: float,
    rng: np.random.Generator,
) -> LinkedItems:
    if n_components is not None and n_components < 1:
        raise ValueError(f"n_components must be positive or None, got {n_components}.")
    widest = support.sum(axis=1).max()
    rank = min(n_components or widest, widest)
    projections = np.zeros((len(support), rank, items.shape[1]))
    thresholds = np.empty(len(support))
    pairs = random_pairs(len(items), _THRESHOLD_SAMPLE, rng)
    for reason, columns in enumerate(support):
        view = items[:, columns] - items[:, columns].mean(axis=0)
        spread = view.std(axis=0)
        if not spread.all():
            raise ValueError(f"View {reason} has a constant feature, which can explain no link.")
        axes = _balanced_axes(view / spread, rank, min_weight) / spread[:, None]
        projections[reason][: axes.shape[1], columns] = axes.T
        thresholds[reason] = _cut(pair_distances(view @ axes, pairs), shares[reason])
    return LinkedItems(items, support, projections, thresholds, rows)


def _balanced_axes(view: np.ndarray, rank: int, min_weight: float) -> np.ndarray:
    """The leading principal axes, as columns, turned until no feature has too little weight."""
    axes = np.linalg.eigh(view.T @ view)[1][:, ::-1][:, :rank]
    floor = min_weight * axes.shape[1] / len(axes)
    for _ in range(10_000):
        weights = np.square(axes).sum(axis=1, keepdims=True)
        if weights.min() >= floor:
            return axes
        # Aiming just above the floor makes the alternation reach it in finitely many steps.
        boost = np.sqrt(np.maximum(1.01 * floor / np.maximum(weights, 1e-300), 1))
        axes = linalg.polar(axes * boost)[0]
    raise ValueError(f"No axes give every feature min_weight={min_weight}: lower it.")


def _cut(distances: np.ndarray, share: float) -> float:
    """The threshold between two distinct distances that links most nearly the wanted share."""
    distances = np.sort(distances)
    gaps = np.flatnonzero(np.diff(distances) > 1e-9 * distances[-1])
    last = gaps[np.abs(gaps + 1 - share * len(distances)).argmin()]
    return float(distances[last : last + 2].mean())
