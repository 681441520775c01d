"""Items whose links have known reasons, and samples of constraints on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

Seed = int | np.random.Generator | None

_CHUNK = 1 << 16
_MAX_REDRAWS = 200


@dataclass(frozen=True, eq=False)
class LinkedItems:
    """Items that are linked when they are close in at least one of K views.

    Attributes
    ----------
    items : ndarray of shape (n_items, n_features)
    support : bool ndarray of shape (K, n_features)
        The features of each view.
    projections : ndarray of shape (K, n_components, n_features)
        Each view's components, in the units of `items`; zero off the support.
    thresholds : ndarray of shape (K,)
        Reason k holds for a pair whose distance in ``embeddings[k]`` is below ``thresholds[k]``.
    rows : ndarray of shape (n_items,)
        The position of each item in the data that it came from.
    """

    items: np.ndarray
    support: np.ndarray
    projections: np.ndarray
    thresholds: np.ndarray
    rows: np.ndarray

    @cached_property
    def embeddings(self) -> np.ndarray:
        """The items in each view's components, of shape (K, n_items, n_components)."""
        return (self.items - self.items.mean(axis=0)) @ self.projections.transpose(0, 2, 1)

    def reasons(self, pairs: ArrayLike) -> np.ndarray:
        """Tell which reasons hold for each pair, as a boolean array of shape (n_pairs, K)."""
        pairs = np.asarray(pairs)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise ValueError(f"pairs must have shape (n_pairs, 2), got {pairs.shape}.")
        distances = np.column_stack([pair_distances(view, pairs) for view in self.embeddings])
        return distances < self.thresholds

    def is_linked(self, pairs: ArrayLike) -> np.ndarray:
        """Tell for each pair whether any reason holds."""
        return np.asarray(self.reasons(pairs).any(axis=1))

    def sample_pairs(
        self,
        n_pairs: int,
        *,
        link_share: float | None = None,
        flip: float = 0.0,
        among: ArrayLike | None = None,
        exclude: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw distinct pairs and their labels (1 for a link, else 0).

        Parameters
        ----------
        n_pairs : int
        link_share : float, optional
            The share of true links in the sample. By default, whatever chance gives.
        flip : float, default=0
            The share of labels that are made wrong.
        among : array of positions or boolean mask, optional
            Draw from these items only.
        exclude : array of shape (n, 2), optional
            Pairs that must not be drawn, in either order.
        random_state : int or Generator, optional
        """
        rng = np.random.default_rng(random_state)
        pool = self._pool(among)
        if link_share is None:
            pairs = self._draw(n_pairs, None, pool, exclude, rng)
        else:
            n_links = _count("link_share", link_share, n_pairs)
            links = self._draw(n_links, True, pool, exclude, rng)
            others = self._draw(n_pairs - n_links, False, pool, exclude, rng)
            pairs = np.vstack([links, others])[rng.permutation(n_pairs)]
        wrong = rng.permutation(n_pairs) < _count("flip", flip, n_pairs)
        return pairs, (self.is_linked(pairs) ^ wrong).astype(int)

    def train_test_pairs(
        self,
        n_train: int,
        n_test: int,
        *,
        link_share: float | None = None,
        flip: float = 0.0,
        unseen: float = 0.0,
        random_state: Seed = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Draw ``train_pairs, train_y, test_pairs, test_y``, with no pair on both sides.

        `link_share` and `flip` apply to the training pairs: the test pairs have true labels at
        the natural rate. A share `unseen` of the items is kept out of training, and the test
        pairs then join only those.
        """
        rng = np.random.default_rng(random_state)
        n_items = len(self.items)
        held_out = rng.permutation(n_items) < _count("unseen", unseen, n_items)
        train, train_y = self.sample_pairs(
            n_train, link_share=link_share, flip=flip, among=~held_out, random_state=rng
        )
        test, test_y = self.sample_pairs(
            n_test, among=held_out if unseen else None, exclude=train, random_state=rng
        )
        return train, train_y, test, test_y

    def sample_links(
        self,
        n_links: int,
        *,
        flip: float = 0.0,
        among: ArrayLike | None = None,
        exclude: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> np.ndarray:
        """Draw distinct links, of which a share `flip` are false. See `sample_pairs`."""
        _count("flip", flip, n_links)
        return self.sample_pairs(
            n_links, link_share=1 - flip, among=among, exclude=exclude, random_state=random_state
        )[0]

    def sample_triplets(
        self,
        n_triplets: int,
        *,
        flip: float = 0.0,
        among: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> np.ndarray:
        """Draw rows (anchor, an item linked to it, an item not linked to it).

        No link is used twice. In a share `flip` of the rows the last two are swapped.
        """
        rng = np.random.default_rng(random_state)
        pool = self._pool(among)
        links = rng.permuted(self._draw(n_triplets, True, pool, None, rng), axis=1)
        triplets = np.column_stack([links, links[:, 1]])
        pending = np.arange(n_triplets)
        for _ in range(_MAX_REDRAWS):
            triplets[pending, 2] = rng.choice(pool, len(pending))
            pending = pending[self.is_linked(triplets[pending][:, ::2])]
            if not len(pending):
                break
        else:
            raise ValueError("Some items are linked to nearly all others: lower link_share.")
        wrong = rng.permutation(n_triplets) < _count("flip", flip, n_triplets)
        triplets[wrong] = triplets[wrong][:, [0, 2, 1]]
        return triplets

    def _pool(self, among: ArrayLike | None) -> np.ndarray:
        everyone = np.arange(len(self.items))
        return everyone if among is None else np.unique(everyone[np.asarray(among)])

    def _draw(
        self,
        n_wanted: int,
        linked: bool | None,
        pool: np.ndarray,
        exclude: ArrayLike | None,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Filter ever larger uniform samples until one holds enough pairs of the wanted kind."""
        code = np.array([len(self.items), 1])
        banned = np.sort(np.reshape([] if exclude is None else exclude, (-1, 2)), axis=1) @ code
        n_drawn = n_wanted
        while True:
            pairs = pool[random_pairs(len(pool), n_drawn, rng)]
            exhausted = len(pairs) < n_drawn
            if linked is not None:
                pairs = pairs[self.is_linked(pairs) == linked]
            if len(banned):
                pairs = pairs[~np.isin(pairs @ code, banned)]
            if len(pairs) >= n_wanted:
                return pairs[:n_wanted]
            if exhausted:
                kind = {None: "pairs", True: "links", False: "non-links"}[linked]
                raise ValueError(
                    f"Asked for {n_wanted} {kind}, but these {len(pool)} items offer only "
                    f"{len(pairs)}."
                )
            n_drawn = int(1.1 * n_drawn * n_wanted / max(len(pairs), 1)) + 100


def random_pairs(n_items: int, at_most: int, rng: np.random.Generator) -> np.ndarray:
    """Draw distinct pairs (i, j) with i < j in random order, without listing all of them."""
    n_pairs = n_items * (n_items - 1) // 2
    rank = rng.choice(n_pairs, min(at_most, n_pairs), replace=False)
    second = ((1 + np.sqrt(1 + 8 * rank)) / 2).astype(np.int64)
    return np.column_stack([rank - second * (second - 1) // 2, second])


def pair_distances(points: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Euclidean distances within pairs of points, a block at a time."""
    squared = np.empty(len(pairs))
    for start in range(0, len(pairs), _CHUNK):
        first, second = pairs[start : start + _CHUNK].T
        gap = points.take(first, axis=0) - points.take(second, axis=0)
        squared[start : start + _CHUNK] = np.einsum("ij,ij->i", gap, gap)
    return np.sqrt(squared)


def _count(name: str, share: float, total: int) -> int:
    if not 0 <= share <= 1:
        raise ValueError(f"{name} must be between 0 and 1, got {share}.")
    return round(share * total)
