"""The counts of short paths, and the features made of them, against NetworkX."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from um2l.fitting.context.network import Network, adjacency
from um2l.kernels import paths
from um2l.kernels.paths import count_paths

GRAPH = nx.gnm_random_graph(30, 70, seed=100)
GRAPH.add_node(30)
LINKS = np.array(GRAPH.edges)
PAIRS = np.random.default_rng(100).permutation(list(permutations(GRAPH, 2)))


def three_steps(largest_hub=np.inf):
    degree = GRAPH.degree
    return [
        sum(
            (degree[path[1]] * degree[path[2]]) ** -0.5
            for path in nx.all_simple_paths(GRAPH, i, j, cutoff=3)
            if len(path) == 4 and max(degree[path[1]], degree[path[2]]) <= largest_hub
        )
        for i, j in PAIRS
    ]


@pytest.mark.parametrize("block", [7, 10_000])
def test_the_counts_are_networkx_s(block, monkeypatch):
    monkeypatch.setattr(paths, "_PAIRS_PER_BLOCK", block)
    expected = [
        [GRAPH.has_edge(*pair) for pair in PAIRS],
        [len(nx.common_neighbors(GRAPH, *pair)) for pair in PAIRS],
        [value for *_, value in nx.adamic_adar_index(GRAPH, PAIRS.tolist())],
        [value for *_, value in nx.resource_allocation_index(GRAPH, PAIRS.tolist())],
        three_steps(),
    ]
    np.testing.assert_allclose(count_paths(adjacency(LINKS, 31), PAIRS), expected, atol=1e-12)


def test_paths_through_a_large_hub_are_left_out(monkeypatch):
    monkeypatch.setattr(paths, "_LARGEST_HUB", 5)
    found = count_paths(adjacency(LINKS, 31), PAIRS)[4]
    np.testing.assert_allclose(found, three_steps(5), atol=1e-12)
    assert 0 < found.sum() < sum(three_steps())


def test_repeats_directions_and_self_links_change_nothing():
    messy = np.vstack([LINKS, LINKS[:20, ::-1], LINKS[:5], [[3, 3]]])
    np.testing.assert_array_equal(adjacency(messy, 31).toarray(), nx.to_numpy_array(GRAPH))


def test_no_pairs_have_no_counts():
    assert count_paths(adjacency(LINKS, 31), PAIRS[:0]).shape == (5, 0)


def test_a_pair_s_features_are_the_same_with_and_without_its_own_link():
    profiles = np.random.default_rng(100).normal(size=(31, 8))
    without = [
        Network(adjacency(np.delete(LINKS, at, axis=0), 31), profiles).features(LINKS[[at]], 1)[0]
        for at in range(len(LINKS))
    ]
    found = Network(adjacency(LINKS, 31), profiles).features(LINKS, 1)
    np.testing.assert_allclose(found, without, atol=1e-5)
