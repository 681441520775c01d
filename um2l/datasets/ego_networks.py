"""One person's friends: their profiles, their friendships and the circles that they fall in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def make_ego_network(
    n_friends: int = 200, n_circles: int = 5, *, random_state: Any = None
) -> dict[str, Any]:
    """Plant overlapping circles, whose members tend to be friends and to share two traits.

    Returns binary `profiles` (n, d), `friendships` (m, 2) as positions, and `circles` (K, n).
    """
    rng = np.random.default_rng(random_state)
    sizes = np.maximum(n_friends * rng.uniform(0.5, 1.5, (n_circles, 1)) / n_circles, 2)
    circles = rng.random((n_circles, n_friends)).argsort(axis=1) < sizes
    traits = circles.T.repeat(2, axis=1) & (rng.random((n_friends, 2 * n_circles)) < 0.5)
    profiles = np.pad(traits, [(0, 0), (0, 4 * n_circles)])
    profiles |= rng.random(profiles.shape) < 0.05
    pairs = np.column_stack(np.triu_indices(n_friends, 1))
    strangers = 0.99 * 0.7 ** circles[:, pairs].all(axis=2).sum(axis=0)
    friendships = pairs[rng.random(len(pairs)) >= strangers]
    return {"profiles": profiles.astype(float), "friendships": friendships, "circles": circles}


def read_ego_network(files: Sequence[Path]) -> dict[str, Any]:
    """The same arrays from SNAP's `.feat`, `.edges` and `.circles` files, in this order."""
    features, edges = (np.loadtxt(file, dtype=int, ndmin=2) for file in files[:2])
    ids = pd.Index(features[:, 0])
    ends = ids.get_indexer(edges.ravel()).reshape(-1, 2)
    members = [line.split()[1:] for line in files[2].read_text("utf-8").splitlines()]
    return {
        "profiles": features[:, 1:].astype(float),
        "friendships": np.unique(np.sort(ends, axis=1), axis=0),
        "circles": np.array([ids.isin(list(map(int, circle))) for circle in members]),
    }
