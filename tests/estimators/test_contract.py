"""What every estimator promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from um2l.estimators.review.scoring import euclidean_twin
from um2l.kernels.arrays import dense

PAIRS = np.random.default_rng(0).integers(0, 90, (50, 2))


@pytest.mark.parametrize("rank", [2, "full", "diagonal"])
def test_attributes_and_methods_agree_in_the_users_units(task, blobs, rank):
    X, labels = blobs[0] * [1, 1e3, 1e-3, 5, 1, 1] + 7, blobs[1]
    model = task.fit(X, labels, n_metrics=2, alpha=1e-3, rank=rank)
    steps = X[PAIRS[:, 0]] - X[PAIRS[:, 1]]
    expected = np.sqrt(np.einsum("pi,kij,pj->pk", steps, model.metrics_, steps))
    assert model.components_.shape == (2, 2 if rank == 2 else 6, 6)
    np.testing.assert_allclose(np.linalg.norm(model.components_ @ steps.T, axis=1).T, expected)
    np.testing.assert_allclose(model.metric_distances(PAIRS), expected)
    np.testing.assert_allclose(model.pair_distance(X[PAIRS]), expected.min(axis=1))
    np.testing.assert_allclose(
        model.feature_weights_, np.einsum("kii->ki", model.metrics_) * X.var(axis=0)
    )
    for reason, wanted in ((1, expected[:, 1]), (None, np.linalg.norm(expected, axis=1))):
        points = model.transform(X, reason)
        np.testing.assert_allclose(np.linalg.norm(np.subtract(*points[PAIRS.T]), axis=1), wanted)
    assert len(model.get_feature_names_out()) == model.transform(X).shape[1]
    explained = model.explain(PAIRS)
    np.testing.assert_allclose(explained["distance"], expected.min(axis=1))
    np.testing.assert_array_equal(explained["reason"], expected.argmin(axis=1))
    assert model.reason_shares_[0] >= model.reason_shares_[1]
    assert model.n_iter_ == len(model.history_) > 0


def test_neighbours_agree_with_brute_force(task, blobs):
    X, labels = blobs
    model = task.fit(X, labels, n_metrics=2, alpha=1e-3)
    queries = X[:9] + 0.1
    by_reason = np.array([cdist(queries @ L.T, X @ L.T) for L in model.components_])
    for reason, expected in ((None, by_reason.min(axis=0)), (1, by_reason[1])):
        distances, positions = model.kneighbors(queries, 4, reason)
        np.testing.assert_array_equal(positions, expected.argsort(axis=1)[:, :4])
        np.testing.assert_allclose(distances, np.sort(expected)[:, :4])
    graph = model.kneighbors_graph(n_neighbors=3).toarray()
    assert (graph.sum(axis=1) == 3).all()
    assert not graph.diagonal().any()
    listed = model.neighbors_of(5, 3)
    assert sorted(listed["neighbor"]) == np.flatnonzero(graph[5]).tolist()
    assert model.kneighbors(X[:3], 1)[0].max() < 1e-12
    with pytest.raises(ValueError, match="only 89 items"):
        model.kneighbors(n_neighbors=90)
    with pytest.raises(ValueError, match="reason must be from 0 to 1"):
        model.transform(X, reason=2)


def test_l21_gives_exact_zeros_on_noise(task, blobs):
    model = task.fit(*blobs, n_metrics=1, alpha=0.3, rank="full")
    assert model.support_[0, :2].all()
    assert not model.support_[0, 2:].all()
    assert not model.metrics_[0][~model.support_[0]].any()


@pytest.mark.parametrize("loss", ["smooth_hinge", "hinge"])
@pytest.mark.parametrize("similarity", ["ads", "ovs", "rgs", "acs"])
def test_every_similarity_learns_at_its_defaults(task, blobs, similarity, loss):
    model = task.fit(*blobs, similarity=similarity, loss=loss)
    assert task.score(model, *blobs) > 0.9


@pytest.mark.parametrize("similarity", ["rgs", "acs"])
def test_convex_similarities_keep_one_metric_and_say_so(task, blobs, similarity):
    with pytest.warns(UserWarning, match="all 3 metrics are equal"):
        model = task.fit(*blobs, similarity=similarity, n_metrics=3, alpha=0.01)
    assert model.n_metrics_ == 1
    assert model.alpha_ == pytest.approx(0.01)


def test_a_vanished_ovs_metric_is_left_out(task, blobs):
    blind = {"solver_options": {"search": False}, "tol": 1e-6}
    with pytest.warns(UserWarning, match="1 of 2 metrics vanished"):
        model = task.fit(*blobs, similarity="ovs", penalty="l21", n_metrics=2, alpha=0.01, **blind)
    assert model.n_metrics_ == 1
    assert task.score(model, *blobs) > 0.7


def test_sparse_features_give_the_dense_model(task, blobs):
    X, labels = np.where(np.abs(blobs[0]) > 1.5, blobs[0], 0), blobs[1]
    X[:, 5] = blobs[0][:, 5] + 1e6
    models = [
        task.fit(given, labels, n_metrics=1, alpha=0.01, tol=1e-9)
        for given in (X, sparse.csr_matrix(X))
    ]
    np.testing.assert_allclose(models[0].feature_scales_, models[1].feature_scales_)
    assert models[0].objective_ == pytest.approx(models[1].objective_, rel=0.05)
    from_dense, from_sparse = (dense(models[1].transform(x)) for x in (X, sparse.coo_array(X)))
    np.testing.assert_allclose(from_dense, from_sparse)


def test_a_seed_fixes_the_model_whatever_the_threads(task, blobs):
    first, second = (task.fit(*blobs, n_jobs=n_jobs) for n_jobs in (1, 2))
    np.testing.assert_array_equal(first.components_, second.components_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(first)).components_, first.components_)


def test_fitting_keeps_its_own_copy_of_the_items(task, blobs):
    X, labels = blobs
    original = X.copy()
    model = task.fit(X, labels, n_metrics=1, alpha=0.01)
    np.testing.assert_array_equal(X, original)
    before = model.pair_distance(PAIRS)
    X[:] = 0
    np.testing.assert_array_equal(model.pair_distance(PAIRS), before)


def test_warm_start_goes_on_from_the_last_fit(task, blobs):
    model = task.fit(*blobs, n_metrics=1, alpha=0.3, loss="smooth_hinge", warm_start=True)
    given = task.arguments(*blobs)[1]
    dropped, first_objective = (~model.support_).sum(), model.objective_
    assert model.fit(*given).history_[0] < 2 * first_objective
    assert (~model.set_params(alpha=1e-4).fit(*given).support_).sum() < dropped
    with pytest.raises(ValueError, match="warm_start=True needs n_metrics"):
        model.set_params(n_metrics=3).fit(*given)


def test_limits_warn_and_still_give_a_model(task, blobs):
    with pytest.warns(ConvergenceWarning, match="max_time"):
        hurried = task.fit(*blobs, max_time=1e-6)
    assert hurried.n_iter_ == 0
    assert task.score(hurried, *blobs) > 0.6
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert task.fit(*blobs, max_iter=2).n_iter_ <= 2


def test_more_starts_never_raise_the_objective(task, blobs):
    settings = {"n_metrics": 2, "alpha": 0.01, "loss": "smooth_hinge"}
    one, three = (task.fit(*blobs, **settings, n_init=count) for count in (1, 3))
    assert three.objective_ <= one.objective_


def test_progress_is_shown_only_on_request(task, blobs, capsys):
    task.fit(*blobs, n_metrics=1, alpha=0.01)
    assert capsys.readouterr() == ("", "")
    task.fit(*blobs, n_metrics=1, alpha=0.01, verbose=True)
    assert "fitting" in capsys.readouterr().err


def test_unfitted_models_say_so(task, blobs):
    model = clone(task.fit(*blobs, n_metrics=1, alpha=0.01))
    given = task.arguments(*blobs)[1]
    for use in (
        lambda: model.predict(given[0]),
        lambda: model.support_,
        lambda: model.explain(PAIRS),
    ):
        with pytest.raises(NotFittedError):
            use()


def test_the_euclidean_twin_learns_nothing(task, blobs):
    twin = euclidean_twin(task.fit(*blobs)).fit(*task.arguments(*blobs)[1])
    np.testing.assert_allclose(twin.feature_weights_, twin.feature_weights_.mean(), rtol=1e-4)


def test_blanks_are_as_far_apart_as_items_at_random(task, blobs):
    X, labels = blobs
    frame = pd.DataFrame({"size": X[:, 0], "group": np.array(list("abc"))[labels]})
    frame.loc[:3, "size"] = np.nan
    model = task.fit(frame, labels, n_metrics=1, alpha=1e-3, rank="full")
    for column, blanks in (("size", [np.nan, np.nan]), ("group", ["new", "newer"])):
        other = {"size": "group", "group": "size"}[column]
        varied = frame.dropna().assign(**{other: frame[other].iloc[-1]})
        points = model.transform(varied)
        blank = varied.iloc[:2].assign(**{column: blanks})
        pair = [blank.index.tolist()]
        expected = cdist(points, points, "sqeuclidean").mean()
        assert model.pair_distance(pair, items=blank)[0] ** 2 == pytest.approx(expected, rel=0.02)
        said = model.explain(pair, items=blank).iloc[0]
        assert column not in said["alike_in"] + said["apart_in"]
