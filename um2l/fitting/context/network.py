"""What the known links say of a pair. Its own link, if it has one, is always left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from um2l.fitting.finding.indexes import PointIndex, largest_products, padded
from um2l.fitting.finding.sketches import Part, Sketch
from um2l.kernels.arrays import Array, squared_lengths
from um2l.kernels.pairs import pair_distances
from um2l.kernels.paths import count_paths

#: Each item has a code of so many words of 64 random signs, whose averages stand for its walks.
_CODE_WORDS = 2
# An item's own profile counts for this much beside that of a contact with no other contacts.
_OWN_SHARE = 1 / 3


def adjacency(links: Array, n_items: int) -> sparse.csr_array:
    """Symmetric, of ones, and with an empty diagonal."""
    links = links[links[:, 0] != links[:, 1]]
    graph = sparse.csr_array((np.ones(len(links), np.float32), links.T), (n_items, n_items))
    return sparse.csr_array((graph + graph.T > 0).astype(np.float32))


def is_matching(links: Array) -> bool:
    """Whether most items that have a link have only that one."""
    degrees = np.bincount(links.ravel())
    return bool(np.median(degrees[degrees > 0]) == 1)


@dataclass(frozen=True, eq=False)
class _Surroundings:
    """`sums` add up each item's profile and what each of its contacts `passes` on."""

    sums: Array
    passes: Array

    @classmethod
    def of(cls, graph: sparse.csr_array, profiles: Array) -> _Surroundings:
        passes = normalize(profiles + graph @ profiles) / np.sqrt(1 + graph.sum(axis=1))[:, None]
        return cls(_OWN_SHARE * profiles + graph @ passes, passes)

    @cached_property
    def _directions(self) -> Array:
        return np.asarray(normalize(self.sums)[:, None])

    @cached_property
    def index(self) -> PointIndex:
        points, nothing = self._directions[:, 0], np.zeros(len(self.sums))
        return PointIndex(
            Sketch([Part(points, points, 1, nothing)], nothing), np.arange(len(points))
        )

    def gaps(self, pairs: Array, is_link: Array) -> Array:
        """The squared distance between the two items' directions."""
        gaps = np.empty((len(pairs), 1), np.float32)
        pair_distances(self._directions, np.ascontiguousarray(pairs, np.uint32), gaps)
        if is_link.any():
            first, second = pairs[is_link].T
            left, right = (
                self.sums[a] - self.passes[b] for a, b in ((first, second), (second, first))
            )
            gaps[is_link, 0] = squared_lengths(normalize(left) - normalize(right))
        return gaps[:, 0]


@dataclass(frozen=True, eq=False)
class Network:
    """`profiles` sum up each item's wide columns, if it has any."""

    graph: sparse.csr_array
    profiles: Array | None

    @cached_property
    def degrees(self) -> Array:
        return np.diff(self.graph.indptr)

    def features(self, pairs: Array, closeness: Array) -> Array:
        """(p, features). Close items share contacts anyway, so for them those may say less."""
        is_link, shared, by_logs, by_degrees, paths = count_paths(self.graph, pairs)
        degrees = self.degrees[pairs.T] - is_link
        fewer, more = degrees.min(axis=0), degrees.max(axis=0)
        return np.array(
            [
                *np.log1p([fewer, more, shared]),
                np.log(0.1 + by_logs),
                np.log(0.01 + by_degrees),
                np.log(0.01 + paths),
                np.log(0.001 + paths / np.sqrt((1 + fewer) * (1 + more))),
                np.sqrt(shared / (1 + fewer + more - shared)),
                shared / (1 + fewer),
                *closeness * np.log1p([shared, 100 * paths]),
                *(each.gaps(pairs, is_link > 0) for each in self._surroundings),
            ]
        ).T

    def phrases(self, pairs: Array) -> Array:
        """The plainest evidence for each pair, in words."""
        _, shared, _, _, paths = count_paths(self.graph, pairs)
        counts = range(1, int(shared.max(initial=0)) + 1)
        words = ["", "linked contacts", *(f"{n} shared contact{'s' * (n > 1)}" for n in counts)]
        return np.array(words, object)[np.where(shared > 0, shared + 1, paths > 1e-9).astype(int)]

    def proposed(self, queries: Array, count: int) -> Array:
        """Items that many short paths lead to, or whose surroundings are alike; -1 is none."""
        two = largest_products(self.graph[queries], self._walks, 2 * count)
        three = largest_products(two, self.graph, count)
        alike = [each.index(queries, count) for each in self._surroundings[1:]]
        return np.hstack([padded(two, 2 * count), padded(three, count), *alike])

    @cached_property
    def _walks(self) -> sparse.csr_array:
        return sparse.csr_array(self.graph / self.degrees.clip(1)[:, None], dtype=np.float32)

    @cached_property
    def _surroundings(self) -> list[_Surroundings]:
        words = pd.util.hash_array(np.arange(1, 1 + _CODE_WORDS * len(self.degrees)))
        bits = np.unpackbits(words.astype("<u8").view(np.uint8)).reshape(len(self.degrees), -1)
        tables = [bits - np.float32(0.5), *([] if self.profiles is None else [self.profiles])]
        return [_Surroundings.of(self.graph, normalize(t.astype(np.float32))) for t in tables]
