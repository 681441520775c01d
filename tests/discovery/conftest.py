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
