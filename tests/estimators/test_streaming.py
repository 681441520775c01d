import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from um2l import UM2LPairs, UM2LTriplets, load_model
from um2l.datasets import make_linked_items
from um2l.files.hdf5 import read_tree

ITEMS = np.random.default_rng(100).standard_normal((200, 5))
FIXED = {"solver": "stochastic", "n_metrics": 1, "alpha": 0.01, "random_state": 0}


def gaps(rows, column, features=slice(2)):
    return np.linalg.norm((ITEMS[rows[:, 0]] - ITEMS[rows[:, column]])[:, features], axis=1)


def pairs(seed, count=500):
    rows = np.random.default_rng(seed).integers(len(ITEMS), size=(count, 2))
    return rows, np.where(gaps(rows, 1) < 1.2, 1, -1)


def triplets(seed, count=500, features=slice(2)):
    rows = np.random.default_rng(seed).integers(len(ITEMS), size=(count, 3))
    holds = gaps(rows, 1, features) < gaps(rows, 2, features)
    return np.where(holds[:, None], rows, rows[:, [0, 2, 1]]), None


both_estimators = pytest.mark.parametrize(
    ("estimator", "batch"), [(UM2LPairs, pairs), (UM2LTriplets, triplets)]
)


@both_estimators
def test_batches_reach_the_accuracy_of_one_fit_in_constant_memory(estimator, batch):
    model, sizes = estimator(ITEMS, solver="stochastic", random_state=0), []
    for seed in range(100, 130):
        model.partial_fit(*batch(seed))
        sizes.append(len(pickle.dumps(model)))
    assert model.n_steps_ == 30 * 2
    assert model.score(*batch(0, 3000)) > 0.96
    assert sizes[-1] - sizes[10] < 400


@pytest.mark.parametrize(("n_batches", "as_features"), [(2, False), (2, True), (20, False)])
def test_short_batches_tell_two_reasons_apart_as_well_as_one_fit(n_batches, as_features):
    data = make_linked_items(300, n_reasons=2, n_features=20, random_state=100)
    known, new = np.split(data.sample_triplets(3000, random_state=100), [1000])
    model = UM2LTriplets(data.items, **FIXED | {"n_metrics": 2})
    at_once = clone(model).set_params(solver="annealed", rank="full").fit(known).score(new)
    for batch in np.split(known, n_batches):
        model.partial_fit(data.items[batch] if as_features else batch)
    assert model.score(data.items[new]) > at_once - 0.015 > 0.92


@pytest.mark.parametrize("cuts", [[10], [30, 60, 200], [490]])
def test_pairs_are_as_well_calibrated_however_they_are_cut(cuts):
    (rows, labels), (new, _) = pairs(100), pairs(0)
    at_once, model = UM2LPairs(ITEMS, **FIXED).fit(rows, labels), UM2LPairs(ITEMS, **FIXED)
    for batch in zip(np.split(rows, cuts), np.split(labels, cuts), strict=True):
        model.partial_fit(*batch)
    assert np.abs(model.predict_proba(new) - at_once.predict_proba(new)).mean() < 0.02
    assert model.threshold_ == pytest.approx(at_once.threshold_, rel=0.1)


def test_a_young_stream_keeps_copies_of_the_rows_that_batches_bring(tmp_path):
    def frame(seed):
        colours = np.random.default_rng(seed).choice(["red", "blue", f"new{seed}"], len(ITEMS))
        return pd.DataFrame(ITEMS, columns=list("abcde")).assign(colour=colours)

    model = UM2LTriplets(frame(100), **FIXED).partial_fit(triplets(100)[0])
    buffer = frame(101)
    model.partial_fit(triplets(101)[0], items=buffer).save(tmp_path / "model.h5")
    buffer.iloc[:, :5] = 0.0
    loaded = load_model(tmp_path / "model.h5")
    for each in model, loaded:
        each.partial_fit(triplets(102)[0], items=frame(102))
    assert_array_equal(loaded.metrics_, model.metrics_)


def test_a_young_stream_saved_without_items_has_no_rows_and_goes_on(tmp_path):
    model = UM2LTriplets(ITEMS, **FIXED).partial_fit(triplets(100)[0])
    brought = ITEMS + 0.5
    model.partial_fit(triplets(101)[0], items=brought)
    model.save(tmp_path / "whole.h5")
    model.save(tmp_path / "bare.h5", include_items=False)
    whole, bare = (read_tree(tmp_path / f"{name}.h5")["progress"] for name in ("whole", "bare"))
    assert_array_equal(whole["opening"]["brought"]["matrix"], brought)
    assert bare["opening"] is None
    loaded = load_model(tmp_path / "bare.h5").partial_fit(ITEMS[triplets(102)[0]])
    assert loaded.score(ITEMS[triplets(0)[0]]) > 0.95


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("step_size", [1e4, 1e300])
def test_a_step_that_is_far_too_long_is_replaced(method, step_size):
    model = UM2LTriplets(ITEMS, solver_options={"step_size": step_size}, **FIXED)
    with pytest.warns(ConvergenceWarning, match="step_size=.* far too long"):
        getattr(model, method)(triplets(100)[0])
    assert model.score(triplets(0)[0]) > 0.95


def test_a_stream_follows_a_change_that_the_first_batch_did_not_show():
    model = UM2LTriplets(ITEMS, **FIXED).partial_fit(triplets(100)[0])
    for seed in range(101, 111):
        model.partial_fit(triplets(seed, 5000, slice(3, 5))[0])
    assert model.score(triplets(0, 2000, slice(3, 5))[0]) > 0.95


@both_estimators
@pytest.mark.parametrize("opening", ["fit", "partial_fit"])
@pytest.mark.parametrize("rank", ["full", "diagonal"])
def test_a_saved_model_goes_on_exactly_as_the_original(tmp_path, estimator, batch, opening, rank):
    model = getattr(estimator(ITEMS, rank=rank, **FIXED), opening)(*batch(100))
    steps = model.n_steps_
    model.save(tmp_path / "model.h5")
    loaded = load_model(tmp_path / "model.h5").partial_fit(*batch(101))
    model.partial_fit(*batch(101))
    assert loaded.n_steps_ == steps + 2 > 2
    assert_array_equal(loaded.metrics_, model.metrics_)
    assert_array_equal(loaded.decision_function(batch(0)[0]), model.decision_function(batch(0)[0]))


def test_single_pairs_of_either_label_keep_the_labels_and_the_quality():
    model = UM2LPairs(ITEMS, **FIXED).partial_fit(*pairs(100))
    for row, label in zip(*pairs(101, 20), strict=True):
        model.partial_fit([row], [label])
        assert len(model.constraints_) == 1
    assert model.classes_.tolist() == [-1, 1]
    assert model.score(*pairs(0)) > 0.93


def test_a_stream_of_links_alone_samples_its_non_links():
    model = UM2LPairs(ITEMS, **FIXED)
    for seed in range(100, 105):
        rows, labels = pairs(seed)
        model.partial_fit(rows[labels > 0], labels[labels > 0])
    assert not model.links_.all()
    assert model.feature_weights_[0, :2].min() > 3 * model.feature_weights_[0, 2:].max()


def test_batches_may_bring_their_own_items():
    frame = pd.DataFrame(ITEMS, index=[f"id{i}" for i in range(200)], columns=list("abcde"))
    by_position, by_id, by_features = (
        UM2LTriplets(frame, **FIXED).partial_fit(frame.index.to_numpy()[triplets(100)[0]])
        for _ in range(3)
    )
    rows = triplets(101)[0]
    by_position.partial_fit(frame.index.to_numpy()[rows])
    by_id.partial_fit(rows + 1000, items=frame.set_axis(range(1000, 1200)))
    by_features.partial_fit(ITEMS[rows])
    assert_allclose(by_id.metrics_, by_position.metrics_, atol=1e-4)
    assert_allclose(by_features.metrics_, by_position.metrics_, atol=0.02)  # in another order
    assert by_id.item_ids_.equals(frame.index)


def test_weights_compare_across_batches():
    def pull(weight):
        model = UM2LTriplets(ITEMS, **FIXED).partial_fit(triplets(100)[0])
        rows = triplets(101, features=slice(3, 5))[0]
        return model.partial_fit(rows, sample_weight=np.full(500, weight)).feature_weights_[0, 3]

    assert pull(1.0) > 5 * pull(0.01)


def test_a_fit_by_another_solver_can_be_continued():
    model = UM2LTriplets(ITEMS, n_metrics=1, alpha=0.01, random_state=0).fit(triplets(100)[0])
    assert not hasattr(model, "partial_fit")
    model.set_params(solver="stochastic").partial_fit(triplets(101)[0])
    assert model.n_steps_ == 2
    assert model.score(triplets(0)[0]) > 0.95


def test_a_refused_batch_names_its_cause_and_changes_nothing():
    with pytest.raises(ValueError, match="first batch needs a link"):
        UM2LPairs(ITEMS, **FIXED).partial_fit([[0, 1]], [0])
    model = UM2LPairs(ITEMS, **FIXED).partial_fit(*pairs(100))
    before = model.metrics_
    with pytest.raises(ValueError, match="out of range"):
        model.partial_fit([[0, 999]], [1])
    with pytest.raises(ValueError, match="cannot change n_metrics"):
        model.set_params(n_metrics=2).partial_fit(*pairs(101))
    assert_array_equal(model.metrics_, before)
    with pytest.warns(ConvergenceWarning, match="part of this batch"):
        model.set_params(n_metrics=1, max_time=1e-9).partial_fit(*pairs(101))
