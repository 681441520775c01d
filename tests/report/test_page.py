from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets, load_model
from um2l.evaluation.partners import listings_of
from um2l.evaluation.pictures import item_classes
from um2l.evaluation.summary import summary_of
from um2l.report import lookup
from um2l.report.page import is_report_file, render_report, write_report

RELEASED = Path(__file__).parents[1] / "released/v0_1_0"


@pytest.mark.filterwarnings("ignore::UserWarning")  # the data are noise
@pytest.mark.parametrize(("as_features", "n_columns"), [(np.asarray, 1), (sparse.csr_array, 30)])
def test_models_fitted_on_arrays_have_a_report(as_features, n_columns):
    rng = np.random.default_rng(100)
    X = as_features(rng.poisson(0.5, (40, n_columns)).astype(float))
    settings = {"n_metrics": 2, "alpha": 0.01, "random_state": 100}
    classifier = UM2LClassifier(**settings).fit(X, np.arange(40) % 8)
    triplets = UM2LTriplets(X, rank="diagonal", **settings).fit(rng.permutation(39).reshape(13, 3))
    assert "(other classes)" in item_classes(classifier).categories
    for model in classifier, triplets:
        page = render_report(model)
        assert page.count('class="map"') + page.count('no-map"') == model.n_metrics_
        assert '"nan"' not in page


@pytest.mark.parametrize(
    "name", ["pairs", "triplets", "classifier", "pairs_without_items", "small_models/format1_pairs"]
)
def test_released_models_have_a_report_that_is_known_as_ours(name, tmp_path):
    model = load_model(RELEASED / f"{name}.h5")
    write_report(model, page := tmp_path / "page.html")
    assert is_report_file(page)
    assert ('role="combobox"' in page.read_text(encoding="utf-8")) == bool(len(model.table_))


def test_the_first_release_s_page_is_known_as_ours_and_another_is_not(tmp_path):
    start = "<!doctype html>\n<html><body><main><header>\n  "
    (page := tmp_path / "page.html").write_text(start + '<p class="soft">um2l report</p>')
    assert is_report_file(page)
    page.write_text(start + "<p>My notes on a um2l report</p>")
    assert not is_report_file(page)


def test_without_items_there_is_no_id_rare_word_or_script(model, tmp_path):
    marks = "&gt;7&lt;", "b>7", "Zoë", "zoe", "zoë", "<script"
    assert sum(mark in render_report(model) for mark in marks) >= 3
    model.save(tmp_path / "model.h5", include_items=False)
    bare = load_model(tmp_path / "model.h5")
    bare.metadata_["notes"] = ["A link names '<b>7</b>', and is left out."]
    page = render_report(bare)
    assert [mark for mark in marks if mark in page] == []
    assert page.count('class="confirmed"') >= 2


def test_only_so_many_items_are_worked_out(model, monkeypatch):
    monkeypatch.setattr(lookup, "MOST_LISTINGS", 2)
    monkeypatch.setattr(lookup, "MOST_ITEMS", 20)
    found = lookup.lookup_of(model, summary_of(model), [149])
    assert list(found.listings) == [149, 0]
    assert set(range(19)) <= set(found.packed(10**7).cards) < set(range(150))


def test_the_margin_objective_has_chances_and_no_bars(people, links):
    model = UM2LPairs(people.iloc[:, :3], loss="smooth_hinge", n_metrics=2, alpha=0.01)
    listing = listings_of(model.set_params(random_state=100).fit(links), np.array([4]))[4]
    expected = model.suggest(people.index[4], 5)
    assert list(people.index[list(listing.suggested)]) == list(expected["candidate"])
    whys = listing.suggested.values()
    assert [why.probability for why in whys] == pytest.approx(list(expected["probability"]))
    assert all(why.alike_in and not why.bars for why in whys)


@pytest.mark.filterwarnings("ignore:The columns do not tell")
def test_pairs_that_were_all_judged_leave_nothing_to_suggest():
    model = UM2LPairs([[0.0], [0.1], [5.0]], random_state=100)
    model.fit([[0, 1], [0, 2], [1, 2]], [1, 0, 0])
    listing = listings_of(model, np.arange(3))[0]
    assert (list(listing.alike), list(listing.known), listing.suggested) == ([1, 2], [1], {})
    assert "Look up an item" in render_report(model)
