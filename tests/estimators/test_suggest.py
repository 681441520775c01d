"""Suggested links within one table."""

import pickle
from pathlib import Path
from unittest.mock import Mock

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l import UM2LPairs, load_model
from um2l.datasets import make_linked_items
from um2l.fitting.finding import finder
from um2l.scores.sets import set_ber

RELEASE = Path(__file__).parents[1] / "released/v0_1_0"


def as_set(pairs):
    return set(map(frozenset, np.asarray(pairs).tolist()))


def pairs_of(found):
    return found[["item", "candidate"]].to_numpy()


def brute_force(model, ids, known, count, **items):
    """Each item's likeliest pairs, by asking about them all."""
    known = as_set(known)
    pairs = [(a, b) for a in ids for b in ids if a != b and frozenset((a, b)) not in known]
    every = pd.DataFrame(pairs, columns=["item", "candidate"])
    every["probability"] = model.predict_proba(pairs, **items)[:, 1]
    best = every.sort_values("probability", ascending=False).groupby("item").head(count)
    return best.sort_values("item", kind="stable")


def assert_exact(model, ids, known, **items):
    found, best = model.suggest(n_links=5, **items), brute_force(model, ids, known, 5, **items)
    assert found["item"].tolist() == best["item"].tolist()
    np.testing.assert_allclose(found["probability"], best["probability"], rtol=1e-4)
    asked = model.predict_proba(pairs_of(found), **items)[:, 1]
    np.testing.assert_allclose(found["probability"], asked, rtol=1e-4)
    assert not as_set(pairs_of(found)) & as_set(known)


def society(count):
    """People, their known links and the hidden ones. Age links some, and unlisted clubs others."""
    rng = np.random.default_rng(100)
    ids = np.array([f"p{number:03d}" for number in range(count)])
    people = pd.DataFrame(rng.uniform(20, 70, (count, 2)), ids, ["age", "noise"])
    i, j = np.triu_indices(count, 1)
    age = people["age"].to_numpy()
    chances = 0.6 * (i // 10 == j // 10) + 0.4 * (np.abs(age[i] - age[j]) < 200 / count)
    links = rng.permutation(ids[np.column_stack([i, j])[rng.random(len(i)) < chances]])
    return people, links[len(links) // 10 :], links[: len(links) // 10]


PEOPLE, LINKS, HIDDEN = society(120)


@pytest.fixture(scope="module")
def model():
    return UM2LPairs(PEOPLE, random_state=0).fit(LINKS)


def test_suggestions_are_the_likeliest_of_the_unknown_pairs(model):
    assert_exact(model, PEOPLE.index, LINKS)


def test_the_known_links_find_what_the_columns_cannot(model):
    in_club = as_set([pair for pair in HIDDEN if pair[0][:3] == pair[1][:3]])
    as_new = model.suggest(items=PEOPLE.rename(index=str.upper))
    by_columns = as_set(np.char.lower(pairs_of(as_new).astype(str)))
    assert len(in_club & as_set(pairs_of(model.suggest()))) > 0.8 * len(in_club)
    assert len(in_club & by_columns) < 0.3 * len(in_club)


def test_the_answer_counts_the_shared_contacts(model):
    found, graph = model.suggest(), nx.Graph(LINKS.tolist())
    counts = found["network"].str.extract(r"^(\d+) shared contact")[0].fillna("0").astype(int)
    assert counts.tolist() == [len(nx.common_neighbors(graph, *pair)) for pair in pairs_of(found)]


@pytest.mark.parametrize("ids", ["p007", ["p100", "p007"]])
def test_some_items_get_what_they_get_among_all(model, ids):
    expected = model.suggest().set_index("item").loc[ids].reset_index()
    pd.testing.assert_frame_equal(model.suggest(ids), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"ids": "p999"}, "p999"), ({"n_links": 0}, "n_links"), ({"other_items": PEOPLE}, "two")],
)
def test_a_faulty_question_is_refused(model, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        model.suggest(**arguments)


def test_no_items_get_no_suggestions(model):
    assert model.suggest([]).shape == (0, 5)


def test_a_new_item_goes_by_its_columns_and_the_others_keep_their_links(model):
    everyone = pd.concat([pd.DataFrame({"age": 40.0, "noise": 30.0}, ["new"]), PEOPLE])
    assert_exact(model, everyone.index, LINKS, items=everyone)
    found = model.suggest("new", 3, items=everyone)
    assert np.abs(PEOPLE.loc[found["candidate"], "age"] - 40).max() < 5
    assert set(found["network"]) == {""}


@pytest.mark.parametrize("with_items", [True, False])
def test_a_saved_model_suggests_the_same(model, with_items, tmp_path):
    model.save(tmp_path / "model.h5")
    found = load_model(tmp_path / "model.h5").suggest(items=PEOPLE if with_items else None)
    pd.testing.assert_frame_equal(found, model.suggest())


def test_a_model_saved_without_items_takes_all_as_new(model, tmp_path):
    model.save(tmp_path / "model.h5", include_items=False)
    loaded, strangers = load_model(tmp_path / "model.h5"), PEOPLE.rename(index=str.upper)
    with pytest.raises(ValueError, match="items"):
        loaded.suggest()
    expected = model.suggest(items=strangers)
    np.testing.assert_allclose(
        loaded.suggest(items=strangers)["probability"], expected["probability"]
    )


def test_one_to_one_pairs_up_duplicates_that_have_no_link_yet():
    rng = np.random.default_rng(100)
    X = rng.normal(size=(60, 4)).repeat(2, axis=0) + rng.normal(0, 0.01, (120, 4))
    twins = np.arange(120).reshape(60, 2)
    found = UM2LPairs(X, random_state=0).fit(twins[:40]).suggest(one_to_one=True)
    assert len(found) == 20
    assert as_set(pairs_of(found)) == as_set(twins[40:])


def test_items_with_no_features_go_by_their_links(tmp_path):
    model = UM2LPairs(random_state=0).fit(LINKS)
    found = model.suggest()
    assert len(as_set(HIDDEN) & as_set(pairs_of(found))) > 0.5 * len(HIDDEN)
    assert not as_set(LINKS) & as_set(pairs_of(found))
    model.save(tmp_path / "model.h5")
    pd.testing.assert_frame_equal(load_model(tmp_path / "model.h5").suggest(), found)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("settings", [{}, {"loss": "smooth_hinge", "n_metrics": 2, "alpha": 0.01}])
def test_no_labelled_pair_of_a_matrix_is_suggested(form, settings):
    data = make_linked_items(60, 2, view_size=2, n_features=6, random_state=100)
    pairs, y = data.sample_pairs(200, random_state=100)
    model = UM2LPairs(form(data.items), random_state=0, **settings).fit(pairs, y)
    assert_exact(model, range(60), pairs)


@pytest.mark.parametrize("name", ["pairs.h5", "small_models/format1_pairs.h5"])
def test_a_released_model_suggests(name):
    model = load_model(RELEASE / name)
    ids = np.asarray(model.table_.item_names)
    assert_exact(model, sorted(ids), ids[model.constraints_])


@pytest.mark.filterwarnings("ignore:The columns do not tell")
@pytest.mark.parametrize("count", [3, 4, 8])
@pytest.mark.parametrize("has_features", [True, False])
def test_a_tiny_table_gets_every_pair_that_is_left(count, has_features):
    chain = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    items = np.arange(count, dtype=float)[:, None] if has_features else None
    found = UM2LPairs(items, random_state=0).fit(chain).suggest()
    left = [[a, b] for a in range(count) for b in range(count) if abs(a - b) > 1]
    assert sorted(pairs_of(found).tolist()) == left
    assert found["probability"].between(0, 1).all()


@pytest.mark.parametrize("has_features", [True, False])
def test_the_indexes_find_nearly_all_of_the_exact_ten(has_features, monkeypatch):
    people, links, _ = society(900)
    model = UM2LPairs(people if has_features else None, random_state=0).fit(links)
    exact = model.suggest()
    monkeypatch.setattr(finder, "_FEW_PAIRS", 0)
    monkeypatch.setattr(finder, "PointIndex", index := Mock(wraps=finder.PointIndex))
    found = model.suggest()
    assert index.called
    assert len(found.merge(exact, on=["item", "candidate"])) >= 0.95 * len(exact)
    assert not as_set(pairs_of(found)) & as_set(links)


def test_the_network_displaces_no_planted_reason():
    data = make_linked_items(200, 3, view_size=3, n_features=20, random_state=100)
    model = UM2LPairs(data.items, random_state=0).fit(data.sample_links(1500, random_state=100))
    assert set_ber(model.support_, data.support) == 0
    assert data.is_linked(pairs_of(model.suggest(n_links=3))).mean() > 0.9


def test_a_model_can_be_pickled_after_it_has_built_indexes(monkeypatch):
    monkeypatch.setattr("um2l.fitting.finding.finder._FEW_PAIRS", 0)
    items = np.random.default_rng(100).normal(size=(600, 2))
    model = UM2LPairs(items, random_state=0).fit(np.argsort(items[:, 0]).reshape(-1, 2))
    expected = model.suggest(n_links=2)
    assert pickle.loads(pickle.dumps(model)).suggest(n_links=2).equals(expected)


def test_an_edited_item_is_still_not_offered_its_known_links():
    items = pd.DataFrame(np.random.default_rng(100).normal(size=(60, 2)))
    links = np.argsort(items[0].to_numpy()).reshape(-1, 2)
    model, edited = UM2LPairs(items, random_state=0).fit(links), items.copy()
    edited.loc[links[0, 0], 1] += 1
    assert links[0, 1] not in model.suggest(links[0, 0], 59, edited)["candidate"].tolist()
    assert model.suggest(items=items.astype("float32"))["candidate"].equals(
        model.suggest()["candidate"]
    )
    assert len(model.suggest(0, 59, items + 1)) == 59  # other items under the same row numbers


def test_a_loaded_model_is_not_refitted_without_its_columns(tmp_path):
    UM2LPairs(np.eye(4), random_state=0).fit([[0, 1]]).save(tmp_path / "model.h5")
    with pytest.raises(ValueError, match="pass items="):
        load_model(tmp_path / "model.h5").fit([[0, 1], [2, 3]])


def test_a_pair_of_an_array_gets_one_probability_however_it_is_asked():
    rng, pairs = np.random.default_rng(100), np.column_stack(np.triu_indices(90, 1))
    items, links = rng.normal(size=(90, 2)), pairs[np.equal(*pairs.T // 9)]
    model = UM2LPairs(items, random_state=0).fit(links)
    assert model.fitted_.context.network
    np.testing.assert_allclose(
        model.predict_proba(links[-3:], items), model.predict_proba(links)[-3:]
    )
    by_features = UM2LPairs(random_state=0).fit(items[links]).predict_proba
    np.testing.assert_allclose(by_features(items[links]), by_features(items[links[::-1]])[::-1])


def test_one_to_one_looks_past_items_that_are_taken():
    items = np.append(np.arange(40.0), [0.5, 38.5])[:, None]
    model = UM2LPairs(items, random_state=0).fit(np.arange(40).reshape(-1, 2))
    found = model.suggest(n_links=2, one_to_one=True)
    assert sorted(found[["item", "candidate"]].to_numpy().ravel()) == [40, 41]
