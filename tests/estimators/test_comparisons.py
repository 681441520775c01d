"""What is particular to learning from pairs and triplets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

from um2l import ItemKFold, UM2LPairs, UM2LTriplets
from um2l.datasets import make_linked_items


@pytest.fixture(scope="module")
def data():
    return make_linked_items(150, 2, view_size=3, n_features=8, link_share=0.1, random_state=0)


@pytest.mark.parametrize("penalty", ["l21", "trace", "identity"])
@pytest.mark.parametrize("alpha", [0.01, "auto"])
@pytest.mark.parametrize("kind", [UM2LPairs, UM2LTriplets])
def test_objective_is_the_formula(data, formula, kind, alpha, penalty):
    given = data.sample_pairs(900, random_state=0)
    given = given if kind is UM2LPairs else (data.sample_triplets(600, random_state=0),)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(given[0]))
    model = kind(
        data.items, n_metrics=2, alpha=alpha, penalty=penalty, loss="smooth_hinge", random_state=0
    )
    model.fit(*given, sample_weight=weights)
    scales = model.feature_scales_
    expected = formula(
        model.metrics_ / np.outer(scales, scales),
        data.items * scales,
        given[0],
        getattr(model, "links_", None),
        model.constraint_weights_ if alpha == "auto" else weights,
        "ads",
        "smooth_hinge",
        penalty,
        model.alpha_,
        getattr(model, "margin_threshold_", None),
    )
    assert model.objective_ == pytest.approx(expected, rel=1e-4)


def test_a_weight_is_a_repeat_and_zero_is_absence(data):
    pairs, y = data.sample_pairs(500, random_state=0)
    counts = np.random.default_rng(0).integers(0, 4, 500)
    model = UM2LPairs(data.items, n_metrics=1, alpha=0.01, loss="smooth_hinge", tol=1e-9)
    weighted = model.fit(pairs, y, sample_weight=counts).metrics_
    repeated = model.fit(pairs.repeat(counts, axis=0), y.repeat(counts)).metrics_
    np.testing.assert_allclose(weighted, repeated, atol=1e-3)


def test_items_outside_the_constraints_have_no_say(data):
    pairs, y = data.sample_pairs(500, among=np.arange(100), random_state=0)
    changed = np.vstack([data.items[:100], 1e3 * data.items[100:]])
    for given, loss in (
        ((pairs, y), "logistic"),
        ((pairs, y), "hinge"),
        ((pairs[y == 1],), "hinge"),
    ):
        first, second = (
            UM2LPairs(X, loss=loss, random_state=0).fit(*given) for X in (data.items, changed)
        )
        np.testing.assert_array_equal(first.components_, second.components_)


def test_features_may_stand_in_for_positions(data):
    triplets = data.sample_triplets(600, random_state=0)
    settings = {"n_metrics": 1, "alpha": 0.01, "tol": 1e-9, "random_state": 0}
    by_position = UM2LTriplets(data.items, **settings).fit(triplets)
    by_features = UM2LTriplets(**settings).fit(data.items[triplets])
    np.testing.assert_allclose(
        by_features.decision_function(data.items[triplets]),
        by_position.decision_function(triplets),
        atol=0.15,  # log odds, of a fit in float32
    )


@pytest.mark.parametrize("spelling", [[0, 1], [-1, 1], [False, True]])
def test_pairs_predict_in_the_labels_given(data, spelling):
    pairs, y = data.sample_pairs(1500, random_state=0)
    y = np.array(spelling)[y]
    model = UM2LPairs(data.items, random_state=0).fit(pairs, y)
    predicted = model.predict(pairs)
    assert predicted.dtype == y.dtype
    assert (predicted == y).mean() == model.score(pairs, y) > 0.97
    np.testing.assert_array_equal(
        predicted, model.classes_[model.predict_proba(pairs).argmax(axis=1)]
    )
    np.testing.assert_array_equal(
        predicted == 1, model.predict_proba(pairs)[:, 1] >= model.threshold_
    )
    hinged = UM2LPairs(data.items, loss="smooth_hinge", random_state=0).fit(pairs, y)
    np.testing.assert_array_equal(
        hinged.predict(pairs) == 1, hinged.pair_distance(pairs) <= hinged.threshold_
    )


def test_a_fixed_threshold_is_kept(data):
    pairs, y = data.sample_pairs(1500, random_state=0)
    model = UM2LPairs(data.items, threshold=4.0, random_state=0).fit(pairs, y)
    assert (model.threshold_, model.margin_threshold_) == (4, 16)
    assert model.score(pairs, y) > 0.95


def test_probabilities_are_calibrated_and_a_precision_can_be_asked_for(data):
    pairs, y = data.sample_pairs(11_000, flip=0.1, random_state=0)
    model = UM2LPairs(data.items, random_state=0).fit(pairs[:3000], y[:3000])
    chance, observed = model.predict_proba(pairs[7000:])[:, 1], y[7000:]
    for part in np.array_split(chance.argsort(), 8):
        assert chance[part].mean() == pytest.approx(observed[part].mean(), abs=0.07)
    for wanted in (0.6, 0.8):
        model.calibrate_threshold(pairs[3000:7000], y[3000:7000], precision=wanted)
        assert observed[model.predict(pairs[7000:]) == 1].mean() == pytest.approx(wanted, abs=0.07)
    with pytest.raises(ValueError, match="No threshold reaches"):
        model.calibrate_threshold(pairs, y, precision=1.5)


@pytest.mark.parametrize("supervision", ["pairs", "links", "triplets"])
def test_model_selection_by_item(data, supervision):
    frame = pd.DataFrame(data.items, index=[f"item {i}" for i in range(150)])
    rows, y = data.sample_pairs(3000, random_state=0)
    if supervision != "pairs":
        sample = data.sample_links if supervision == "links" else data.sample_triplets
        rows, y = sample(1500, random_state=0), None
    model = (UM2LTriplets if supervision == "triplets" else UM2LPairs)(frame, random_state=0)
    named = frame.index.to_numpy()[rows]
    search = GridSearchCV(model, {"n_metrics": [1, 2]}, cv=ItemKFold(2)).fit(named, y)
    assert search.best_params_ == {"n_metrics": 2}
    scoring = "roc_auc" if supervision == "pairs" else None
    assert cross_val_score(model, named, y, cv=ItemKFold(2), scoring=scoring).mean() > 0.8


@pytest.mark.parametrize("width", [2, 3])
def test_item_folds_share_no_item(width):
    rng = np.random.default_rng(0)
    rows, features = rng.integers(0, 40, (900, width)), rng.normal(size=(40, 3))
    for given in (rows, features[rows], pd.DataFrame(rows.astype(str))):
        folds = list(ItemKFold(3).split(given))
        assert len(folds) == 3
        assert not any(np.isin(rows[train], rows[test]).any() for train, test in folds)
    with pytest.raises(ValueError, match="no constraint to"):
        list(ItemKFold(5).split(rows[:3]))


def test_fit_transform_embeds_the_items(data):
    model = UM2LPairs(data.items, n_metrics=1, alpha=0.01)
    embedded = model.fit_transform(*data.sample_pairs(500, random_state=0))
    np.testing.assert_array_equal(embedded, model.transform(data.items))
