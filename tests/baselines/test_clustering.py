import numpy as np
import pytest
from sklearn.datasets import make_blobs

from um2l.baselines import KM, SP
from um2l.scores.links import link_auc
from um2l.scores.sets import class_ber, match_sets, set_ber


@pytest.mark.parametrize("method", [KM, SP])
def test_correlated_features_cluster_whatever_their_units(method):
    rng = np.random.default_rng(0)
    true = np.eye(3, dtype=bool).repeat(4, axis=1)
    items = rng.normal(size=(200, 3)) @ true + 0.3 * rng.normal(size=(200, 12))
    items *= 10.0 ** rng.integers(-3, 4, 12)
    model = method(items, 3, random_state=0).fit()
    assert set_ber(model.support_, true) == 0
    unseen = np.vstack([items[0], np.where(true[1], items[0], items[1])])
    assert model.deciding_reason([[0, 1]], unseen) == match_sets(model.support_, true)[1]
    assert model.decision_function([[0, 1]], unseen) == 0 > model.decision_function([[0, 1]])


@pytest.mark.parametrize("method", [KM, SP])
def test_blobs_of_items(method):
    items, labels = make_blobs(90, centers=10 * np.eye(3), random_state=0)
    model = method(items, 3, cluster="items", random_state=0).fit()
    assert class_ber(model.groups_, labels == np.arange(3)[:, None]) == 0
    assert (model.groups_.sum(axis=0) == 1).all()


def test_links_choose_the_width_that_spectral_clustering_needs():
    rng = np.random.default_rng(0)
    angles, outer = rng.uniform(0, 2 * np.pi, 300), np.arange(300) % 2
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) * (0.3 + outer)[:, None]
    pairs = rng.integers(300, size=(400, 2))
    y = outer[pairs[:, 0]] == outer[pairs[:, 1]]
    model = SP(rings, 2, cluster="items", random_state=0)
    assert link_auc(y, model.fit().decision_function(pairs)) < 0.7
    assert link_auc(y, model.fit(pairs, y).decision_function(pairs)) == 1
