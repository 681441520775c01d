"""What every comparison classifier owes its users."""

import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import normalize, scale
from sklearn.utils.estimator_checks import check_estimator
from um2l.evaluation.euclidean import euclidean_twin

from um2l import UM2LClassifier
from um2l.baselines.eig import EIG
from um2l.baselines.euclidean import Euclidean
from um2l.baselines.isd import ISD
from um2l.baselines.itml import ITML
from um2l.baselines.lmnn import LMNN
from um2l.baselines.mmlmnn import MMLMNN
from um2l.baselines.nca import NCA
from um2l.baselines.plml import PLML
from um2l.baselines.sca_classifier import SCAClassifier
from um2l.baselines.scml import SCML, LocalSCML

GRIDS = {
    LMNN: ("mu", 0.25, 0.75),
    MMLMNN: ("n_steps", 2, 20),
    ITML: ("gamma", 0.01, 1.0),
    EIG: ("smoothing", 0.03, 0.3),
    SCML: ("beta", 1e-4, 1e-2),
    LocalSCML: ("beta", 1e-4, 1e-2),
    PLML: ("alpha", 0.1, 10.0),
    ISD: ("loss_weight", 0.1, 10.0),
    SCAClassifier: ("alpha", 1e-4, 1e-2),
    NCA: ("n_steps", 8, 2),
}
every_learner = pytest.mark.parametrize("kind", GRIDS)


def build(kind, **wanted):
    wanted = {"random_state": 0, "n_jobs": 1, "n_bases": 24} | wanted
    return kind(**{name: wanted[name] for name in wanted.keys() & kind().get_params()})


def hidden_in_noise(n_rows=400):
    X, y = make_blobs(n_rows, centers=[[0, 0], [4, 0], [0, 4]], random_state=100)
    return np.hstack([X, np.random.default_rng(100).normal(size=(n_rows, 10))]), y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [*GRIDS, Euclidean])
def test_follows_the_conventions_of_scikit_learn(kind):
    check_estimator(build(kind))


@every_learner
def test_beats_euclidean_distance_among_noisy_features(kind):
    X, y = hidden_in_noise(1200)
    ours, plain = (
        build(k).fit(X[:200], y[:200]).score(X[200:], y[200:]) for k in (kind, Euclidean)
    )
    assert ours > plain + 0.02


@every_learner
def test_a_grid_gives_what_separate_fits_give(kind):
    X, y = hidden_in_noise(90)
    name, *values = GRIDS[kind]
    shared = build(kind).fit_each(X, y, [{name: value} for value in values])
    found = [model.neighbors(X + 0.1, 3).distances for model in shared]
    for value, distances in zip(values, found, strict=True):
        alone = build(kind, **{name: value}).fit(X, y)
        np.testing.assert_array_equal(distances, alone.neighbors(X + 0.1, 3).distances)
    assert not np.allclose(*found)


@every_learner
def test_units_and_threads_do_not_matter(kind):
    X, y = hidden_in_noise(150)
    moved = X * 2.0 ** np.linspace(-22, 22, 12).round()
    plain = build(kind).fit(X[:90], y[:90]).predict_proba(X[90:])
    other = build(kind, n_jobs=2).fit(moved[:90], y[:90]).predict_proba(moved[90:])
    np.testing.assert_array_equal(plain, other)


@every_learner
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("awkward", ["mixed", "apart", "wide", "all copies"])
def test_awkward_data_give_a_usable_model(kind, awkward):
    X, y = hidden_in_noise(60)
    if awkward == "mixed":  # constant and copied columns, a class of one, a contradiction
        X, y = np.column_stack([X, X[:, 0], np.ones(60)]), np.append(y[:-1], 7)
        X[1], y[:2] = X[0], (0, 1)
    elif awkward == "apart":
        X[:, 0] += 1000 * y
    elif awkward == "wide":
        X, y = np.hstack([X, X**2])[:15], y[:15]
    else:
        X = np.eye(3)[y]
    model = build(kind).fit(X, np.char.mod("class %d", y))
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.score(X, np.char.mod("class %d", y)) > 0.7


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", [kind for kind in GRIDS if kind is not NCA])
def test_memory_is_under_half_a_byte_for_each_pair_of_rows(kind):
    n_rows = 20_000
    X, y = make_blobs(n_rows, centers=[[0, 0], [7, 0]], random_state=100)
    model = build(kind, max_iter=2, n_steps=2)
    tracemalloc.start()
    model.fit(X, y).predict(X[:500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_rows**2 / 2


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (LMNN(mu=1.5), [0, 0, 1, 1], "mu must be at most 1"),
        (LMNN(n_targets=2.5), [0, 0, 1, 1], "n_targets must be a whole number"),
        (ITML(gamma="big"), [0, 0, 1, 1], "gamma must be a positive number"),
        (PLML(n_metrics=0), [0, 0, 1, 1], "n_metrics must be a whole number"),
        (EIG(), [1, 1, 1, 1], "one class"),
        (SCML(), [0, 1, 2, 3], "no label repeats"),
    ],
)
def test_bad_input_is_named(model, labels, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.arange(8.0).reshape(4, 2), labels)


@pytest.mark.parametrize("kind", [LMNN, MMLMNN, ITML, EIG, SCML, LocalSCML, PLML, ISD])
def test_running_out_of_steps_is_reported(kind):
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        assert build(kind, max_iter=2).fit(*hidden_in_noise(90)).n_iter_ == 2


def test_euclidean_is_three_neighbours_on_standardised_features():
    X, y = hidden_in_noise()
    standard = (X - X[:200].mean(axis=0)) / X[:200].std(axis=0)
    reference = KNeighborsClassifier(3).fit(standard[:200], y[:200]).predict_proba(standard[200:])
    shares = Euclidean().fit(X[:200], y[:200]).predict_proba(X[200:])
    np.testing.assert_allclose(shares, reference, atol=1e-5)


@pytest.mark.parametrize("prepare", [np.asarray, normalize])
def test_the_scaling_is_that_of_our_classifier(prepare):
    X, y = hidden_in_noise(60)
    X = prepare(X * np.arange(1, 13))
    ours = euclidean_twin(UM2LClassifier(random_state=0)).fit(X, y).metrics_[0].diagonal()
    theirs = Euclidean().fit(X, y).components_.diagonal() ** 2
    np.testing.assert_allclose(theirs / theirs.sum(), ours / ours.sum(), rtol=1e-3)


def test_nca_is_that_of_scikit_learn():
    X, y = hidden_in_noise(100)
    reference = NeighborhoodComponentsAnalysis(init="identity", max_iter=4).fit(scale(X), y)
    ours = NCA(n_steps=4, random_state=0).fit(scale(X), y)
    np.testing.assert_allclose(ours.components_, reference.components_, atol=1e-3)
