import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import haversine_distances

from um2l import baselines
from um2l.baselines.link_rivals import labelled_pairs
from um2l.baselines.pair_columns import PlacePairs
from um2l.baselines.pair_features import PairFeatures
from um2l.baselines.tste import tste_loss
from um2l.datasets.materials import make_judged_items
from um2l.datasets.themes import make_themed_texts


def all_pairs(n_items):
    return np.column_stack(np.triu_indices(n_items, 1))


@pytest.fixture
def mixed():
    rng = np.random.default_rng(100)
    columns = {
        "latitude": rng.uniform(-90, 90, 60),
        "longitude": rng.uniform(-180, 180, 60),
        "size": np.where(rng.random(60) < 0.2, np.nan, rng.lognormal(size=60)),
        "flag": rng.random(60) < 0.5,
        "kind": rng.choice(np.array(["a", "b", None]), 60),
        "text": [None, *make_themed_texts(59, random_state=100)["texts"]],
        "empty": np.nan,
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize("linear", [False, True])
def test_a_pair_s_features_depend_on_neither_its_order_nor_the_other_rows(mixed, linear):
    features, unseen = PairFeatures(mixed[:40], linear), mixed[40:]
    values = features.features(unseen, all_pairs(20))
    assert np.isfinite(values).all()
    np.testing.assert_allclose(features.features(unseen, all_pairs(20)[:, ::-1]), values, atol=1e-5)
    np.testing.assert_allclose(features.features(unseen[:2], all_pairs(2)), values[:1], atol=1e-5)


def test_places_are_compared_along_the_great_circle(mixed):
    (points,) = PlacePairs().encode(mixed)
    log_km = PlacePairs().compare([points[:1]], [points], linear=False)[0]
    angles = haversine_distances(np.radians(mixed[["latitude", "longitude"]]))[0]
    np.testing.assert_allclose(np.expm1(log_km), 6371 * angles, atol=1e-3)


@pytest.mark.parametrize("known", [["red"] * 4, ["red", "green", "blue", "pink"]])
def test_values_and_words_that_training_never_saw_still_match(known):
    features = PairFeatures(pd.DataFrame({"cell": known}))
    distances = features.distances(pd.DataFrame({"cell": ["teal", "teal", "plum"]}), all_pairs(3))
    assert distances[:, 0] == pytest.approx([0, 2, 2], abs=1e-6)


def test_sampled_non_links_are_distinct_and_no_links():
    links = np.array([[3, 1], [0, 2]])
    rows, linked, share = labelled_pairs(links, 20, np.random.default_rng(100))
    assert len(np.unique(np.sort(rows), axis=0)) == len(rows)
    assert (rows[:, 0] != rows[:, 1]).all()
    assert share == (~linked).sum() / (190 - 2)


@pytest.mark.parametrize("name", ["LogisticLinks", "BoostedLinks"])
def test_probabilities_hold_among_all_pairs_though_non_links_were_sampled(name):
    rng, pairs = np.random.default_rng(100), all_pairs(300)
    items = pd.DataFrame({"team": pd.Categorical(np.arange(300) % 30)})
    together = pairs[:, 0] % 30 == pairs[:, 1] % 30
    links = pairs[rng.random(len(pairs)) < np.where(together, 0.2, 0.002)]
    model = getattr(baselines, name)(items, random_state=100).fit(links)
    assert model.offset_ < -1
    probabilities = model.predict_proba(pairs, items)[:, 1]
    assert probabilities[together].mean() == pytest.approx(0.2, rel=0.25)
    assert probabilities.sum() == pytest.approx(len(links), rel=0.15)


@pytest.mark.parametrize("name", ["PlainDistance", "LogisticLinks"])
@pytest.mark.parametrize("form", ["text", "counts"])
def test_unseen_documents_are_linked_by_their_words(name, form):
    themed, pairs = make_themed_texts(180, random_state=100), all_pairs(90)
    items = pd.DataFrame({"text": themed["texts"]})
    if form == "counts":
        items = sparse.csr_array(items["text"].str.get_dummies(" ").to_numpy())
    linked = np.equal(*themed["y"][pairs.T])
    model = getattr(baselines, name)(items[:90], random_state=100).fit(pairs[linked])
    decisions = model.decision_function(pairs + 90 * (form == "text"), items[90:])
    assert roc_auc_score(linked, decisions) > 0.65


def test_an_unknown_id_is_named(mixed):
    with pytest.raises(ValueError, match="id 77"):
        baselines.PlainDistance(mixed).fit([[0, 77]])


@pytest.mark.parametrize("name", ["LogisticTriplets", "BoostedTriplets"])
def test_learning_from_triplets_beats_the_euclidean_distance(name):
    data = make_judged_items(n_triplets=1500, random_state=100)
    items, test = pd.DataFrame(data["X"]), data["test"]
    model = getattr(baselines, name)(items, random_state=100).fit(data["training"])
    plain = baselines.EuclideanTriplets(items).fit(data["training"])
    margins = model.decision_function(test, items)
    assert np.mean(margins > 0) > np.mean(plain.decision_function(test, items) > 0) + 0.1
    np.testing.assert_allclose(model.decision_function(test[:, [0, 2, 1]], items), -margins)


def test_t_ste_s_loss_is_the_paper_s_and_its_gradient_matches():
    points = np.random.default_rng(100).normal(size=(8, 4))
    triplets = make_judged_items(8, 40, random_state=100)["training"]
    near, far = (
        (1 + np.square(points[triplets[:, 0]] - points[triplets[:, end]]).sum(axis=1) / 3) ** -2
        for end in (1, 2)
    )
    loss, gradient = tste_loss(points, triplets)
    assert loss == pytest.approx(-np.log(near / (near + far)).sum())
    numeric = approx_fprime(points.ravel(), lambda flat: tste_loss(flat.reshape(8, 4), triplets)[0])
    np.testing.assert_allclose(gradient.ravel(), numeric, atol=1e-4)


def test_t_ste_passes_over_a_dimension_that_is_too_small():
    data = make_judged_items(random_state=100)
    model = baselines.TSTE(dimensions=[1, 3], random_state=100).fit(data["training"])
    assert model.dimension_ == 3
    assert np.mean(model.decision_function(data["test"]) > 0) > 0.85
