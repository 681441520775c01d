"""What is said of a model: its reasons, its columns, and its scores on unseen items."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from scipy.special import expit

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets, load_model
from um2l.estimators.review.folds import Dealer
from um2l.estimators.review.review import review_of
from um2l.evaluation.summary import summary_of


def people(count, seed=100):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "hobby": rng.choice(list("abcdef"), count),
            "joined": pd.Timestamp("2015-01-01")
            + pd.to_timedelta(rng.integers(2000, size=count), "D"),
            "income": np.exp(rng.normal(10, 1.2, count)).round(),
            "town": rng.choice(list("pqrs"), count),
            "height": rng.normal(170, 9, count),
        }
    )


def ruled(items, seed=100):
    """A link has the same hobby and joined within 60 days, or else a like income."""
    pairs = np.random.default_rng(seed).integers(len(items), size=(60_000, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    first, second = (items.iloc[ends].reset_index() for ends in pairs.T)
    together = (first.hobby == second.hobby) & ((first.joined - second.joined).dt.days.abs() <= 60)
    linked = (together | (np.abs(np.log(first.income / second.income)) < 0.04)).to_numpy()
    kept = np.append(np.flatnonzero(linked)[:1200], np.flatnonzero(~linked)[:2400])
    return pairs[kept], linked[kept]


@pytest.fixture(scope="module")
def planted():
    items = people(600)
    pairs, linked = ruled(items)
    return UM2LPairs(items, random_state=0).fit(pairs, linked), pairs, linked


def test_deciding_columns_rank_first_each_under_its_own_reason(planted):
    importances = planted[0].importances_
    totals = importances.sum()
    assert totals[["hobby", "joined", "income"]].min() > 10 * totals[["town", "height"]].max()
    assert importances["hobby"].idxmax() == importances["joined"].idxmax()
    assert importances["hobby"].idxmax() != importances["income"].idxmax()


def test_sentences_state_the_planted_tolerances(planted):
    reasons = planted[0].reasons_
    said = "; ".join(reasons["sentence"])
    assert reasons["confirmed"].all()
    assert "the same hobby" in said
    assert 40 < float(re.search(r"joined within about (\d+) days", said)[1]) < 90
    assert 4 / 1.5 < float(re.search(r"income within about ([\d.]+)%", said)[1]) < 6


def test_every_non_link_is_apart_in_something_and_alike_in_nothing_far(planted):
    model, pairs, _ = planted
    why, incomes = model.explain(pairs), model.items["income"].to_numpy()[pairs]
    assert (why["apart_in"][~model.predict(pairs)] != "").all()
    ratios = incomes.max(axis=1) / incomes.min(axis=1)
    assert ratios[why["alike_in"].str.contains("income")].max() < 1.3


def test_the_evidence_adds_up_to_the_probability(planted):
    model, pairs, linked = planted
    evidence = model.evidence(pairs)
    np.testing.assert_allclose(expit(evidence.sum(axis=1)), model.predict_proba(pairs)[:, 1])
    by_column = evidence.T.groupby("columns").sum().T
    by_hobby = linked & model.explain(pairs)["alike_in"].str.contains("hobby")
    assert (by_column.loc[by_hobby, ["hobby", "joined"]].median() > 1).all()
    assert evidence["calibration"].abs().max() < 1e-6  # the named parts leave nothing over


def test_a_review_is_saved_with_or_without_the_items(planted, tmp_path):
    model = planted[0]
    expected = model.reasons_, model.importances_
    for include_items in (True, False):
        model.save(tmp_path / "model.h5", include_items)
        loaded = load_model(tmp_path / "model.h5")
        pd.testing.assert_frame_equal(loaded.reasons_, expected[0])
        pd.testing.assert_frame_equal(loaded.importances_, expected[1])


def test_noise_is_warned_of_and_not_confirmed():
    confirmed = []
    for seed in range(100, 104):
        rng = np.random.default_rng(seed)
        pairs = np.column_stack([rng.integers(100, size=900), rng.integers(100, 200, size=900)])
        with pytest.warns(UserWarning, match="better than chance"):
            model = UM2LPairs(people(200, seed), random_state=0).fit(pairs, rng.random(900) < 0.3)
        confirmed.append(model.reasons_["confirmed"].any())
    assert not any(confirmed)


@pytest.mark.parametrize("kind", ["links", "triplets", "classes"])
def test_a_fold_never_saw_its_held_items_or_their_copies(kind):
    rng, quick = np.random.default_rng(100), {"n_metrics": 1, "alpha": 0.01}
    items = pd.DataFrame(np.tile(rng.normal(size=(40, 3)), (2, 1)))
    rows = np.array([rng.choice(80, 3, replace=False) for _ in range(300)])
    with pytest.warns(UserWarning) if kind != "classes" else np.errstate():
        model = {
            "links": lambda: UM2LPairs(items, **quick).fit(rows[:, :2]),
            "triplets": lambda: UM2LTriplets(items, **quick).fit(rows),
            "classes": lambda: UM2LClassifier(**quick).fit(items, np.arange(80) % 2),
        }[kind]()
        dealer = Dealer(model, 3)
        folds = [dealer.fold(number, dealer.refit(number)) for number in range(3)]
    assert sorted(np.concatenate([fold.held for fold in folds])) == list(range(80))
    for fold in folds:
        assert not set(fold.model.item_ids_ % 40) & set(fold.held % 40)
        if kind == "links":
            drawn = set(map(frozenset, fold.asked.rows[~fold.asked.links]))
            assert drawn
            assert not drawn & set(map(frozenset, rows[:, :2]))


def test_rows_that_repeat_by_chance_are_not_copies():
    rng = np.random.default_rng(100)
    items = pd.DataFrame({name: rng.choice(list("ab"), 200) for name in "xy"})
    model = UM2LClassifier(random_state=0).fit(items, items["x"] == items["y"])
    assert summary_of(model).scores[0].value == 1


def test_a_rare_class_counts_as_much_as_a_common_one():
    rng, items = np.random.default_rng(100), people(1500)
    is_rare = rng.random(1500) < np.where(items["height"] > 179, 0.25, 0.01)
    findings = summary_of(UM2LClassifier(random_state=0).fit(items, is_rare))
    assert findings.is_trusted
    assert next(iter(findings.important)) == "height"


def test_the_ten_likeliest_are_counted_as_brute_force_counts_them():
    items = people(150)
    pairs = np.argwhere(np.triu(np.equal.outer(*[items["hobby"].to_numpy(object)] * 2), 1))
    scores = review_of(UM2LPairs(items, random_state=0).fit(pairs)).held_out[0]["folds"]
    assert np.mean(scores["model"]) == np.mean(scores["possible"]) == 1
    assert np.mean(scores["chance"]) == pytest.approx(2 * len(pairs) / (150 * 149))


def test_it_is_said_when_popularity_drives_the_links():
    rng, items = np.random.default_rng(100), people(300)
    pairs = rng.choice(300, (3000, 2), p=items["income"] / items["income"].sum())
    model = UM2LPairs(items, random_state=0).fit(pairs[pairs[:, 0] != pairs[:, 1]])
    assert "Popularity drives" in summary_of(model).verdict
    assert not model.reasons_["confirmed"].any()


def test_shared_tags_are_named_and_no_shared_absence():
    rng = np.random.default_rng(100)
    tags = [
        rng.choice([f"tag{n}" for n in range(30)], 3, replace=False).tolist() for _ in range(150)
    ]
    pairs = np.column_stack(np.triu_indices(150, 1))
    shared = [set(tags[i]) & set(tags[j]) for i, j in pairs]
    model = UM2LPairs(people(150).assign(tags=tags), random_state=0)
    why = model.fit(pairs, list(map(bool, shared))).explain(pairs[:400])
    for said, both in zip(why["alike_in"], shared, strict=False):
        assert set(re.findall(r"tag\d+", said)) == both


def test_a_category_counts_even_where_no_random_pair_comes_near_a_link():
    rng = np.random.default_rng(100)
    items = pd.DataFrame(rng.random((4000, 3)), columns=["x", "y", "z"]).assign(
        k=rng.choice(list("abc"), 4000)
    )
    pairs = KDTree(items[["x", "y"]]).query_pairs(0.012, output_type="ndarray")
    model = UM2LPairs(items, random_state=0).fit(
        pairs[np.equal(*items["k"].to_numpy(object)[pairs.T])]
    )
    importances = review_of(model, n_folds=0).importances.sum(axis=0)
    assert importances[[0, 1, 3]].min() > 10 * importances[2]
    assert "the same k" in model.reasons_["sentence"][0]


def test_a_classifier_lists_no_reason_that_decides_nothing():
    rng, items = np.random.default_rng(100), people(3000)
    noise = (
        pd.DataFrame(rng.normal(size=(3000, 8)))
        .add_prefix("noise")
        .mask(rng.random((3000, 8)) < 0.1)
    )
    labels = 2 * (items["height"] > 170) + items["hobby"].isin(["a", "b"])
    assert (
        UM2LClassifier(random_state=0).fit(items.join(noise), labels).reason_shares_.min() >= 0.01
    )


def test_repeated_noise_is_not_confirmed_for_items_with_no_features():
    n_confirmed = 0
    for rng in map(np.random.default_rng, range(100, 105)):
        triplets = np.array([rng.choice(40, 3, replace=False) for _ in range(200)])
        model = UM2LTriplets(random_state=0).fit(np.tile(triplets, (2, 1)))
        n_confirmed += model.reasons_["confirmed"].any()
    assert n_confirmed <= 1
