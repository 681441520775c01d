import tracemalloc

import numpy as np
import pytest

from um2l.datasets.linkage import make_linked_items


@pytest.fixture
def data():
    return make_linked_items(100, 3, random_state=100)


def as_set(pairs):
    return {frozenset(pair) for pair in pairs.tolist()}


def test_every_pair_can_be_drawn_once_and_no_more(data):
    pairs, _ = data.sample_pairs(4950, random_state=0)
    assert as_set(pairs) == as_set(np.column_stack(np.triu_indices(100, 1)))
    with pytest.raises(ValueError, match="only 4950"):
        data.sample_pairs(4951)
    with pytest.raises(ValueError, match="2000 links"):
        data.sample_links(2000)


def test_only_training_labels_are_flipped_or_rebalanced(data):
    train, y, test, test_y = data.train_test_pairs(
        600, 3000, link_share=0.5, flip=0.05, random_state=0
    )
    assert len(as_set(train) | as_set(test)) == 3600
    assert data.is_linked(train).sum() == 300
    assert (data.is_linked(train) != y).sum() == 30
    np.testing.assert_array_equal(data.is_linked(test), test_y)


def test_unseen_items_stay_out_of_training(data):
    train, _, test, _ = data.train_test_pairs(1000, 400, unseen=0.3, random_state=0)
    assert (len(np.unique(train)), len(np.unique(test))) == (70, 30)
    assert not np.intersect1d(train, test).size


def test_links_alone(data):
    first = data.sample_links(200, flip=0.1, random_state=0)
    second = data.sample_links(200, exclude=np.tile(first[:, ::-1], (2, 1)), random_state=0)
    assert (data.is_linked(first).sum(), data.is_linked(second).sum()) == (180, 200)
    assert len(as_set(first) | as_set(second)) == 400


def test_triplets(data):
    triplets = data.sample_triplets(200, flip=0.1, among=range(20, 100), random_state=0)
    closer, farther = data.is_linked(triplets[:, :2]), data.is_linked(triplets[:, ::2])
    assert closer.sum() == 180
    assert (closer != farther).all()
    assert triplets.min() == 20
    assert np.diff(np.sort(triplets)).all()


def test_a_seed_fixes_everything():
    first, second = (make_linked_items(50, random_state=1) for _ in range(2))
    np.testing.assert_array_equal(*(d.sample_triplets(50, random_state=2) for d in (first, second)))


def test_a_million_pairs_of_many_items_need_little_memory():
    tracemalloc.start()
    data = make_linked_items(100_000, 2, view_size=3, link_share=0.05, random_state=100)
    pairs, y = data.sample_pairs(1_000_000, random_state=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert (pairs[:, 0] < pairs[:, 1]).all()
    assert y.mean() == pytest.approx(1 - 0.95**2, abs=0.003)
