"""Each reason proposes partners for an item, and the model ranks them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from um2l.fitting.finding.indexes import PointIndex, TokenIndex
from um2l.fitting.finding.sketches import Sketch, parts_of
from um2l.fitting.geometry.link_items import LinkItems
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import in_parallel

#: From pairs to numbers, the largest for the best. Minus infinity rules a pair out.
type Score = Callable[[Array], Array]
#: From queries and a count to the positions of some partners for each, or -1.
type Proposer = Callable[[Array, int], Array]

#: So few pairs, or so few queries, are measured sooner than an index is built.
_FEW_PAIRS, _FEW_QUERIES = 2**22, 64
_PAIRS_AT_ONCE = 2**20
_PROPOSED_FOR_EACH = 12
#: A sketch is fitted to the nearest few of so many items, for so many queries.
_PROBED_ITEMS, _PROBED_QUERIES, _PROBED_NEAREST = 8000, 24, 25
_QUERIES_PER_THREAD = 2048


class Partners(NamedTuple):
    """For each of the `queries`, the `positions` of its best partners and their `scores`."""

    queries: Array
    positions: Array
    scores: Array

    @property
    def pairs(self) -> Array:
        """In the order of `scores[is_found]`."""
        firsts = self.queries.repeat(self.is_found.sum(axis=1))
        return np.column_stack([firsts, self.positions[self.is_found]])

    @property
    def is_found(self) -> Array:
        return self.scores > -np.inf


def ranked(queries: Array, candidates: Array, count: int, score: Score) -> Partners:
    """The best of each query's row of `candidates`, in which -1, repeats and itself are none."""
    candidates = np.sort(candidates, axis=1)
    is_new = np.diff(candidates, axis=1, prepend=-1) > 0
    rows, places = np.nonzero(is_new & (candidates != queries[:, None]))
    scores = np.full(candidates.shape, -np.inf)
    scores[rows, places] = score(np.column_stack([queries[rows], candidates[rows, places]]))
    best = np.argpartition(-scores, min(count, np.shape(scores)[-1]) - 1, axis=1)[:, :count]
    rows, best = np.arange(len(queries))[:, None], np.sort(best, axis=1)
    best = best[rows, np.argsort(-scores[rows, best], axis=1, kind="stable")]
    return Partners(queries, candidates[rows, best], scores[rows, best])


def best_of(queries: Array, pairs: Array, scores: Array, count: int) -> Partners:
    """The best of those distinct `pairs` that each query is the first item of."""
    order = np.lexsort((-scores, pairs[:, 0]))
    starts, stops = (pairs[order, 0].searchsorted(queries, side) for side in ("left", "right"))
    at = starts[:, None] + np.arange(min(count, (stops - starts).max(initial=0)))
    at = np.append(order, -1)[np.where(at < stops[:, None], at, -1)]
    return Partners(queries, np.append(pairs[:, 1], -1)[at], np.append(scores, -np.inf)[at])


@dataclass(frozen=True, eq=False)
class Finder:
    """Partners from the `pool`, for these `reasons`, and also for their `popularity` if given.

    If it `is_steady`, a query's answer never depends on how many are asked with it.
    """

    items: LinkItems
    pool: Array
    reasons: list[int]
    popularity: Array | None = None
    is_steady: bool = False

    def best(
        self,
        queries: Array,
        count: int,
        score: Score,
        more: Proposer | None = None,
    ) -> Iterator[Partners]:
        """A block of queries at a time."""
        # The end of a list is the hardest to find, and several reasons help each other there.
        length = min(count, 10)
        wanted = count + length * (_PROPOSED_FOR_EACH + length // len(self.reasons))
        n_proposed = wanted * (2 * len(self.reasons) + 1)
        n_pairs = len(self.pool) * (self.items.size - len(self.pool) or len(self.pool))
        is_small = n_pairs <= _FEW_PAIRS or len(self.pool) <= n_proposed
        if is_small or (len(queries) <= _FEW_QUERIES and not self.is_steady):
            for block in spans(len(queries), _PAIRS_AT_ONCE // len(self.pool) + 1):
                asked = queries[block]
                yield ranked(asked, np.tile(self.pool, (len(asked), 1)), count, score)
            return
        for block in spans(len(queries), _PAIRS_AT_ONCE // n_proposed + 1):
            asked = queries[block]
            # The leak favours the most popular items, which also make sure that there are enough.
            proposed = [
                self._proposed(asked, wanted),
                np.tile(self._by_popularity[: 2 * count], (len(asked), 1)),
                *([more(asked, wanted // 3)] if more else []),
            ]
            yield ranked(asked, np.hstack(proposed), count, score)

    def _proposed(self, queries: Array, count: int) -> Array:
        indexes = self._indexes

        def propose(block: slice) -> Array:
            return np.hstack([index(queries[block], count) for index in indexes])

        size = min(_QUERIES_PER_THREAD, len(queries) // 2 + 1)
        places = np.vstack(in_parallel(propose, spans(len(queries), size)))
        return np.where(places < 0, -1, self.pool[places])

    @cached_property
    def _popularity(self) -> Array:
        return np.zeros(self.items.size) if self.popularity is None else self.popularity

    @cached_property
    def _doubts(self) -> Array:
        """What unsure groups cost an item's pairs under each reason. Distances leave that out."""
        doubts = np.zeros((len(self.items.reasons), self.items.size))
        for at, floors in self.items.floors.items() if self.popularity is not None else ():
            doubts += self.items.reasons.weights[:, [at]] * floors / 2
        return doubts

    @cached_property
    def _by_popularity(self) -> Array:
        return self.pool[np.argsort(-self._popularity[self.pool], kind="stable")]

    @cached_property
    def _indexes(self) -> list[Proposer]:
        rng = np.random.default_rng(0)
        others = np.setdiff1d(np.arange(self.items.size), self.pool, assume_unique=True)
        queries = rng.choice(others if len(others) else self.pool, _PROBED_QUERIES)
        sample = rng.permutation(self.pool)[:_PROBED_ITEMS]
        pairs = np.column_stack([queries.repeat(len(sample)), np.tile(sample, len(queries))])
        costs = (
            self.items.distances(pairs)
            + self._doubts.T[pairs[:, 1]]
            - self._popularity[pairs[:, 1:]]
        )
        costs[pairs[:, 0] == pairs[:, 1]] = np.inf
        random = rng.choice(pairs, _PROBED_QUERIES * min(_PROBED_NEAREST, len(sample)))

        def indexes_of(k: int) -> list[Proposer]:
            nearest = np.argsort(costs[:, k].reshape(len(queries), -1))[:, :_PROBED_NEAREST]
            near = np.column_stack([queries.repeat(nearest.shape[1]), sample[nearest.ravel()]])
            parts = parts_of(self.items, k, near, random)
            sketch = Sketch(list(parts), self._popularity - self._doubts[k])
            indexes: list[Proposer] = [PointIndex(sketch, self.pool)]
            if shared := [part for part in sketch.wide if part.slope > 0]:
                indexes.append(TokenIndex(shared, self.pool))
            return indexes

        return [index for own in in_parallel(indexes_of, self.reasons) for index in own]
