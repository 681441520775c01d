import numpy as np
import pytest

from um2l.neighbors.search import nearest, views_of


@pytest.mark.parametrize("count", [1, 7, 48, 200])
@pytest.mark.parametrize("n_values", [2, 1000])
def test_long_rows_and_ties_match_a_stable_sort(count, n_values):
    points = np.random.default_rng(count).integers(n_values, size=(4500, 3)).astype(float)
    squared = ((points[:20, None] - points) ** 2).sum(axis=2)
    squared[np.arange(20), np.arange(20)] = np.inf

    found = nearest(views_of(points[:20]), views_of(points), count, selves=np.arange(20))

    np.testing.assert_array_equal(found.positions, squared.argsort(kind="stable")[:, :count])
