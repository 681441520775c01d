"""The link likelihood, on networks whose true chances are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from um2l import UM2LPairs, UM2LTriplets, load_model
from um2l.datasets import make_linked_items
from um2l.evaluation.summary import summary_of
from um2l.scores.sets import set_ber


def all_pairs(count):
    return np.column_stack(np.triu_indices(count, 1))


def network(count, seed, luck=0.7):
    """Followers make an item popular, as does luck; and a shared town makes a link likelier."""
    rng, pairs = np.random.default_rng(seed), all_pairs(count)
    fame, town = rng.normal(size=count), rng.integers(8, size=count)
    items = pd.DataFrame({"followers": np.exp(2 * fame), "town": [f"t{t}" for t in town]})
    popularity = 0.8 * fame + luck * rng.normal(size=count)
    chances = expit(popularity[pairs].sum(axis=1) + 2.5 * np.equal(*town[pairs.T]) - 6)
    return items.assign(shoe=rng.normal(size=count)), pairs, rng.random(len(pairs)) < chances, fame


@pytest.fixture(scope="module")
def popular():
    items, pairs, linked, _ = network(600, 0)
    return UM2LPairs(items, random_state=0).fit(pairs[linked])


def test_popularity_is_learned_apart_from_the_reason(popular):
    assert popular.column_weights_.iloc[0].idxmax() == "town"
    assert np.corrcoef(popular.popularity_, network(600, 0)[3])[0, 1] > 0.65
    assert any("Popularity" in note and "followers" in note for note in summary_of(popular).notes)


def test_new_items_are_ranked_nearly_as_well_as_their_columns_allow(popular):
    items, pairs, linked, fame = network(400, 1)
    best = 0.8 * fame[pairs].sum(axis=1) + 2.5 * np.equal(*items["town"].to_numpy()[pairs.T])
    found = popular.decision_function(pairs, items=items)
    assert average_precision_score(linked, found) > 0.95 * average_precision_score(linked, best)


@pytest.mark.parametrize("seeds", [[0], [1, 2, 3, 4]], ids=["seen", "new"])
def test_probabilities_hold_among_all_pairs(popular, seeds):
    totals = np.zeros((2, 2))
    for items, pairs, linked, _ in (network(600, seed) for seed in seeds):
        chances = popular.predict_proba(pairs, items=items)[:, 1]
        top = np.argsort(-chances)[: len(pairs) // 20]
        totals += [[chances.sum(), linked.sum()], [chances[top].sum(), linked[top].sum()]]
    np.testing.assert_allclose(totals[:, 0], totals[:, 1], rtol=0.25)


def test_decisions_order_pairs_as_probabilities_do(popular):
    pairs = all_pairs(80)
    decisions, chances = popular.decision_function(pairs), popular.predict_proba(pairs)[:, 1]
    assert (np.diff(chances[np.argsort(decisions)]) >= -1e-12).all()
    np.testing.assert_array_equal(decisions >= 0, chances >= popular.threshold_)


def test_an_item_keeps_its_own_term_only_while_its_id_and_cells_are_the_same(popular, tmp_path):
    items, pairs = network(600, 0)[0], all_pairs(30)
    seen = popular.predict_proba(pairs)
    np.testing.assert_allclose(popular.predict_proba(pairs, items=items[::-1]), seen)
    renamed = popular.predict_proba(pairs + 1000, items=items.set_axis(items.index + 1000))
    assert np.abs(renamed - seen).max() > 0.01
    for include_items, expected in ((True, seen), (False, renamed)):
        popular.save(tmp_path / "model.h5", include_items)
        loaded = load_model(tmp_path / "model.h5")
        np.testing.assert_allclose(loaded.predict_proba(pairs, items=items), expected)
        np.testing.assert_allclose(loaded.components_, popular.components_)


@pytest.fixture(scope="module")
def planted():
    data = make_linked_items(400, 3, n_features=30, random_state=2)
    return data, data.sample_pairs(4500, random_state=0)


def test_no_popularity_appears_where_there_is_none(planted):
    data, given = planted
    assert UM2LPairs(data.items, random_state=0).fit(*given).popularity_ is None


def test_a_warm_start_and_a_refit_keep_the_reasons(planted):
    data, given = planted
    model = UM2LPairs(data.items, warm_start=True, random_state=0).fit(*given)
    again = UM2LPairs(data.items, alpha=model.alpha_, n_metrics=model.n_metrics_, random_state=1)
    for fitted in (model.fit(*given), again.fit(*given)):
        assert set_ber(fitted.support_, data.support) == 0


def test_a_stronger_alpha_drops_columns_and_a_weaker_one_brings_them_back(planted):
    data, given = planted
    model = UM2LPairs(data.items, n_metrics=3, alpha=0.1, warm_start=True, random_state=0)
    assert model.fit(*given).support_.sum() < data.support.sum()
    assert set_ber(model.set_params(alpha=1e-4).fit(*given).support_, data.support) == 0


def test_settings_of_the_margin_objective_choose_it(planted):
    data, given = planted
    chosen, named = (
        UM2LPairs(data.items, loss=loss, penalty="trace", alpha=0.01, n_metrics=1, random_state=0)
        .fit(*given)
        .components_
        for loss in ("auto", "smooth_hinge")
    )
    np.testing.assert_array_equal(chosen, named)
    with pytest.raises(ValueError, match="penalty='trace' needs a margin objective"):
        UM2LPairs(data.items, loss="logistic", penalty="trace").fit(*given)


def test_too_few_links_give_the_plain_distance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 6)) * [1, 10, 100, 1, 1, 1]
    model = UM2LPairs(X, random_state=0).fit(np.arange(8).reshape(4, 2))
    first, second = (X / X.std(axis=0))[all_pairs(40).T]
    plain = np.linalg.norm(first - second, axis=1)
    assert np.corrcoef(model.pair_distance(all_pairs(40)), plain)[0, 1] > 0.999


def people(count, **columns):
    rng = np.random.default_rng(count)
    return pd.DataFrame(
        {"age": rng.integers(18, 80, count), "height": rng.normal(size=count), **columns}
    )


def some(pairs, count):
    return np.random.default_rng(0).permutation(pairs)[:count]


def test_a_sample_of_links_keeps_predict_useful_for_codes_that_no_link_names():
    home, pairs = np.arange(1200) // 4, all_pairs(1200)
    mates = some(pairs[np.equal(*home[pairs.T])], None)
    model = UM2LPairs(people(1200, home=[f"h{h}" for h in home]), random_state=0).fit(mates[:200])
    assert model.predict(mates[200:]).all()
    assert model.predict(some(pairs, 5000)).mean() < 0.01
    assert model.predict_proba(mates)[:, 1].mean() == pytest.approx(200 / len(mates), rel=0.2)
    assert any("look like a sample" in note for note in summary_of(model).notes)
    new = people(3, home=["new", "new", "other"])
    assert model.predict([[0, 1], [0, 2]], items=new).tolist() == [1, 0]


@pytest.mark.parametrize("in_training", [True, False])
def test_a_blank_is_about_as_likely_as_a_random_value(in_training):
    club, pairs = np.random.default_rng(1).integers(6, size=240), all_pairs(240)
    items = people(240, club=[f"c{c}" for c in club])
    blanked = items.assign(club=items["club"].mask(items.index < 24))
    model = UM2LPairs(blanked if in_training else items, random_state=0)
    model.fit(pairs, np.equal(*club[pairs.T]))
    as_new = blanked.set_axis(blanked.index + 1000)  # or their links would give the club away
    chances = model.predict_proba(1000 + pairs[pairs[:, 0] < 24], items=as_new)[:, 1]
    assert chances.mean() == pytest.approx(1 / 6, abs=0.04)
    assert chances.max() < 0.3


def test_links_between_unlike_items():
    rng, pairs = np.random.default_rng(0), all_pairs(500)
    school, role = rng.integers(10, size=500), rng.choice(["buyer", "seller"], 500)
    together, alike = np.equal(*school[pairs.T]), np.equal(*role[pairs.T])
    items = people(500, school=[f"s{s}" for s in school], role=role)
    model = UM2LPairs(items, random_state=0).fit(some(pairs[together & ~alike], 1500))
    assert model.predict(pairs[together & ~alike]).mean() > 0.95
    assert not model.predict(pairs[together & alike]).any()


def test_a_placeholder_links_only_if_the_links_show_it():
    rng, pairs = np.random.default_rng(0), all_pairs(300)
    age = rng.integers(18, 80, 300)
    items = people(300).assign(age=np.where(np.arange(300) < 40, -999, age))
    model = UM2LPairs(items, random_state=0).fit(pairs, np.abs(np.subtract(*age[pairs.T])) < 3)
    assert not model.predict(1000 + all_pairs(40), items.set_axis(items.index + 1000)).any()


def test_a_table_and_its_dummies_give_the_same_reasons():
    rng, pairs = np.random.default_rng(0), some(all_pairs(300), 6000)
    items = people(
        300, **{name: rng.choice(list("abcdefgh"), 300) for name in ("school", "firm", "town")}
    )
    linked = np.equal(*items[["school", "firm"]].to_numpy()[pairs.T]).any(axis=1)
    for table in (items, pd.get_dummies(items)):
        weights = UM2LPairs(table, random_state=0).fit(pairs, linked).column_weights_
        used = [
            {name.split("_")[0] for name in weights.columns[row > 0]} for row in weights.to_numpy()
        ]
        assert sorted(map(sorted, used)) == [["firm"], ["school"]]


def spelled(rng, count):
    return ["".join(word) for word in rng.choice(list("abcdefghijklmnop"), (count, 7))]


def duplicates(seed):
    """Each name twice, the second time with a letter changed."""
    rng = np.random.default_rng(seed)
    names = [f"{a} {b}" for a, b in zip(spelled(rng, 150), spelled(rng, 150), strict=True)]
    items = people(300, name=names + [name[:3] + "z" + name[4:] for name in names])
    return items, np.arange(300).reshape(2, -1).T


def test_words_that_training_never_saw_still_match():
    items, links = duplicates(0)
    model = UM2LPairs(items, random_state=0).fit(links)
    new, pairs = duplicates(1)[0], all_pairs(300)
    np.testing.assert_array_equal(model.predict(pairs, items=new), pairs[:, 1] - pairs[:, 0] == 150)
    assert model.neighbors_of(7, 1, items=new)["neighbor"].tolist() == [157]
    assert (
        model.explain([[7, 157]], items=new)["alike_in"].item()
        == f"name ({new.name[7].split()[1]})"
    )


def test_the_view_finds_subjects_among_many_weak_words():
    rng, words = np.random.default_rng(0), np.array(spelled(np.random.default_rng(1), 1200))
    subject, pairs = rng.integers(6, size=600), all_pairs(300)
    own = subject[:, None] * 60 + rng.integers(60, size=(600, 40))
    chosen = np.where(rng.random((600, 40)) < 0.15, own, rng.integers(360, 1200, size=(600, 40)))
    items = pd.DataFrame({"text": [" ".join(row) for row in words[chosen]]})
    model = UM2LPairs(items[:300], random_state=0).fit(
        some(pairs[np.equal(*subject[pairs.T])], 2000)
    )
    unseen = pairs + 300
    shared = [len(set(chosen[a]) & set(chosen[b])) for a, b in unseen]
    linked = np.equal(*subject[unseen.T])
    found = roc_auc_score(linked, model.decision_function(unseen, items=items))
    assert found > 0.85 > 0.7 > roc_auc_score(linked, shared)


@pytest.mark.parametrize("kind", ["place", "time", "vector", "tags"])
def test_each_kind_of_column_is_found_as_a_reason(kind):
    rng, pairs = np.random.default_rng(0), all_pairs(300)
    turns = rng.random(300)
    gaps = np.abs(np.subtract(*turns[pairs.T]))
    linked, angles = np.minimum(gaps, 1 - gaps) < 0.04, 2 * np.pi * turns
    columns = {
        "place": {"latitude": rng.normal(size=300), "longitude": 360 * turns - 180},
        "time": {"starts": [f"{int(t * 24):02d}:{int(t * 1440) % 60:02d}" for t in turns]},
        "vector": {
            "picture": list(
                np.column_stack([np.cos(angles), np.sin(angles)]) @ rng.normal(size=(2, 20))
            )
        },
        "tags": {"hobbies": [[f"h{(int(t * 50) + k) % 50}" for k in range(4)] for t in turns]},
    }[kind]
    model = UM2LPairs(people(300, **columns), random_state=0).fit(some(pairs[linked], 1000))
    assert model.column_weights_[list(columns)].sum(axis=None) > 0.9 * model.column_weights_.sum(
        axis=None
    )
    across_the_seam = linked & (gaps > 0.5)
    chosen = across_the_seam | ~linked
    assert roc_auc_score(linked[chosen], model.decision_function(pairs[chosen])) > 0.98
    assert np.isfinite(model.transform(None)).all()


def test_triplets_need_no_features(tmp_path):
    rng = np.random.default_rng(0)
    points, rows = rng.normal(size=(40, 2)), rng.integers(40, size=(5000, 3))
    rows = rows[(rows != np.roll(rows, 1, axis=1)).all(axis=1)]
    close, far = (np.linalg.norm(points[rows[:, 0]] - points[rows[:, k]], axis=1) for k in (1, 2))
    triplets = np.char.add(
        "item ", np.where((close < far)[:, None], rows, rows[:, [0, 2, 1]]).astype(str)
    )
    UM2LTriplets(random_state=0).fit(triplets[:3000]).save(tmp_path / "model.h5")
    model = load_model(tmp_path / "model.h5")
    assert model.score(triplets[3000:]) > 0.97
    assert len(model.neighbors_of("item 3")) == 5
    with pytest.raises(ValueError, match="Unknown item id"):
        model.predict([["item 1", "item 2", "other"]])
