"""Planted reasons are found at the default settings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets
from um2l.datasets import make_linked_items
from um2l.scores.links import reason_share
from um2l.scores.sets import set_ber
from um2l.solvers.annealed import Annealed


@pytest.mark.parametrize("n_reasons, n_features", [(1, 30), (3, 200), (8, 100)])
def test_the_number_of_reasons_and_their_features_are_found(n_reasons, n_features):
    data = make_linked_items(500, n_reasons, n_features=n_features, random_state=0)
    pairs, y, unseen, unseen_y = data.train_test_pairs(1500 * n_reasons, 3000, random_state=0)
    model = UM2LPairs(data.items, random_state=0).fit(pairs, y)
    assert model.n_metrics_ == n_reasons
    assert set_ber(model.support_, data.support) <= 0.03
    assert roc_auc_score(unseen_y, model.decision_function(unseen)) >= 0.98
    assert reason_share(model.explain(unseen)["reason"].to_numpy(), data.reasons(unseen)) >= 0.95
    assert (np.diff(model.reason_shares_) <= 0).all()


@pytest.mark.parametrize("supervision", ["pairs", "links", "triplets"])
def test_messy_views_and_labels_on_unseen_items(supervision):
    data = make_linked_items(500, 3, noise_share=0.5, overlap=0.3, correlation=0.6, random_state=1)
    options = {"flip": 0.05, "among": np.arange(400), "random_state": 0}
    if supervision == "triplets":
        model = UM2LTriplets(data.items, random_state=0).fit(data.sample_triplets(4500, **options))
    elif supervision == "links":
        model = UM2LPairs(data.items, random_state=0).fit(data.sample_links(2000, **options))
    else:
        model = UM2LPairs(data.items, random_state=0).fit(*data.sample_pairs(4500, **options))
    unseen, y = data.sample_pairs(3000, among=np.arange(400, 500), random_state=0)
    assert set_ber(model.support_, data.support) <= 0.1
    assert roc_auc_score(y, -model.pair_distance(unseen)) >= 0.98


@pytest.fixture
def colleagues():
    """People, pairs of them, and which pairs share a school and which an employer."""
    rng = np.random.default_rng(0)
    names = ("school", "employer", "town")
    people = pd.DataFrame(
        {name: [f"{name}{i}" for i in rng.integers(0, 10, 300)] for name in names}
    )
    pairs = rng.integers(0, 300, (6000, 2))
    shared = [np.equal(*people[name].to_numpy()[pairs.T]) for name in names[:2]]
    return people.assign(age=rng.normal(40, 10, 300)), pairs, *shared


@pytest.mark.parametrize("flaw", [None, "blanks", "links alone", "only some matches link"])
def test_school_or_employer_are_two_named_reasons(colleagues, flaw):
    people, pairs, school, employer = colleagues
    rng, given = np.random.default_rng(1), (pairs, school | employer)
    if flaw == "links alone":
        given = (pairs[school | employer][:500],)
    elif flaw == "only some matches link":
        given = (pairs, rng.random(6000) < np.where(school | employer, 0.3, 0.01))
    seen = people.mask(rng.random(people.shape) < 0.05) if flaw == "blanks" else people
    model = UM2LPairs(seen, random_state=0).fit(*given)
    said = model.explain(pairs, items=people)
    assert model.n_metrics_ == 2
    assert set(said["alike_in"][school & ~employer]) == {"school"}
    assert set(said["alike_in"][employer & ~school]) == {"employer"}
    assert set(said["apart_in"][~employer & ~school]) <= {"school", "employer"}
    if flaw == "only some matches link":
        chances = model.predict_proba(pairs)[:, 1]
        assert chances[school | employer].mean() == pytest.approx(0.3, abs=0.05)
        assert not model.predict(pairs).any()


def test_blanks_seldom_blend_two_reasons(colleagues):
    people, pairs, school, employer = colleagues
    named = 0
    for seed in range(8):
        seen = people.mask(np.random.default_rng(seed).random(people.shape) < 0.15)
        model = UM2LPairs(seen, random_state=seed).fit(pairs, school | employer)
        named += sorted(np.nonzero(model.column_weights_)[1]) == [0, 1] and model.n_metrics_ == 2
    assert named >= 7


def test_a_column_that_is_left_out_is_named(colleagues):
    people, pairs, school, _ = colleagues
    named = people.assign(name=[f"n{i}" for i in range(300)])
    with pytest.warns(UserWarning, match="'name' looks like ids"):
        UM2LPairs(named, n_metrics=1, alpha=0.01).fit(pairs, school)


def test_a_column_that_every_pair_agrees_in_does_no_harm():
    rng = np.random.default_rng(0)
    X, site = rng.normal(size=(600, 6)), rng.integers(3, size=600)
    pairs = rng.integers(600, size=(18_000, 2))
    pairs = pairs[(site[pairs[:, 0]] == site[pairs[:, 1]]) & (pairs[:, 0] != pairs[:, 1])]
    y = (np.subtract(*X[pairs.T]).reshape(-1, 2, 3) ** 2).sum(axis=2).min(axis=1) < 1.5
    model = UM2LPairs(np.insert(X, 3, site, axis=1), random_state=0).fit(pairs, y)
    assert model.n_metrics_ == 2
    assert model.score(pairs, y) > 0.99


def test_random_links_have_one_reason_and_no_confidence():
    rng = np.random.default_rng(0)
    pairs, y = rng.integers(0, 300, (3000, 2)), rng.random(3000) < 0.2
    model = UM2LPairs(rng.normal(size=(300, 20)), random_state=0).fit(pairs, y)
    chance = model.predict_proba(rng.integers(0, 300, (1000, 2)))[:, 1]
    assert model.n_metrics_ == 1
    assert np.abs(chance - 0.2).mean() < 0.06


def test_surplus_metrics_do_no_harm():
    data = make_linked_items(300, 2, n_features=20, random_state=0)
    pairs, y, unseen, unseen_y = data.train_test_pairs(3000, 2000, random_state=0)
    model = UM2LPairs(data.items, n_metrics=4, random_state=0).fit(pairs, y)
    assert model.n_metrics_ == 4
    assert model.score(unseen, unseen_y) > 0.98


def test_a_blind_start_anneals_at_the_given_temperatures(monkeypatch):
    solve, used = Annealed.solve, set()
    monkeypatch.setattr(Annealed, "solve", lambda *given: used.add(given[0]) or solve(*given))
    data = make_linked_items(100, 2, random_state=0)
    options = {"search": False, "temperatures": (5.0, 0.1)}
    model = UM2LPairs(data.items, n_metrics=2, alpha=0.003, solver_options=options, random_state=0)
    model.fit(*data.sample_pairs(600, random_state=0))
    assert used == {Annealed(**options)}


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_a_frame_of_one_reason_has_that_reason_s_columns(output):
    X = np.random.default_rng(100).normal(size=(60, 3))
    model = UM2LClassifier(n_metrics=2, alpha=1e-3, random_state=0).fit(X, X[:, 0] > 0)
    plain = model.transform(X, reason=1)
    frame = model.set_output(transform=output).transform(X, reason=1)
    assert list(frame.columns) == ["reason1_0", "reason1_1", "reason1_2"]
    np.testing.assert_array_equal(frame.to_numpy(), plain)
    assert list(model.transform(X).columns) == list(model.get_feature_names_out())
    assert len(model.get_feature_names_out()) == 6
