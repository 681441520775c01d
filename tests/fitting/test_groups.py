"""Groups are found where links need them, and only there."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from um2l import UM2LPairs, load_model
from um2l.files.hdf5 import read_tree
from um2l.scores.sets import f1

CLUBS = ["chess", "rowing", "choir", "hiking"]
#: Each club has 36 of 120 people, and shares six with the next.
MEMBERS = (np.arange(120) - 30 * np.arange(4)[:, None]) % 120 < 36
LINKS = np.argwhere(np.triu(MEMBERS.T @ MEMBERS, 1))
SECRET = "xylophonist"


def notes(members, rng, telling):
    """Texts that name each of a person's clubs with the chance `telling`, among idle words."""
    idle = [f"idle{a}{b}" for a in "abcdef" for b in "abcdefghij"]
    words = [
        [*rng.choice(idle, 12), *np.array(CLUBS)[own & (rng.random(len(own)) < telling)]]
        for own in members.T
    ]
    return pd.DataFrame({"note": list(map(" ".join, words))})


def members_of(model):
    groups = model.fitted_.groups
    return groups.usual[:, None] / 2 < groups.strengths.T


@pytest.fixture(scope="module")
def model():
    people = notes(MEMBERS, np.random.default_rng(100), telling=0.7)
    people.loc[10:13, "note"] += f" {SECRET}"
    return UM2LPairs(people, random_state=100).fit(LINKS)


@pytest.fixture(scope="module")
def newcomers():
    """Ten of each club, their links, and each link's club."""
    clubs = np.arange(40) % 4
    people = notes(clubs == np.arange(4)[:, None], np.random.default_rng(101), telling=1)
    links = np.argwhere(np.triu(clubs == clubs[:, None], 1))
    return people.set_axis(people.index + 1000), links + 1000, clubs[links[:, 0]]


def test_overlapping_cliques_are_recovered_with_their_number(model):
    assert len(model.fitted_.groups) == len(MEMBERS)
    assert f1(members_of(model), MEMBERS) > 0.98
    assert model.fitted_.groups.shares.sum() > 0.9


def test_a_group_is_named_by_its_members_word(model):
    clubs = (MEMBERS.astype(int) @ members_of(model).T).argmax(axis=0)
    assert [name[0] for name in model.fitted_.groups.names] == [CLUBS[club] for club in clubs]


def test_a_word_that_texts_dwell_on_leads_one_that_they_only_mention():
    people = notes(MEMBERS, np.random.default_rng(100), telling=0)
    people.loc[:27, "note"] += " proposed"
    people.loc[:23, "note"] += " chess chess chess"
    names = UM2LPairs(people, random_state=100).fit(LINKS).fitted_.groups.names
    assert ["chess", "proposed"] in [name[:2] for name in names]


def test_new_items_join_the_group_that_their_columns_predict(model, newcomers):
    people, links, clubs = newcomers
    groups = model.explain(links, items=people)["reason"].to_numpy() - model.n_metrics_
    assert groups.min() >= 0
    named = np.array([name[0] for name in model.fitted_.groups.names])[groups]
    assert np.mean(named == np.array(CLUBS)[clubs]) > 0.95


def test_a_given_number_of_groups_is_kept():
    sizes = [
        len(UM2LPairs(n_groups=k, random_state=100).fit(LINKS).fitted_.groups or ())
        for k in (0, 1, 5)
    ]
    assert sizes == [0, 1, 5]


def test_links_that_a_metric_explains_have_no_groups():
    rng = np.random.default_rng(100)
    X = rng.random((200, 4))
    near = np.linalg.norm(X[:, None, :2] - X[:, :2], axis=2) < 0.15
    model = UM2LPairs(X, random_state=100).fit(np.argwhere(np.triu(near, 1)))
    assert model.fitted_.groups is None


@pytest.mark.filterwarnings("ignore:The columns do not tell")
@pytest.mark.parametrize("has_features", [True, False])
def test_a_random_graph_has_no_groups(has_features):
    rng = np.random.default_rng(100)
    links = np.argwhere(np.triu(rng.random((150, 150)) < 0.08, 1))
    model = UM2LPairs(rng.random((150, 3)) if has_features else None, random_state=100)
    assert model.fit(links).fitted_.groups is None


def test_without_features_groups_are_found_and_have_no_names():
    model = UM2LPairs(random_state=100).fit(LINKS)
    assert f1(members_of(model), MEMBERS[:, model.table_.item_names]) > 0.98
    assert model.fitted_.groups.names == [[]] * len(MEMBERS)


def test_groups_join_the_items_of_two_tables():
    rng = np.random.default_rng(100)
    clubs = np.arange(60) % 4
    ours, theirs = (notes(clubs == np.arange(4)[:, None], rng, telling=0.6) for _ in range(2))
    links = np.argwhere(clubs == clubs[:, None])
    model = UM2LPairs(ours, other_items=theirs, random_state=100).fit(links)
    assert adjusted_mutual_info_score(clubs[links[:, 0]], model.explain(links)["reason"]) > 0.95


@pytest.mark.parametrize("include_items", [True, False])
def test_a_saved_model_keeps_its_groups_and_rare_words_only_with_its_items(
    model, newcomers, include_items, tmp_path
):
    people, links, _ = newcomers
    model.save(path := tmp_path / "model.h5", include_items=include_items)
    loaded = load_model(path)
    assert loaded.fitted_.groups.names == model.fitted_.groups.names
    before, after = (each.explain(links, items=people)["reason"] for each in (model, loaded))
    assert before.equals(after)
    assert (SECRET in loaded.fitted_.groups.terms) == include_items
    if not include_items:
        assert not loaded.fitted_.groups.strengths.size
        with np.printoptions(threshold=10**9):
            assert SECRET not in repr(read_tree(path))
        assert SECRET.encode() not in path.read_bytes()
