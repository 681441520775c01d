import numpy as np
import pytest
from scipy.spatial.distance import cdist

from um2l.datasets.colour_shape import colour_shape_from, make_colour_shape


def test_each_triplet_follows_the_ranks_of_exactly_one_view():
    data = make_colour_shape(random_state=100)
    anchor, closer, farther = data.sample_triplets(random_state=0).T
    holds = []
    for view in data.support:
        rank = cdist(data.items[:, view], data.items[:, view]).argsort().argsort()
        near, far = rank[anchor, closer], rank[anchor, farther]
        own = near < far
        assert set(near[own]) == set(range(1, 20))
        assert (far - near)[own].min() == 101
        assert (np.bincount(anchor[own]) == 50).all()
        holds.append(own)
    assert (holds[0] ^ holds[1]).all()


def test_noise_changes_neither_views_nor_triplets():
    clean, noisy = (make_colour_shape(n_noise=n, random_state=101) for n in (0, 10))
    assert noisy.items.shape == (200, 14)
    np.testing.assert_array_equal(noisy.items[:, noisy.support.any(axis=0)], clean.items)
    np.testing.assert_array_equal(*(d.sample_triplets(5, random_state=0) for d in (clean, noisy)))


def test_a_view_determines_its_attribute():
    data = make_colour_shape(5000, random_state=102)
    np.testing.assert_array_equal((data.items[:, ::2] > data.items[:, 1::2]).T, data.attributes)


def test_given_views_may_have_any_width_and_labels():
    rng = np.random.default_rng(0)
    colour, shape, labels = rng.random((40, 3)), rng.random((40, 2)), rng.integers(1, 3, (40, 1))
    data = colour_shape_from(colour, shape, labels > 1, labels)
    assert data.support.sum(axis=1).tolist() == [3, 2]
    np.testing.assert_array_equal(data.attributes, [labels.ravel() - 1] * 2)
    with pytest.raises(ValueError, match="too alike"):
        colour_shape_from(shape, shape, labels, labels).sample_triplets(1)
    with pytest.raises(ValueError, match="same items"):
        colour_shape_from(colour, shape[1:], labels, labels)
