from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from um2l.baselines import SCA
from um2l.baselines.sca_likelihood import Components, NoisyOr
from um2l.datasets.colour_shape import make_colour_shape
from um2l.datasets.linkage import make_linked_items
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal, Factored
from um2l.model.penalties import Trace
from um2l.scores.links import link_auc, reason_share
from um2l.scores.sets import set_ber
from um2l.scores.views import leading_views, psnmi


@pytest.fixture(params=[(Factored, 2), (Diagonal, 1)], ids=["factored", "diagonal"])
def case(request):
    kind, rank = request.param
    rng = np.random.default_rng(0)
    data = make_linked_items(40, 2, view_size=2, link_share=0.15, random_state=100)
    pairs, y = data.sample_pairs(200, flip=0.05, random_state=0)
    weights = rng.dirichlet(np.full(200, 5))
    problem = NoisyOr(PairGraph(data.items, pairs), y > 0, weights, Trace(), 0.01)
    return problem, Components(kind(rng.normal(0, 0.5, (3, rank, 4))), *rng.normal(size=(2, 3)))


def test_likelihood_and_posteriors_agree_with_enumerating_the_states(case):
    problem, model = case
    distances = model.metrics.squared_distances(problem.graph)
    firing = (1 + np.exp(-model.biases)) / (1 + np.exp(distances - model.biases))
    states = np.array(list(product([0, 1], repeat=3)))
    prior = np.where(states, firing[:, None], 1 - firing[:, None]).prod(axis=2)
    no_link = (expit(model.failure_logits) ** states).prod(axis=1)
    joint = prior * np.where(problem.links[:, None], 1 - no_link, no_link)
    np.testing.assert_allclose(problem.losses(model), -np.log(joint.sum(axis=1)), atol=1e-12)
    fired = joint @ states / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(problem.posteriors(model)[0], fired)


def test_direct_and_expected_gradients_are_the_likelihoods(case, central_differences):
    problem, model = case
    factors = model.metrics.parameters

    def objective(point):
        metrics = type(model.metrics)(point[:-6].reshape(factors.shape))
        return problem.objective(Components(metrics, point[-6:-3], point[-3:]))

    point = np.concatenate([factors, model.biases, model.failure_logits], axis=None)
    numeric = central_differences(objective, point)
    direct = problem.evaluate(problem.loss_and_slopes, model)
    assert direct.value == pytest.approx(objective(point))
    np.testing.assert_allclose(direct.gradient, numeric, atol=1e-7)
    expected = problem.evaluate(problem.expected_loss(problem.posteriors(model)[0]), model)
    np.testing.assert_allclose(expected.gradient[:-3], numeric[:-3], atol=1e-7)


def test_em_never_loses_and_shares_its_optimum_with_the_direct_method(case):
    problem, model = case
    values = [problem.objective(model)]
    for _ in range(40):
        model = problem.maximise_by_em(model, 1, 0)
        values.append(problem.objective(model))
    assert (np.diff(values) <= 1e-12).all()
    assert values[-1] < 0.9 * values[0]
    optimum = problem.maximise(model, 1000, 1e-10)
    after_em = problem.maximise_by_em(optimum, 5, 0)
    assert problem.objective(after_em) == pytest.approx(problem.objective(optimum), rel=1e-5)
    assert problem.objective(optimum) <= values[-1]


def test_extreme_distances_leave_everything_finite(case):
    problem, model = case
    for factor in 0.0, 1e4:
        extreme = replace(model, metrics=model.metrics.scaled(factor))
        slope = problem.evaluate(problem.loss_and_slopes, extreme)
        assert np.isfinite([slope.value, problem.loss(extreme), *slope.gradient]).all()


def test_planted_reasons_are_recovered_for_unseen_items_in_any_units():
    data = make_linked_items(400, 3, n_features=30, random_state=100)
    train, y, test, test_y = data.train_test_pairs(4500, 3000, unseen=0.25, random_state=0)
    items = data.items * np.geomspace(1e-3, 1e3, 30) + 1e4
    model = SCA(items, 3, random_state=0).fit(train, y)
    assert set_ber(model.support_, data.support) < 0.03
    assert link_auc(test_y, model.decision_function(test)) > 0.99
    assert reason_share(model.deciding_reason(test), data.reasons(test)) > 0.97
    assert (model.predict(test) == test_y).mean() > 0.97
    weights = np.square(model.components_ * items.std(axis=0)).sum(axis=1)
    np.testing.assert_allclose(weights, model.feature_weights_)
    np.testing.assert_allclose(
        model.predict_proba([[0, 1]], items[test[0]]), model.predict_proba(test[:1]), 1e-3
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rank": "diagonal"},
        {"solver": "em", "rank": 2, "alpha": 1e-3, "n_init": 1, "max_iter": 20},
    ],
)
def test_views_are_recovered_from_triplets(options):
    data = make_colour_shape(100, n_noise=3, random_state=100)
    model = SCA(data.items, penalty="trace", random_state=0, **options)
    model.fit(data.sample_triplets(10, random_state=0))
    assert psnmi(leading_views(data.items, model.components_), data.attributes).min() > 0.85
