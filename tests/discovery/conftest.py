import numpy as np
import pandas as pd
import pytest

from um2l import UM2LPairs


@pytest.fixture(scope="package")
def people():
    """Two people are linked if they are of an age, or of a height. Returns the table and model."""
    rng = np.random.default_rng(100)
    table = pd.DataFrame(rng.random((120, 3)), columns=["age", "height", "noise"])
    table.index = [f"p{i}" for i in range(len(table))]
    pairs = np.column_stack(np.triu_indices(len(table), 1))
    gaps = np.abs(np.subtract(*table.to_numpy()[pairs.T]))
    linked = gaps[:, :2].min(axis=1) < 0.1
    model = UM2LPairs(table, n_metrics=2, rank="diagonal", alpha=1e-4, random_state=100)
    return table, model.fit(table.index.to_numpy()[pairs], linked)


@pytest.fixture(scope="package")
def clubs():
    """Three overlapping cliques, most of whose members hold the club's column. With the model."""
    rng = np.random.default_rng(100)
    members = (np.arange(90) - 30 * np.arange(3)[:, None]) % 90 < 36
    held = rng.random((90, 6)) < 0.05
    held[:, :3] |= members.T & (rng.random((90, 3)) < 0.7)
    links = np.argwhere(np.triu(members.T @ members, 1))
    return members, UM2LPairs(held.astype(float), random_state=100).fit(links)
