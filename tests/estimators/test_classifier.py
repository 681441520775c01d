import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    load_wine,
    make_classification,
    make_moons,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from um2l import UM2LClassifier, load_model


@parametrize_with_checks([UM2LClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def categories(rng, count, levels, n_numbers):
    columns = {f"c{at}": rng.choice(list("abc")[:size], count) for at, size in enumerate(levels)}
    return pd.DataFrame(columns | {f"x{at}": rng.normal(size=count) for at in range(n_numbers)})


@pytest.mark.parametrize("seed", range(100, 103))
@pytest.mark.parametrize(
    ("levels", "n_numbers", "deciding", "noise"),
    [
        ((3, 2), 0, ["c0"], 0.1),
        ((3, 2), 0, ["c0"], 0.35),
        ((3, 2), 3, ["c0"], 0.1),
        ((2, 2), 0, ["c0", "c1"], 0.0),
        ((3, 3, 3, 3), 0, ["c0"], 0.03),
        ((3, 3, 3, 3), 0, ["c0", "c1"], 0.25),
    ],
)
def test_the_categories_that_decide_a_noisy_class_are_kept(
    levels, n_numbers, deciding, noise, seed
):
    rng = np.random.default_rng(seed)
    X, new = (categories(rng, count, levels, n_numbers) for count in (3000, 500))
    y, truth = ((rows[deciding] == "a").sum(axis=1) == 1 for rows in (X, new))
    model = UM2LClassifier(random_state=seed).fit(X, y ^ (rng.random(len(y)) < noise))
    assert model.score(new, truth) > 0.97
    if not n_numbers:
        assert set(model.column_weights_.sum().nlargest(len(deciding)).index) == set(deciding)


def test_stray_labels_among_many_copies_do_not_change_what_is_learned():
    X = np.random.default_rng(100).normal(size=(200, 10)).repeat(10, axis=0)
    y = X[:, 0] + X[:, 1] > 0
    clean, noisy = (
        UM2LClassifier(n_metrics=1, alpha=0.03, random_state=0).fit(X, labels)
        for labels in (y, y ^ (np.arange(len(y)) % 70 == 0))
    )
    np.testing.assert_allclose(noisy.column_weights_, clean.column_weights_, atol=0.1)


def test_equal_items_vote_in_their_true_proportions():
    X = np.repeat([[0.0], [1.0]], 1000, axis=0)
    y = np.concatenate([np.arange(1000) < 450, np.arange(1000) < 550])
    model = UM2LClassifier(random_state=0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.45, 0.55], atol=1 / 48)


def test_a_blank_is_not_taken_for_the_mean_of_its_column():
    X = np.random.default_rng(100).random((600, 3))
    model = UM2LClassifier(random_state=0).fit(X, X[:, 0] + X[:, 1] > 1.2)
    asked = np.array([[np.nan] * 3, [np.nan, 0.85, 0.5], [0.5, np.nan, 0.5], [0.1, 0.1, 0.5]])
    high = model.predict_proba(asked)[:, 1]
    np.testing.assert_allclose(high, [0.32, 0.65, 0.3, 0], atol=0.15)
    np.testing.assert_allclose(high, [model.predict_proba([row])[0, 1] for row in asked])


@pytest.mark.parametrize("rank", ["full", "diagonal"])
@pytest.mark.parametrize("n_metrics", [1, 2])
def test_a_row_is_voted_on_as_if_its_blank_columns_were_blank_in_every_item(rank, n_metrics):
    rng = np.random.default_rng(100)
    X, new = (categories(rng, count, (3,), 2) for count in (300, 40))
    y = (X.c0 == "a") + X.x0 + X.x1 > 0.5
    X, new = X.mask(rng.random(X.shape) < 0.1), new.mask(rng.random(new.shape) < 0.3)
    model = UM2LClassifier(alpha=0.01, n_metrics=n_metrics, rank=rank, random_state=0).fit(X, y)
    weights = model.column_weights_
    is_telling = (weights.div(weights.sum(axis=1), axis=0) > 0.05).any()
    assert is_telling.all()
    pairs, gaps = [[len(X), item] for item in range(len(X))], []
    for at, chance in enumerate(model.predict_proba(new)[:, 1]):
        row = new.iloc[[at]]
        items = pd.concat([X, row], ignore_index=True)
        items.loc[:, row.isna().iloc[0]] = np.nan
        squared = model.pair_distance(pairs, items=items) ** 2
        near = squared.argsort()[:48]
        votes = np.exp(
            -squared[near] / (squared[near[9]] + 1e-3 * squared[near[-1]]) / model.bandwidth_
        )
        is_settled = np.sort(squared)[48] - squared[near[-1]] > 1e-9  # else ties pick the voters
        if is_settled:
            gaps.append(chance - np.average(y[near], weights=votes))
    assert len(gaps) > 15
    np.testing.assert_allclose(gaps, 0, atol=1e-6)


def test_voters_that_a_blank_makes_equal_are_a_fair_sample():
    X = categories(np.random.default_rng(100), 600, (3,), 0)
    model = UM2LClassifier(voting="soft", random_state=0).fit(X, X.c0 == "a")
    assert model.predict_proba(pd.DataFrame({"c0": [None]}))[0, 1] == pytest.approx(1 / 3, abs=0.15)


@pytest.fixture
def tight_in_diffuse():
    """Breiman's ringnorm, on which no rule errs on fewer than 1.5% of the rows."""
    rng, y = np.random.default_rng(100), np.arange(1600) % 2
    X = rng.normal(size=(len(y), 20)) * (1 + y[:, None]) + (1 - y[:, None]) * 2 / np.sqrt(20)
    return X[:600], y[:600], X[600:], y[600:]


def test_a_tight_class_inside_a_diffuse_one(tight_in_diffuse, tmp_path):
    X, y, new, truth = tight_in_diffuse
    model = UM2LClassifier(random_state=0).fit(X, y)
    assert model.score(new, truth) > 0.96
    assert UM2LClassifier(voting="soft", random_state=0).fit(X, y).score(new, truth) < 0.9
    gappy = np.where(np.random.default_rng(101).random(new.shape) < 0.3, np.nan, new)
    assert model.score(gappy, truth) > 0.92
    model.save(tmp_path / "model.h5")
    loaded = load_model(tmp_path / "model.h5")
    np.testing.assert_array_equal(loaded.predict_proba(gappy), model.predict_proba(gappy))
    assert model.set_params(warm_start=True).fit(X, y).score(new, truth) > 0.96


def test_a_wild_cell_does_no_harm(tight_in_diffuse):
    X, y, new, truth = tight_in_diffuse
    X[0, 0] = 99999
    assert UM2LClassifier(random_state=0).fit(X, y).score(new, truth) > 0.96


@pytest.mark.parametrize("kind", ["text", "tags", "place", "vector"])
def test_the_class_may_lie_in_any_kind_of_column(kind):
    rng, y = np.random.default_rng(100), np.arange(500) % 3

    def words(label, count):
        return [f"own{label}x{n}" for n in rng.integers(6, size=2)] + [
            f"any{n}" for n in rng.integers(60, size=count)
        ]

    cell = {
        "text": lambda label: " ".join(words(label, 10)),
        "tags": lambda label: ";".join(words(label, 2)),
        "place": lambda label: rng.normal(48 + label, 0.1),
        "vector": lambda label: rng.normal(size=24) + 2 * (np.arange(24) % 3 == label),
    }[kind]
    X = categories(rng, len(y), (3,), 3).assign(telling=[cell(label) for label in y])
    X.loc[::10, "telling"] = None
    kinds = {"telling": kind}
    if kind == "place":
        X["east"], kinds["east"] = rng.normal(9, 0.5, len(y)), kind
    model = UM2LClassifier(column_kinds=kinds, random_state=0).fit(X[:300], y[:300])
    assert model.column_weights_.sum().idxmax() in kinds
    chances, given = model.predict_proba(X[300:]), X.telling[300:].notna().to_numpy()
    assert np.mean(chances.argmax(axis=1)[given] == y[300:][given]) > 0.95
    assert chances[~given].max(axis=1).mean() < 0.65


def test_works_in_pipelines_and_searches(blobs):
    steps = make_pipeline(StandardScaler(), UM2LClassifier(n_metrics=1, random_state=0))
    search = GridSearchCV(steps, {"um2lclassifier__alpha": [0.001, 0.1]}, cv=3).fit(*blobs)
    assert search.best_score_ > 0.9
    embedding = make_pipeline(UM2LClassifier(random_state=0), KNeighborsClassifier())
    assert cross_val_score(embedding, *blobs, cv=3).mean() > 0.9


def errors(X, y, *models):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
    return [1 - model.fit(X_train, y_train).score(X_test, y_test) for model in models]


def test_many_noise_features():
    data = make_classification(5000, 50, n_informative=15, n_classes=5, random_state=0)
    assert errors(*data, UM2LClassifier(random_state=0))[0] <= 0.18


@pytest.mark.parametrize(
    "load",
    [
        lambda: load_wine(return_X_y=True),
        lambda: load_breast_cancer(return_X_y=True),
        lambda: load_digits(return_X_y=True),
        lambda: make_moons(400, noise=0.3, random_state=0),
    ],
)
def test_never_much_worse_than_euclidean_neighbours(load):
    plain, scaled = (
        KNeighborsClassifier(3),
        make_pipeline(StandardScaler(), KNeighborsClassifier(3)),
    )
    ours, *theirs = errors(*load(), UM2LClassifier(random_state=0), plain, scaled)
    assert ours <= min(theirs) + 0.02


def test_pooled_vote_is_the_papers_rule(blobs):
    X, labels = blobs
    model = UM2LClassifier(voting="pooled", n_metrics=3, alpha=1e-3, random_state=0).fit(X, labels)
    queries = np.random.default_rng(1).normal(2, 2, (60, 6))
    expected = []
    for query in queries:
        distances = np.linalg.norm(model.components_ @ (X - query).T, axis=1)
        first, second, third = labels[distances.ravel().argsort()[:3] % len(X)]
        expected.append(second if second == third else first)
    assert model.predict(queries).tolist() == expected


def test_ties_do_not_go_to_the_class_that_comes_first():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (1500, 2))
    y = rng.random(1500) < np.where(X[:, 0], 0.8, 0.15)
    order = np.argsort(y, kind="stable")
    chances = UM2LClassifier(random_state=0).fit(X[order], y[order]).predict_proba([[0, 0], [1, 1]])
    np.testing.assert_allclose(chances[:, 1], [0.15, 0.8], atol=0.15)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_copies_of_rows_do_not_leak_into_tuning(store):
    X, y = make_classification(800, 15, n_informative=4, flip_y=0.2, random_state=0)
    losses = [
        log_loss(
            y[200:],
            UM2LClassifier(random_state=0)
            .fit(store(X[:200].repeat(n, 0)), y[:200].repeat(n))
            .predict_proba(X[200:]),
        )
        for n in (1, 4)
    ]
    assert losses[1] < losses[0] + 0.15


def test_many_small_classes():
    shape = {"n_informative": 10, "n_classes": 60, "n_clusters_per_class": 1, "class_sep": 2}
    data = make_classification(600, 20, **shape, random_state=0)
    ours, euclidean = errors(*data, UM2LClassifier(random_state=0), KNeighborsClassifier(1))
    assert ours < euclidean


def test_pandas_output_and_nullable_labels(blobs):
    y = pd.Series(blobs[1], dtype="Int64")
    model = UM2LClassifier(random_state=0).set_output(transform="pandas").fit(blobs[0], y)
    assert model.transform(blobs[0]).columns[0] == "reason0_0"
    assert model.predict(blobs[0]).dtype == np.int64
