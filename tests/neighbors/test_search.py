import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from um2l.neighbors import search
from um2l.neighbors.mining import mine_neighbors
from um2l.neighbors.search import Found, View, nearest
from um2l.neighbors.votes import BANDWIDTHS, brier_scores, pooled_vote, soft_vote, soft_vote_scores


@pytest.fixture(autouse=True)
def several_tiles(monkeypatch):
    monkeypatch.setattr(search, "_QUERIES_PER_TILE", 16)
    monkeypatch.setattr(search, "_REFERENCES_PER_TILE", 70)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_metrics", [1, 3])
def test_nearest_agrees_with_brute_force(store, n_metrics):
    rng = np.random.default_rng(0)
    references = rng.normal(size=(150, 4)) + 0.2 * rng.normal(size=(n_metrics, 150, 4))
    queries = rng.normal(size=(40, 4)) + 0.2 * rng.normal(size=(n_metrics, 40, 4))
    squared = np.array(
        [cdist(*both, "sqeuclidean") for both in zip(queries, references, strict=True)]
    )
    views = [[View.of(store(points)) for points in side] for side in (queries, references)]

    found = nearest(*views, 7)
    np.testing.assert_array_equal(found.positions, squared.min(axis=0).argsort(axis=1)[:, :7])
    np.testing.assert_allclose(found.distances, np.sort(squared.min(axis=0), axis=1)[:, :7])
    pooled = nearest(*views, 3, repeats=True)
    np.testing.assert_array_equal(pooled.positions, np.hstack(squared).argsort(axis=1)[:, :3] % 150)


@pytest.mark.parametrize("seed", range(5))
def test_mining_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat([0, 1, 2, 3], [1, 3, 50, 100]))
    points = rng.normal(size=(len(labels), 3))
    anchors = rng.permutation(len(labels))
    targets, impostors = mine_neighbors([View.of(points)], labels, anchors, 3, 10)
    for anchor, own, others in zip(anchors, targets, impostors, strict=True):
        order = cdist(points[[anchor]], points)[0].argsort()[1:]
        same = labels[order] == labels[anchor]
        assert own[own >= 0].tolist() == order[same][:3].tolist()
        assert others.tolist() == order[~same][:10].tolist()


def test_pooled_vote_counts_repeats_and_gives_ties_to_the_nearest():
    found = Found(np.tile([1.0, 2, 3], (2, 1)), np.array([[0, 1, 1], [2, 0, 1]]))
    assert pooled_vote(found, np.arange(3), 3).argmax(axis=1).tolist() == [1, 2]


def test_bandwidths_are_scored_as_they_vote():
    rng = np.random.default_rng(0)
    found = Found(np.sort(rng.random((30, 20))), rng.integers(0, 50, (30, 20)))
    labels, truth = rng.integers(0, 3, 50), rng.integers(0, 3, 30)
    expected = [brier_scores(soft_vote(found, labels, 3, width), truth) for width in BANDWIDTHS]
    np.testing.assert_allclose(soft_vote_scores(found, labels, 3, truth), expected, atol=1e-9)
