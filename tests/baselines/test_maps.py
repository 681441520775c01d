import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from um2l.baselines import MMTSNE, MVTE, mmtsne, mvte
from um2l.datasets.colour_shape import make_colour_shape
from um2l.scores.views import psnmi


def random_triplets(rng, n_items, count):
    return np.array([rng.permutation(n_items)[:3] for _ in range(count)])


@pytest.mark.parametrize("student", [False, True])
def test_mvte_cost_and_gradient_follow_their_definition(student, central_differences):
    rng = np.random.default_rng(0)
    points, triplets = rng.normal(0, 0.7, (8, 2, 3)), random_triplets(rng, 8, 40)

    def squared(points):
        return [np.square(points[triplets[:, 0]] - points[triplets[:, c]]).sum(2) for c in (1, 2)]

    near, far = squared(points)
    ratios = np.where(far > near, np.sqrt(far / near), np.finfo(float).eps)
    shares = ratios / ratios.sum(axis=1, keepdims=True)

    def cost(points):
        near, far = (1 / (1 + d) if student else np.exp(-d) for d in squared(points))
        return -(shares * np.log(near / (near + far))).sum(axis=1).mean()

    value, gradient = mvte.cost_and_gradient(points, triplets.astype(np.uint32), student)
    assert value == pytest.approx(cost(points))
    np.testing.assert_allclose(gradient, central_differences(cost, points), atol=1e-7)


@pytest.fixture
def targets():
    targets = mmtsne.affinities(random_triplets(np.random.default_rng(0), 8, 40), 8).astype(float)
    return targets / targets.sum()


def test_mmtsne_with_one_map_is_tsne(targets):
    points = np.random.default_rng(0).normal(size=(1, 2, 8))
    q = squareform(1 / (1 + pdist(points[0].T, "sqeuclidean")))
    p, q = targets[targets > 0], (q / q.sum())[targets > 0]
    assert mmtsne.cost(targets, mmtsne.Maps(points, np.zeros((1, 8)))) == pytest.approx(
        p @ np.log(p / q)
    )


def test_mmtsne_gradient(targets, central_differences):
    rng = np.random.default_rng(0)
    maps = mmtsne.Maps(rng.normal(size=(3, 2, 8)), rng.normal(size=(3, 8)))
    for name, slope in mmtsne.gradient(targets, maps)._asdict().items():
        numeric = central_differences(
            lambda moved, name=name: mmtsne.cost(targets, maps._replace(**{name: moved})),
            getattr(maps, name),
        )
        np.testing.assert_allclose(slope, numeric, atol=1e-7)


def test_only_several_maps_hold_intransitive_likeness():
    hub_and_spokes = [[i, 0, i % 4 + 1] for i in range(1, 5)] * 20
    one, four = (MMTSNE(n_metrics=k, n_init=1, random_state=0).fit(hub_and_spokes) for k in (1, 4))
    assert four.cost_ < 0.05 < 0.2 < one.cost_


@pytest.mark.parametrize("method", [MVTE, MMTSNE])
def test_the_maps_take_different_attributes(method):
    data = make_colour_shape(random_state=100)
    model = method(data.items, random_state=0).fit(data.sample_triplets(random_state=0))
    assert psnmi(model.embeddings_, data.attributes).min() > 0.9
    fresh = data.sample_triplets(5, random_state=1)
    assert (model.decision_function(fresh) > 0).mean() > 0.99
    assert model.deciding_reason(fresh).mean() == pytest.approx(0.5, abs=0.1)
