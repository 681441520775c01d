"""Ordinary and bad numeric input, each with its right outcome."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X * [1e6, 1, 1, 1e6, 1, 1],
        lambda X: X * 1e-9,
        lambda X: X + 1e9,
        lambda X: X * 1e200,
    ],
    ids=["one column", "tiny", "shifted", "huge"],
)
def test_units_do_not_matter(task, blobs, convert):
    X, labels = blobs
    X = X + np.random.default_rng(1).normal(size=X.shape)
    plain, other = (
        task.predict(task.fit(given, labels), given, labels) for given in (X, convert(X))
    )
    assert (plain == other).mean() >= 0.98


@pytest.mark.parametrize("penalty", ["l21", "trace", "identity"])
def test_constant_and_copied_columns(task, blobs, penalty):
    X, labels = blobs
    X = np.column_stack([X, np.full(90, 0.1), X[:, 0]])
    model = task.fit(X, labels, penalty=penalty)
    assert np.isfinite(model.metrics_).all()
    assert not model.feature_weights_[:, 6].any()
    assert task.score(model, X, labels) > 0.9


@pytest.mark.parametrize("alpha", ["auto", 0.01, 1e3])
def test_classes_far_apart_give_a_usable_model(task, blobs, alpha):
    X, labels = blobs
    X = X + 1e4 * labels[:, None]
    model = task.fit(X, labels, alpha=alpha)
    assert model.support_.any(axis=1).all()
    assert task.score(model, X, labels) > 0.99


@pytest.mark.parametrize("constraints", ["triplets", "pairs"])
def test_tiny_classes(blobs, constraints):
    X, labels = blobs
    X[:4] += [[30], [-30], [-30], [-30]]
    labels[:4] = [3, 4, 4, 4]
    assert (
        UM2LClassifier(constraints, random_state=0).fit(X, labels).predict(X[1:4]).tolist()
        == [4] * 3
    )
    assert UM2LClassifier(constraints).fit(X[:3], [0, 1, 2]).predict(X[:3]).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "spell",
    [
        lambda y: np.where(y, "yes", "no"),
        np.asarray,
        lambda y: pd.Series(np.where(y, "b", "a"), dtype="category"),
    ],
)
def test_classes_come_back_as_given(blobs, spell):
    X, y = blobs[0], spell(blobs[1] == 0)
    predicted = UM2LClassifier(random_state=0).fit(X, y).predict(X)
    assert predicted.dtype == np.asarray(y).dtype
    assert (predicted == y).mean() > 0.95


def test_integer_ids_are_labels_not_positions(task, blobs):
    X, labels = blobs
    frame = pd.DataFrame(X, index=np.random.default_rng(0).permutation(90))
    by_label, by_position = (
        task.fit(given, labels, alpha=0.01, n_metrics=1) for given in (frame, X)
    )
    positions = np.array([[0, 1], [2, 50]])
    np.testing.assert_allclose(
        by_label.pair_distance(frame.index.to_numpy()[positions]),
        by_position.pair_distance(positions),
    )


@pytest.mark.parametrize("names", [list("abcdef"), range(6)])
def test_reordered_columns_are_refused(task, blobs, names):
    frame = pd.DataFrame(blobs[0], columns=names)
    model = task.fit(frame, blobs[1], alpha=0.01, n_metrics=1)
    with pytest.raises(ValueError, match=r"same order|columns must be"):
        model.transform(frame.iloc[:, ::-1])


def test_identical_rows_unlinked_and_contradictory_pairs(blobs):
    X = np.vstack([blobs[0], blobs[0][:1]])
    pairs = [[0, 90], [0, 0], [0, 3], [3, 0], [0, 3], [0, 1], [1, 4], [2, 4]]
    model = UM2LPairs(X, random_state=0).fit(pairs, [0, 0, 1, 0, 1, 0, 1, 0])
    assert np.isfinite(model.predict_proba(pairs)).all()
    assert model.support_.any()


def test_five_triplets_on_ten_features():
    triplets = np.random.default_rng(0).normal(size=(5, 3, 10))
    assert UM2LTriplets(loss="smooth_hinge", random_state=0).fit(triplets).score(triplets) == 1
    # So few prove nothing, and the likelihood stays with the plain distance.
    assert UM2LTriplets(random_state=0).fit(triplets).support_.all()


@pytest.mark.parametrize("y", [None, np.ones(87)])
def test_links_alone_get_reproducible_non_links(blobs, y):
    links = np.column_stack([np.arange(3, 90), np.arange(87)])
    first, second = (UM2LPairs(blobs[0], random_state=1).fit(links, y) for _ in range(2))
    np.testing.assert_array_equal(first.constraints_, second.constraints_)
    sampled = set(map(frozenset, first.constraints_[~first.links_].tolist()))
    assert len(sampled) == 90 * 89 // 2 - 87
    assert all(len(pair) == 2 for pair in sampled)
    assert not sampled & set(map(frozenset, links.tolist()))
    assert (first.predict(links) == 1).mean() > 0.9


@pytest.mark.parametrize("shape, density", [((200, 5000), 0.01), ((100, 10_000), 1)])
def test_wide_data_needs_no_square_matrix(task, shape, density):
    rng = np.random.default_rng(0)
    labels = np.arange(shape[0]) % 2
    X = rng.random(shape) * (rng.random(shape) < density)
    X[:, :20] += 3 * labels[:, None]
    X = X if density == 1 else sparse.csr_matrix(X)
    tracemalloc.start()
    model = task.fit(X, labels, n_metrics=1, alpha=0.01, rank=4)
    model.explain([[0, 1], [0, 2]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * shape[1] ** 2
    assert task.score(model, X, labels) > 0.95


def test_wide_data_fits_at_the_defaults(task):
    labels = np.arange(60) % 2
    X = sparse.random_array((60, 2500), density=0.02, rng=0).tolil()
    X[:, :3] = labels[:, None] + X[:, :3].toarray()
    assert task.score(task.fit(X, labels), X, labels) > 0.95


@pytest.mark.parametrize(
    "index, pair, message",
    [
        (list("abcd"), ["a", "zed"], "Unknown item id.*'zed'"),
        (list("abbd"), ["a", "d"], "unique.*'b'"),
        (None, [0, -1], r"Position\(s\) -1 are out of range"),
        (None, [0, 4], r"Position\(s\) 4 are out of range"),
        (None, [0, 1.5], "whole numbers; got 1.5"),
        (None, ["a", "b"], "whole numbers; got 'a'"),
    ],
)
def test_bad_ids_and_positions_are_named(index, pair, message):
    items = np.eye(4) if index is None else pd.DataFrame(np.eye(4), index=index)
    with pytest.raises(ValueError, match=message):
        UM2LPairs(items).fit([pair, pair], [0, 1])


@pytest.mark.parametrize("store", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_infinity_is_refused(task, blobs, store):
    blobs[0][3, 2] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        task.fit(store(blobs[0]), blobs[1])


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda X: UM2LClassifier().fit(X, ["a"] * 90), "one class, 'a'"),
        (lambda X: UM2LClassifier().fit(X, [None, *"ab" * 44, "a"]), "position 0"),
        (lambda X: UM2LClassifier().fit(0 * X, np.arange(90) % 2), "Every feature is constant"),
        (lambda X: UM2LPairs(X).fit([[0, 1]], [0]), "none of the pairs is a link"),
        (lambda X: UM2LPairs(X).fit([[0, 1], [1, 2]], [1, 2]), "y must be 1/0"),
        (lambda X: UM2LPairs(X).fit([[0, 1]], [1, 0]), "1 pairs, but y has 2"),
        (lambda X: UM2LPairs(X).fit([]), "no constraints"),
        (lambda X: UM2LPairs(X[:2]).fit([[0, 1]]), "Every pair of items is linked"),
        (lambda X: UM2LPairs(pd.DataFrame(X).set_index([0, 1])).fit([[0, 1]]), "MultiIndex"),
        (lambda X: UM2LPairs().fit([[0, None]]), "lacks an item"),
        (lambda X: UM2LTriplets(X).fit(np.empty((0, 3), int)), "no constraints"),
        (lambda X: UM2LTriplets(X).fit([[0, 1]]), r"shape \(n, 3\)"),
        (lambda X: UM2LTriplets(X).fit([[0, 1, 2]], sample_weight=[-1]), "never negative"),
    ],
)
def test_unusable_supervision_names_its_cause(blobs, attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt(blobs[0])


@pytest.mark.parametrize(
    "name, value",
    [
        ("n_metrics", 0),
        ("n_metrics", 2.5),
        ("n_metrics", 10**6),
        ("alpha", -1),
        ("alpha", np.nan),
        ("rank", "low"),
        ("similarity", "ADS"),
        ("penalty", None),
        ("loss", "log"),
        ("solver", "sgd"),
        ("standardize", 2),
        ("n_init", 0),
        ("max_iter", 0),
        ("tol", "0.1"),
        ("max_time", 0),
        ("n_jobs", 0),
        ("solver_options", [1]),
    ],
)
def test_bad_parameters_are_named(task, blobs, name, value):
    with pytest.raises(ValueError, match=name):
        task.fit(*blobs, **{name: value})


def test_too_strong_an_alpha_is_named(task, blobs):
    with pytest.warns(UserWarning, match="alpha=100 shrinks every metric"):
        task.fit(*blobs, alpha=100, n_metrics=1)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_rows_of_one_length_keep_their_common_unit(task, blobs, store):
    X = store(blobs[0] / np.linalg.norm(blobs[0], axis=1, keepdims=True))
    settings = {"alpha": 0.01, "n_metrics": 1}
    assert np.ptp(task.fit(X, blobs[1], **settings).feature_scales_) < 1e-9
    assert np.ptp(task.fit(X, blobs[1], standardize=True, **settings).feature_scales_) > 0.1


def test_a_job_too_large_is_refused_with_its_size(task):
    X = sparse.random_array((30, 100_000), density=0.3, rng=0, format="csr")
    with pytest.raises(ValueError, match=r"needs about [\d,.]+ GB.*rank='diagonal'"):
        task.fit(X, np.arange(30) % 2, rank="full")
