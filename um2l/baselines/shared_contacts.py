"""The usual ways to find the missing links of a network. They read no column of the items."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.baselines.pair_features import positions_in
from um2l.datasets.item_tables import ids_of


class _SharedContacts:
    """Each contact that two items share counts for less the more contacts it has itself."""

    _by_logarithm: bool

    def __init__(self, items: Any, random_state: int | None = None) -> None:
        self.items = items
        self.random_state = random_state

    def fit(self, links: Any) -> Self:
        ends, size = positions_in(self.items, links).T, self.items.shape[0]
        graph = sparse.csr_array((np.ones(ends.shape[1]), ends), (size, size))
        self.graph_ = (graph + graph.T).sign()
        degrees = self.graph_.sum(axis=1).clip(2)
        weights = 1 / (np.log(degrees) if self._by_logarithm else degrees)
        self.scores_ = sparse.csr_array((self.graph_ * weights) @ self.graph_)
        return self

    def decision_function(self, pairs: Any) -> np.ndarray:
        return self.scores_[*positions_in(self.items, pairs).T]

    def suggest(self, n_links: int = 10) -> pd.DataFrame:
        """Each item's best partners that are not linked to it. Ties are broken at random."""
        rng, ids = np.random.default_rng(self.random_state), ids_of(self.items)
        scores = self.scores_.toarray()
        scores[self.graph_.nonzero()] = scores[np.diag_indices(len(ids))] = -np.inf
        best = np.lexsort([rng.random(scores.shape), -scores])[:, :n_links]
        rows, places = np.nonzero(np.take_along_axis(scores, best, axis=1) > -np.inf)
        return pd.DataFrame({"item": ids[rows], "candidate": ids[best[rows, places]]})


class AdamicAdar(_SharedContacts):
    """Adamic and Adar, Social Networks, 2003."""

    _by_logarithm = True


class ResourceAllocation(_SharedContacts):
    """Zhou, Lü and Zhang, European Physical Journal B, 2009."""

    _by_logarithm = False
