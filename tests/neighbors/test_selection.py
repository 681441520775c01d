import numpy as np
import pytest
from scipy import sparse

from um2l.neighbors import search
from um2l.neighbors.search import View, nearest, views_of


@pytest.mark.parametrize("count", [1, 7, 48, 200])
@pytest.mark.parametrize("n_values", [2, 1000])
@pytest.mark.parametrize("in_panels", [False, True])
def test_long_rows_and_ties_match_a_stable_sort(in_panels, count, n_values, monkeypatch):
    monkeypatch.setattr(search, "BEATS_BLAS", in_panels)
    points = np.random.default_rng(count).integers(n_values, size=(9000, 3)).astype(float)
    asked = np.arange(41)
    squared = ((points[asked, None] - points) ** 2).sum(axis=2)
    squared[asked, asked] = np.inf

    found = nearest(views_of(points[asked]), views_of(points), count, selves=asked)

    np.testing.assert_array_equal(found.positions, squared.argsort(kind="stable")[:, :count])


@pytest.mark.parametrize("seed", range(20))
def test_the_least_of_several_views_matches_a_sort(seed):
    rng = np.random.default_rng(seed)
    n_items, count = int(2 ** rng.uniform(1, 9.5)), int(2 ** rng.uniform(0, 7))
    # Each view is nearer than the last, so that nearly every reference displaces another.
    points = rng.normal(size=(3, n_items, 4)) * np.array([3, 2, 1])[:, None, None]
    squared = ((points[:, :, None] - points[:, None]) ** 2).sum(axis=3).min(axis=0)
    views = [View.of(view) for view in points]

    found = nearest(views, views, count)

    np.testing.assert_array_equal(found.positions[:, :n_items], squared.argsort()[:, :count])
    assert (found.positions[:, n_items:] == -1).all()


def test_texts_with_common_and_rare_words_match_their_dense_copy():
    rng = np.random.default_rng(0)
    counts = rng.random((300, 80)) * (rng.random((300, 80)) < 2 / np.arange(1, 81))
    thin, full = (views_of(store(counts)) for store in (sparse.csr_array, np.asarray))
    found, expected = nearest(thin, thin, 5), nearest(full, full, 5)
    np.testing.assert_allclose(found.distances, expected.distances, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_queries_may_be_finer_or_coarser_than_the_references(dtype, monkeypatch):
    monkeypatch.setattr(search, "BEATS_BLAS", True)
    points = np.random.default_rng(0).normal(size=(1200, 6))
    other = np.float64 if dtype == np.float32 else np.float32
    found = nearest(views_of(points[:50].astype(dtype)), views_of(points.astype(other)), 1)
    np.testing.assert_array_equal(found.positions[:, 0], np.arange(50))
