import numpy as np
from sklearn.datasets import load_iris

from um2l.datasets import make_colour_shape
from um2l.experiments.ablation import draw as ablation_draw
from um2l.experiments.ablation import fit as ablation_fit
from um2l.experiments.methods import Method
from um2l.experiments.patterns import draw as patterns_draw
from um2l.experiments.views import draw as views_draw

EUCLIDEAN = Method("sklearn.preprocessing.FunctionTransformer", {}, seed=100)


def test_a_split_is_stratified_and_shares_no_row():
    y = np.repeat([0, 1, 2], [50, 30, 10])
    data = {"X": np.arange(90)[:, None], "y": y}
    given, truth = ablation_draw.draw(data, np.random.default_rng(100), test_share=0.3)
    train, test = given["X_train"].ravel(), given["X_test"].ravel()
    assert sorted([*train, *test]) == list(range(90))
    assert (y[train] == given["y_train"]).all()
    assert (y[test] == truth["y_test"]).all()
    assert np.bincount(y[test]).tolist() == [15, 9, 3]


def test_the_vote_is_a_majority_and_a_tie_goes_to_the_nearest():
    X = np.array([[0.0], [1], [2], [10], [11], [12]])
    given = {"X_train": X, "y_train": np.array([2, 1, 0, 0, 1, 1]), "X_test": [[-1.0], [9.0]]}
    assert ablation_fit.fit(given, EUCLIDEAN)["predicted"].tolist() == [2, 1]


def test_rivals_get_scaled_and_imputed_features():
    given, truth = ablation_draw.draw(load_iris(return_X_y=True), np.random.default_rng(100), 0.3)
    given["X_train"][0, 0] = given["X_test"][0, 0] = np.nan
    units = [1e6, 1, 1, 1]
    rescaled = given | {part: given[part] * units for part in ("X_train", "X_test")}
    predicted = ablation_fit.fit(rescaled, EUCLIDEAN)["predicted"]
    assert (predicted == ablation_fit.fit(given, EUCLIDEAN)["predicted"]).all()
    assert np.mean(predicted == truth["y_test"]) > 0.85


def test_a_method_s_own_options_beat_what_it_is_offered():
    method = Method("sklearn.cluster.KMeans", {"n_clusters": 1}, seed=100)
    built = method.build(n_clusters=5, n_init=3, items="not taken")
    assert (built.n_clusters, built.n_init, built.random_state) == (1, 3, 100)


def test_real_views_are_reduced_and_tested_on_other_pairs():
    rng = np.random.default_rng(100)
    data = {"views": {"0": rng.normal(size=(90, 8)), "1": rng.normal(size=(90, 2))}}
    given, truth = patterns_draw.draw(data, rng, 60, 4, pairs_per_reason=300, test_pairs=200)
    assert given["items"].shape == (60, 6)
    assert truth["support"].sum(axis=1).tolist() == [4, 2]
    assert len(set(map(frozenset, [*given["pairs"], *given["unseen"]]))) == 800
    assert (truth["reasons"].any(axis=1) == truth["y"]).all()


def test_noise_changes_neither_the_views_nor_the_triplets():
    objects = make_colour_shape(60, random_state=100)
    clean, noisy = (
        views_draw.draw(objects, np.random.default_rng(100), 5, n).given for n in (0, 3)
    )
    assert (noisy["items"][:, :-3] == clean["items"]).all()
    assert (noisy["triplets"] == clean["triplets"]).all()
