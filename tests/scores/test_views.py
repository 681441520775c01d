import numpy as np
import pytest
from scipy.spatial.distance import pdist

from um2l.datasets.colour_shape import make_colour_shape
from um2l.scores.views import leading_views, match_views, psnmi


@pytest.fixture
def data():
    return make_colour_shape(n_noise=2, random_state=100)


def test_views_are_paired_with_their_attributes(data):
    colour, shape, noise = np.split(data.items, 3, axis=1)
    assert psnmi([shape, colour], data.attributes) == pytest.approx([1, 1])
    assert psnmi([shape, noise], data.attributes) == pytest.approx([0, 1], abs=0.05)
    assert match_views([shape, noise, colour], data.attributes).tolist() == [2, 0]


def test_one_distinct_view_has_no_score(data):
    colour = data.items[:, :2]
    for views in [colour], [colour, 0 * colour], [colour, 3 * colour[:, ::-1] + 1]:
        assert np.isnan(psnmi(views, data.attributes)).all()
        assert match_views(views, data.attributes).tolist() == [0, -1]


def test_leading_views_keep_the_distances_of_a_metric_of_rank_two(data):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(4, 2)) @ rng.normal(size=(2, 6))
    (view,) = leading_views(data.items, factor[None])
    np.testing.assert_allclose(pdist(view), pdist(data.items @ factor.T))
    assert leading_views(data.items, factor[None, :1]).shape == (1, 200, 2)
