import numpy as np

from um2l.baselines.graph_spectral import GraphSpectral


def test_planted_communities_are_found_despite_stray_pairs():
    rng = np.random.default_rng(100)
    communities = np.arange(90) // 30
    pairs = np.column_stack(np.triu_indices(90, 1))
    inside = np.equal(*communities[pairs.T])
    edges = pairs[rng.random(len(pairs)) < np.where(inside, 0.5, 0.02)]
    edges = np.vstack([edges, [[90, 91], [92, 93]]])  # and item 94 has no edge at all
    groups = GraphSpectral(np.zeros((95, 1)), 3, regularization=0.3, random_state=100).fit(edges)
    found = {tuple(np.flatnonzero(group[:90])) for group in groups.groups_}
    assert found == {tuple(range(start, start + 30)) for start in (0, 30, 60)}
