import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from um2l.datasets.linkage import link_views, make_five_distributions, make_linked_items


def all_reasons(data):
    return data.reasons(np.column_stack(np.triu_indices(len(data.items), 1)))


def relative_weights(data):
    """Each true feature's part of its view's components; 1 is an equal part."""
    weights = np.square(data.projections * data.items.std(axis=0)).sum(axis=1)
    equal = weights.sum(axis=1, keepdims=True) / data.support.sum(axis=1, keepdims=True)
    return (weights / equal)[data.support]


@pytest.mark.parametrize("seed", range(100, 110))
def test_views_are_orthonormal_and_every_true_feature_matters(seed):
    data = make_linked_items(
        100, 6, view_size=(3, 12), n_features=80, overlap=0.3, correlation=0.6, random_state=seed
    )
    for axes in data.projections * data.items.std(axis=0):
        np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-10)
    np.testing.assert_array_equal(data.projections.any(axis=1), data.support)
    assert relative_weights(data).min() >= 0.5 - 1e-9
    shares = all_reasons(data).mean(axis=0)
    assert 0.0295 < shares.min() <= shares.max() < 0.0805


def test_without_a_floor_links_follow_the_principal_components_of_the_sample():
    data = make_linked_items(200, 8, view_size=8, link_share=0.05, min_weight=0, random_state=100)
    for view, linked in zip(data.support, all_reasons(data).T, strict=True):
        distances = pdist(PCA(3).fit_transform(stats.zscore(data.items[:, view])))
        np.testing.assert_array_equal(linked, distances < np.quantile(distances, 0.05))
    assert relative_weights(data).min() < 0.2


def test_overlap_noise_and_correlation():
    data = make_linked_items(
        3000, 3, view_size=4, overlap=0.25, noise_share=0.5, correlation=0.7, random_state=100
    )
    shared = data.support.astype(int) @ data.support.T
    assert shared.tolist() == [[4, 1, 0], [1, 4, 1], [0, 1, 4]]
    assert data.items.shape == (3000, 20)
    strongest = (np.corrcoef(data.items.T) - np.eye(20)).max(axis=1)
    np.testing.assert_allclose(strongest, 0.7, atol=0.04)


@pytest.mark.parametrize(
    ("name", "means"), [("syn1", [0.5, 0.5, 5, 5, 0]), ("syn2", [0, 0.2, 2, 6, 10])]
)
def test_five_distributions_keep_their_raw_features(name, means):
    data = make_five_distributions(name, 2000, random_state=100)
    assert [data.items[:, view].mean() for view in data.support] == pytest.approx(means, abs=0.15)
    assert not (data.items[:, data.support[2]] % 1).any()


def test_real_views_are_reduced_alike_whether_dense_or_sparse():
    rng = np.random.default_rng(0)
    wide, narrow = rng.poisson(0.3, (150, 60)), rng.normal(size=(150, 3))[:, [0, 1, 2, 2]]
    dense = link_views([wide, narrow], max_items=100, random_state=0)
    packed = link_views([sparse.csr_matrix(wide), narrow], max_items=100, random_state=0)
    assert dense.support.sum(axis=1).tolist() == [10, 3]
    np.testing.assert_array_equal(all_reasons(dense), all_reasons(packed))
    reference = PCA(10, svd_solver="full").fit_transform(wide[dense.rows])
    np.testing.assert_allclose(pdist(dense.embeddings[0]), pdist(stats.zscore(reference)))


def test_a_mostly_empty_view_does_not_link_most_pairs():
    rng = np.random.default_rng(0)
    words = (rng.random((1500, 30)) < 0.2) & (rng.random((1500, 1)) < 0.1)
    data = link_views([words, rng.normal(size=(1500, 5))], link_share=0.05, random_state=0)
    assert all_reasons(data).mean(axis=0) == pytest.approx([0.05, 0.05], abs=0.005)
    assert words[data.rows].any(axis=1).sum() == words.any(axis=1).sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_features": 5}, "views alone need"),
        ({"n_features": 50, "noise_share": 0.5}, "not both"),
        ({"link_share": 5}, "link_share"),
        ({"view_size": (8, 3)}, "view_size"),
        ({"correlation": 1}, "correlation"),
        ({"n_components": 0}, "n_components"),
        ({"n_reasons": 0}, "n_reasons"),
    ],
)
def test_impossible_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        make_linked_items(**options)


def test_unusable_views_are_named():
    good = np.random.default_rng(0).normal(size=(50, 3))
    for bad, message in [(0 * good, "View 1"), (good[1:], "same number"), (good * np.nan, "miss")]:
        with pytest.raises(ValueError, match=message):
            link_views([good, bad])
