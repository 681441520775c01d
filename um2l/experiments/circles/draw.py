"""Hide the circles, and sample the pairs that the metric learners are trained on."""

import numpy as np
from scipy import sparse

from um2l.discovery.links import adjacency
from um2l.experiments.records import Case, Tree

_NON_LINKS_PER_LINK = 2


def draw(
    data: Tree, rng: np.random.Generator, smallest_circle: int, walks: int, walk_length: int
) -> Case:
    """A link joins a friend to each stop of `walks` random walks from them, so that those with
    few friendships count as much as any. A non-link joins two at random who are not friends."""
    circles = data["circles"][data["circles"].sum(axis=1) >= smallest_circle]
    n_friends = len(data["profiles"])
    friends = adjacency(data["friendships"], n_friends)
    links = _walks(friends, walks, walk_length, rng)
    others = rng.integers(n_friends, size=(_NON_LINKS_PER_LINK * len(links), 2))
    others = others[(others[:, 0] != others[:, 1]) & (friends[*others.T] == 0)]
    given = {
        "profiles": data["profiles"],
        "friendships": data["friendships"],
        "pairs": np.vstack([links, others]),
        "y": np.arange(len(links) + len(others)) < len(links),
        "K": len(circles),
    }
    return Case(given, {"circles": circles})


def _walks(
    friends: sparse.csr_array, walks: int, length: int, rng: np.random.Generator
) -> np.ndarray:
    degrees = np.diff(friends.indptr)
    starts = here = np.flatnonzero(degrees).repeat(walks)
    stops = []
    for _ in range(length):
        here = friends.indices[friends.indptr[here] + rng.integers(degrees[here])]
        stops.append(np.column_stack([starts, here])[starts != here])
    return np.vstack(stops)
