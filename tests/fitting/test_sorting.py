"""Near duplicates by sorted signatures, and the fit that reads a sample of a large table."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l import UM2LPairs, load_model
from um2l.datasets import make_records
from um2l.fitting.context.rivals import SortedRivals
from um2l.fitting.links import rows
from um2l.kernels.signatures import meet_neighbours, sample_tokens

FIRST, OTHER, MATCHES = make_records(3000, random_state=100)
KNOWN, UNKNOWN = MATCHES[::2], MATCHES[1::2]


def as_set(pairs):
    return set(map(tuple, np.asarray(pairs)[:, :2].tolist()))


def f1(found):
    return 2 * len(as_set(found) & as_set(UNKNOWN)) / (len(found) + len(UNKNOWN))


@pytest.fixture(scope="module")
def model():
    return UM2LPairs(FIRST, other_items=OTHER, random_state=0).fit(KNOWN)


@pytest.mark.parametrize("n_shared", [0, 5, 10, 20])
def test_bytes_agree_as_often_as_tokens_overlap(n_shared):
    held = np.zeros((4, 40), np.float32)
    held[0, :20] = held[1, 20 - n_shared : 40 - n_shared] = 1
    held, out = sparse.csr_array(held), np.empty((4, 4000), np.uint8)
    salts = np.random.default_rng(0).integers(2**32, size=4000, dtype=np.uint32) | 1
    sample_tokens(held.data, held.indices, held.indptr, 0, salts, out)
    assert np.mean(out[0] == out[1]) == pytest.approx(n_shared / (40 - n_shared), abs=0.03)
    assert np.mean(out[2] == out[3]) < 0.02  # blanks are never alike


def test_an_item_keeps_the_neighbours_that_agree_most():
    rng = np.random.default_rng(0)
    signatures = rng.choice(np.array([0, 1, 127, 128, 255], np.uint8), (60, 64))
    is_other, best = rng.random(60) < 0.5, np.full((60, 3), -1)
    for _ in range(2):  # a second meeting adds nothing
        order = rng.permutation(60).astype(np.uint32)
        meet_neighbours(signatures.view("<u8"), order, is_other[order], 60, best)
    entries = (signatures[:, None] == signatures).sum(axis=2) << 32 | np.arange(60)
    entries[is_other[:, None] == is_other] = -1
    np.testing.assert_array_equal(best, -np.sort(-entries)[:, :3])


def test_sorted_rivals_are_the_best_two_of_the_near_duplicates(model):
    rivals = model.fitted_.scene(model.table_).rivals
    assert isinstance(rivals, SortedRivals)
    pairs = np.vstack([rivals.pairs, rivals.pairs[:, ::-1]])
    scores = pd.Series(rivals.items.by_columns(pairs))
    expected = scores.groupby(pairs[:, 0]).nlargest(2)
    found = rivals.items.by_columns(rivals.matches(np.arange(3000)))
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_linked_suggestions_are_nearly_all_that_predict_accepts(model, tmp_path):
    found, every = model.suggest(linked=True), model.suggest()
    accepted = as_set(every[every["probability"] >= model.threshold_])
    assert as_set(found) <= accepted and len(found) >= 0.99 * len(accepted)
    assert model.predict(found[["item", "candidate"]]).all() and f1(found) > 0.95
    model.save(tmp_path / "model.h5")
    pd.testing.assert_frame_equal(load_model(tmp_path / "model.h5").suggest(linked=True), found)
    asked = found["item"].iloc[[7, 3]].tolist()
    assert model.suggest(asked, 1, linked=True)["item"].tolist() == asked
    assert model.set_params(n_jobs=2).suggest(linked=True).equals(found)


def test_an_item_without_a_match_gets_no_linked_suggestion(model):
    lonely = FIRST.index.difference(MATCHES[:, 0]).difference(model.suggest(linked=True)["item"])
    assert model.suggest(lonely[0], linked=True).empty
    assert model.suggest(lonely[0], linked=True, one_to_one=True).empty


def test_sorting_is_not_trusted_where_links_are_no_near_duplicates():
    rng = np.random.default_rng(0)
    first, other = (pd.DataFrame({"town": rng.choice([*"abcdefgh"], 600)}) for _ in range(2))
    pairs = rng.integers(600, size=(8000, 2))
    links = pairs[first["town"].array[pairs[:, 0]] == other["town"].array[pairs[:, 1]]]
    assert UM2LPairs(first, other_items=other).fit(links).fitted_.context.sorted_up_to == 0


def test_a_sample_of_the_rows_finds_the_matches_too(monkeypatch):
    monkeypatch.setattr(rows, "_ENOUGH_UNLINKED", 300)
    model = UM2LPairs(FIRST, other_items=OTHER, random_state=0).fit(KNOWN[:200])
    found = model.suggest(linked=True)
    assert f1(found[~found["item"].isin(KNOWN[:, 0])]) > 0.9


def test_a_sample_of_the_rows_keeps_the_chances_true(monkeypatch):
    """Only the northern towns have links, so linked items are no fair sample of the others."""
    rng = np.random.default_rng(100)
    town = np.arange(6000) % 60
    people = pd.DataFrame({"town": town.astype(str), "is_north": town < 15})
    first = rng.choice(np.flatnonzero(town < 15), 400)
    links = np.column_stack([first, (first + 60 * rng.integers(1, 100, 400)) % 6000])
    monkeypatch.setattr(rows, "_ENOUGH_UNLINKED", 300)
    model = UM2LPairs(people, column_kinds={"town": "category"}, random_state=0).fit(links)
    first = rng.integers(6000, size=4000)
    asked = np.column_stack([first, (first + 60 * rng.integers(1, 100, 4000)) % 6000])
    chances, is_north = model.predict_proba(asked)[:, 1], town[first] < 15
    assert chances[is_north].mean() == pytest.approx(400 / (15 * 4950), rel=0.3)
    assert chances[~is_north].mean() < chances[is_north].mean() / 5
