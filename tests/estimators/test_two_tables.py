"""Links from the rows of one table to those of another. Both tables have the same ids."""

from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from um2l import UM2LPairs, load_model
from um2l.datasets import make_records
from um2l.fitting.finding import finder

FIRST, OTHER, MATCHES = make_records(300, random_state=100)
KNOWN, UNKNOWN = MATCHES[::2], MATCHES[1::2]


def as_set(pairs):
    if isinstance(pairs, pd.DataFrame):
        pairs = pairs[["item", "candidate"]].to_numpy()
    return set(map(tuple, pairs.tolist()))


def assert_matches(model, expected, **tables):
    found = model.suggest(one_to_one=True, **tables)
    called = as_set(found[found["probability"] >= 0.5])
    assert len(called & as_set(expected)) >= 0.9 * max(len(called), len(expected))


def noisy_copy(count, width=5):
    rng = np.random.default_rng(100)
    first, order = rng.normal(size=(count, width)), rng.permutation(count)
    other = first[order] + rng.normal(0, 0.02, first.shape)
    return first, other, np.column_stack([order, np.arange(count)])


@pytest.fixture(scope="module")
def model():
    return UM2LPairs(FIRST, other_items=OTHER, random_state=0).fit(KNOWN)


def test_half_of_the_matches_lead_to_the_rest(model):
    assert_matches(model, UNKNOWN)
    assert model.predict(UNKNOWN).mean() > 0.9
    assert model.predict(UNKNOWN[:, ::-1]).mean() < 0.1


def test_suggestions_are_the_likeliest_unknown_pairs_across_the_tables(model):
    pairs = np.array(list(product(FIRST.index, OTHER.index)))
    chances = model.predict_proba(pairs)[:, 1].reshape(len(FIRST), -1)
    chances[*(KNOWN - 1).T] = -1
    found = model.suggest(n_links=3)
    assert found["item"].tolist() == FIRST.index.repeat(3).tolist()
    np.testing.assert_allclose(found["probability"], -np.sort(-chances)[:, :3].ravel(), rtol=1e-3)
    own = chances[found["item"] - 1, found["candidate"] - 1]
    np.testing.assert_allclose(found["probability"], own, rtol=1e-3)


def test_a_pair_s_chance_does_not_depend_on_what_else_is_asked(model):
    alone = [model.decision_function([pair])[0] for pair in UNKNOWN[:5]]
    np.testing.assert_allclose(alone, model.decision_function(UNKNOWN)[:5], rtol=1e-4)


def test_one_to_one_takes_the_likeliest_first_and_no_row_twice(model):
    expected, taken = [], [set(ids) for ids in KNOWN.T]
    ranked = model.suggest().sort_values("probability", ascending=False, kind="stable")
    for row in ranked.itertuples():
        if row.item not in taken[0] and row.candidate not in taken[1]:
            expected.append([row.item, row.candidate])
            taken[0].add(row.item)
            taken[1].add(row.candidate)
    found = model.suggest(one_to_one=True)
    assert as_set(found) == as_set(np.array(expected))
    some = model.suggest(UNKNOWN[:4, 0], one_to_one=True)
    assert as_set(some) == as_set(found[found["item"].isin(UNKNOWN[:4, 0])])


def test_neighbours_are_in_the_other_table(model):
    found = model.neighbors_of(UNKNOWN[:, 0], 1)
    assert (found.iloc[:, 1] == UNKNOWN[:, 1]).mean() > 0.9


def test_new_tables_are_matched(model):
    first, other, matches = make_records(200, random_state=101)
    assert_matches(model, matches, items=first, other_items=other)


def test_one_new_row_on_either_side_finds_its_match(model):
    item, candidate = UNKNOWN[0]
    found = model.suggest(items=FIRST.loc[[item]].set_axis(["new"]), n_links=1)
    assert as_set(found) == {("new", candidate)}
    found = model.suggest(other_items=OTHER.loc[[candidate]].set_axis(["new"]))
    assert found.loc[found["probability"].idxmax(), "item"] == item


def test_a_saved_model_suggests_the_same(model, tmp_path):
    model.save(tmp_path / "model.h5")
    pd.testing.assert_frame_equal(load_model(tmp_path / "model.h5").suggest(), model.suggest())


def test_a_model_saved_without_items_matches_new_tables(model, tmp_path):
    model.save(tmp_path / "model.h5", include_items=False)
    loaded, (first, other, _) = load_model(tmp_path / "model.h5"), make_records(60, 0.5, 101)
    found, expected = (each.suggest(items=first, other_items=other) for each in (loaded, model))
    np.testing.assert_allclose(found["probability"], expected["probability"])
    with pytest.raises(ValueError, match="items"):
        loaded.suggest(items=first)


def test_columns_under_other_headings_are_paired_up_by_the_links(model):
    headings = {"born": "Birthday", "town": "City", "address": "Street", "name": "Donor"}
    other = OTHER[list(headings)].rename(columns=headings).assign(gift=np.arange(150.0))
    model = clone(model).fit(KNOWN, items=FIRST.assign(fee=np.arange(150) % 7), other_items=other)
    assert_matches(model, UNKNOWN)
    for ours, theirs in headings.items():
        assert any(repr(ours) in note and repr(theirs) in note for note in model.encoding_notes_)
    with pytest.raises(ValueError, match="columns of other_items"):
        model.suggest(other_items=OTHER)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.filterwarnings("ignore:One table has no columns")
@pytest.mark.parametrize("columns", [["taste"], []])
def test_tables_with_no_column_in_common_are_linked(columns):
    users = pd.DataFrame({"taste": [f"t{row % 8}" for row in range(80)]})[columns]
    goods = pd.DataFrame({"genre": [f"g{row % 8}" for row in range(60)]})
    suits = np.arange(80)[:, None] % 8 == np.arange(60) % 8
    bought = np.argwhere(suits & (np.random.default_rng(0).random(suits.shape) < 0.7))
    found = UM2LPairs(users, other_items=goods, random_state=0).fit(bought).suggest(n_links=1)
    assert suits[found["item"], found["candidate"]].mean() > 0.9


def test_an_empty_table_gets_no_suggestions_and_offers_none(model):
    assert model.suggest(items=FIRST[:0]).empty
    with pytest.raises(ValueError, match="candidates is empty"):
        model.suggest(other_items=OTHER[:0])


def test_an_id_is_looked_up_in_its_own_table():
    with pytest.raises(ValueError, match="b1"):
        UM2LPairs(FIRST, other_items=OTHER.add_prefix("b", axis=0)).fit([["b1", 1]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_matrices_are_matched_by_position(form):
    first, other, matches = noisy_copy(80)
    model = UM2LPairs(form(first), other_items=form(other), random_state=0).fit(matches[:50])
    assert_matches(model, matches[50:])


def test_arrays_of_different_widths_are_matched():
    first, other, matches = noisy_copy(80)
    model = UM2LPairs(first, other_items=other[:, :0:-1], random_state=0).fit(matches[:50])
    assert_matches(model, matches[50:])


def test_the_margin_objective_is_refused():
    with pytest.raises(ValueError, match="Two tables need the link likelihood"):
        UM2LPairs(FIRST, other_items=OTHER, loss="smooth_hinge").fit(KNOWN)


def test_labelled_non_matches_are_not_suggested_either(model):
    wrong = np.column_stack([KNOWN[:, 0], np.roll(KNOWN[:, 1], 1)])
    pairs = np.vstack([KNOWN, wrong])
    found = clone(model).fit(pairs, np.arange(len(pairs)) < len(KNOWN)).suggest(n_links=1000)
    assert as_set(found) == set(product(FIRST.index, OTHER.index)) - as_set(pairs)


@pytest.mark.filterwarnings("ignore:The columns do not tell")
@pytest.mark.parametrize("sizes", [(2, 2), (1, 4), (4, 1), (3, 5)])
def test_tiny_tables_get_every_pair_that_is_left(sizes):
    first, other = (pd.DataFrame({"x": np.arange(size) * 1.5}) for size in sizes)
    found = UM2LPairs(first, other_items=other, random_state=0).fit([[0, 0]]).suggest()
    assert as_set(found) == set(product(*map(range, sizes))) - {(0, 0)}
    assert found["probability"].between(0, 1).all()


def test_the_indexes_find_nearly_all_of_the_exact_ten(model, monkeypatch):
    first, other, _ = make_records(1600, random_state=101)
    exact = model.suggest(items=first, other_items=other)
    monkeypatch.setattr(finder, "_FEW_PAIRS", 0)
    monkeypatch.setattr(finder, "PointIndex", index := Mock(wraps=finder.PointIndex))
    found = model.suggest(items=first, other_items=other)
    assert index.called
    assert 0.95 * len(exact) <= len(as_set(found) & as_set(exact))


def test_a_matrix_with_a_row_and_a_column_for_each_item_is_its_links():
    items = np.random.default_rng(100).normal(size=(40, 3))
    model = UM2LPairs(items, other_items=items[:30] + 0.01, random_state=0)
    expected = model.fit(np.column_stack([np.arange(30)] * 2)).suggest()
    assert model.fit(sparse.eye_array(40, 30)).suggest().equals(expected)
    with pytest.raises(ValueError, match="a column for each of other_items"):
        model.fit(sparse.eye_array(40))


def test_items_with_no_features_cannot_be_new():
    model = UM2LPairs(random_state=0).fit([[0, 1], [1, 2], [2, 3]])
    with pytest.raises(ValueError, match="cannot place new ones"):
        model.suggest(items=pd.DataFrame(index=[9]))


def test_a_column_that_only_the_second_table_fills_takes_its_kind_from_there():
    first, other, matches = make_records(100, random_state=100)
    model = UM2LPairs(first.assign(town=np.nan), other_items=other, random_state=0).fit(matches)
    assert model.table_.column_of("town").kind == "category"
