from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from um2l.baselines import EGO
from um2l.baselines.ego_likelihood import Circles, EgoLikelihood
from um2l.scores.links import link_auc
from um2l.scores.sets import class_ber


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    features = rng.integers(-4, 4, (20, 3)) / 4
    pairs = np.column_stack(np.triu_indices(20, 1))
    circles = Circles(rng.random((20, 3)) < 0.5, rng.normal(size=(3, 4)), rng.random(3))
    return EgoLikelihood(features, pairs, rng.random(len(pairs)) < 0.3), circles


def design(likelihood, circles):
    """The log-odds as a linear map of the weights, spelled out pair by pair."""
    rows = []
    for u, v in likelihood.pairs:
        profile = np.append(1, -abs(likelihood.features[u] - likelihood.features[v]))
        signs = np.where(circles.members[u] & circles.members[v], 1, -circles.outside)
        rows.append(np.outer(signs, profile).ravel())
    return np.array(rows)


def test_likelihood_and_gradient(case, central_differences):
    likelihood, circles = case
    log_odds = design(*case) @ circles.weights.ravel()
    value, by_weight, by_outside, _ = likelihood.evaluate(circles)
    assert value == pytest.approx((np.logaddexp(0, log_odds) - likelihood.links * log_odds).sum())
    terms = circles.terms(likelihood.pairs, likelihood.profiles)
    np.testing.assert_allclose(terms.sum(axis=1), log_odds)
    for name, slope in [("weights", by_weight), ("outside", by_outside)]:
        numeric = central_differences(
            lambda moved, name=name: likelihood.evaluate(replace(circles, **{name: moved}))[0],
            getattr(circles, name),
        )
        np.testing.assert_allclose(slope, numeric, atol=1e-5)


def test_weights_agree_with_a_conic_solver(case):
    likelihood, start = case
    circles = likelihood.fit_weights(start, 2.0, 500)
    weights = cp.Variable(12)
    log_odds = design(likelihood, circles) @ weights
    loss = cp.sum(cp.logistic(log_odds)) - likelihood.links @ log_odds
    optimum = cp.Problem(cp.Minimize(loss + 2 * cp.norm1(weights))).solve()
    reached = likelihood.evaluate(circles)[0] + 2 * abs(circles.weights).sum()
    assert reached == pytest.approx(optimum, rel=1e-3)
    assert (circles.weights == 0).any()


def test_flips_never_lower_the_likelihood_and_end_where_none_helps(case):
    likelihood, circles = case
    rng, losses = np.random.default_rng(0), []
    for _ in range(10):
        losses.append(likelihood.evaluate(circles)[0])
        circles = likelihood.fit_members(circles, rng)
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] < losses[0]
    for flip in np.eye(60, dtype=bool).reshape(60, 20, 3):
        flipped = replace(circles, members=circles.members ^ flip)
        assert likelihood.evaluate(flipped)[0] > losses[-1] - 1e-4


def test_overlapping_circles_are_found_from_edges():
    rng = np.random.default_rng(100)
    true = np.array([np.arange(90) < 40, (np.arange(90) >= 30) & (np.arange(90) < 65)])
    pairs = np.column_stack(np.triu_indices(90, 1))
    y = rng.random(len(pairs)) < np.where(true.T[pairs].all(axis=1).any(axis=1), 0.7, 0.02)
    model = EGO(rng.random((90, 5)) < 0.2, 2, random_state=0).fit(pairs[y][:, ::-1])
    assert class_ber(model.groups_, true) < 0.02
    assert link_auc(y, model.decision_function(pairs)) > 0.85
    assert model.groups_[model.deciding_reason([[0, 1]])[0], :2].all()


def test_a_real_valued_feature_that_makes_links_gets_the_most_weight():
    rng = np.random.default_rng(100)
    items, pairs = (
        rng.normal(size=(100, 6)) * [1e3, 1, 1e-3, 1, 1, 1],
        rng.integers(100, size=(2000, 2)),
    )
    y = abs(items[pairs[:, 0], 2] - items[pairs[:, 1], 2]) < 5e-4
    model = EGO(items, 1, alpha=30, random_state=0).fit(pairs, y)
    assert abs(model.feature_weights_[0]).argmax() == 2
    assert model.support_.sum() < 6
