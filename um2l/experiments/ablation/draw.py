"""A stratified split into a training part and a test part."""

import numpy as np

from um2l.experiments.records import Case, Tree


def draw(data: Tree | tuple, rng: np.random.Generator, test_share: float) -> Case:
    """`data` is a prepared data set, or (X, y) from a generator such as scikit-learn's."""
    X, y = data if isinstance(data, tuple) else (data["X"], data["y"])
    order = rng.permutation(len(y))
    tested = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        members = order[y[order] == label]
        tested[members[: round(test_share * len(members))]] = True
    # Left shuffled: many files are sorted by class, and row order breaks ties among neighbours.
    train, test = order[~tested[order]], order[tested[order]]
    return Case(
        given={"X_train": X[train], "y_train": y[train], "X_test": X[test]},
        truth={"y_test": y[test]},
    )
