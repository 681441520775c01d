"""Matrices for the proximal step, and labelled pairs for the solvers."""

import numpy as np

from um2l.datasets.linked_items import LinkedItems
from um2l.experiments.records import Case
from um2l.kernels.arrays import Array

_UNEVENNESS = 0.7


def draw(data: LinkedItems, rng: np.random.Generator, pairs: int) -> Case:
    """The supplements do not describe their matrices; ours are symmetric Gaussian."""

    def gaussian(size: int) -> Array:
        matrix = rng.standard_normal((size, size))
        return (matrix + matrix.T) / 2

    scales = np.exp(_UNEVENNESS * rng.standard_normal(200))
    matrices = {
        "small": gaussian(20),
        "even": gaussian(200),
        "uneven": gaussian(200) * np.outer(scales, scales),
    }
    rows, labels = data.sample_pairs(pairs, random_state=int(rng.integers(2**31)))
    items = np.asarray(data.items)
    given = {
        "matrices": matrices,
        "features": (items - items.mean(axis=0)) / items.std(axis=0),
        "pairs": rows,
        "links": labels > 0,
        "n_reasons": len(data.support),
    }
    return Case(given, {})
