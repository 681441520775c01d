"""How the alternating and stochastic solvers behave, alone and through the estimators."""

import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine, make_blobs
from sklearn.exceptions import ConvergenceWarning

from um2l import UM2LClassifier, UM2LPairs, UM2LTriplets
from um2l.model.constraints import Constraints
from um2l.model.linear import LinearLoss, entries_of
from um2l.model.losses import LOSSES
from um2l.model.metrics import Diagonal, Factored
from um2l.model.objective import Objective, Parts
from um2l.model.similarities import SIMILARITIES
from um2l.solvers.base import Budget
from um2l.solvers.paper.alternating import Alternating
from um2l.solvers.paper.coding import by_intersection, log_codes
from um2l.solvers.paper.sampling import Batches
from um2l.solvers.paper.stochastic import Stochastic
from um2l.solvers.starts import with_threshold

both_solvers = pytest.mark.parametrize("solver", ["alternating", "stochastic"])


def problem(case, count=3, **parts):
    objective = Objective.build(case.features, case.judgements.constraints, Parts(**parts))
    factors = np.random.default_rng(100).normal(0, 0.4, (count, 6, 6))
    return objective, with_threshold(objective, Factored(factors))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("n_items", [20, 2000])
@pytest.mark.parametrize("kind", [Factored, Diagonal])
def test_entries_give_the_distances_and_gradient_of_the_factors(kind, n_items, is_sparse):
    rng = np.random.default_rng(100)
    features = rng.standard_normal((n_items, 5))
    constraints = Constraints.from_triplets(rng.integers(n_items, size=(90, 3)))
    objective = Objective.build(
        sparse.csr_array(features) if is_sparse else features, constraints, Parts()
    )
    metrics = kind(rng.standard_normal((2, 5 if kind is Factored else 1, 5)))
    entries = entries_of(metrics)
    loss = LinearLoss.of(objective, entries)
    terms, expected = loss.terms(loss.distances(entries), 0.0), objective.evaluate(metrics)
    gradient, factors = loss.gradient(terms.slopes), metrics.parameters
    chained = factors @ gradient if kind is Factored else factors * gradient[:, None]
    assert terms.value == pytest.approx(expected.value)
    assert_allclose(2 * chained, expected.gradient, atol=1e-10)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("kind", ["pairs", "triplets"])
def test_alternating_never_raises_the_objective(make_case, kind, similarity, loss):
    objective, start = problem(
        make_case(kind), similarity=SIMILARITIES[similarity], loss=LOSSES[loss], alpha=0.01
    )
    seen = []
    budget = Budget(120, 1e-6, on_step=lambda current: seen.append(current()))
    found = Alternating().solve(objective, start, budget, np.random.default_rng(0), warm=True)
    values = [objective.value(step.metrics, step.threshold) for step in [start, *seen]]
    assert np.diff(values).max() < 1e-10
    assert values[-1] < 0.7 * values[0]
    assert_allclose(found.history, values[1:], rtol=1e-8)
    assert found.objective <= values[-1] * (1 + 1e-6)


@pytest.mark.parametrize("coding", ["kmeans", "gmm"])
def test_the_first_assignment_follows_the_clusters(coding):
    features, cluster = make_blobs(90, centers=20 * np.eye(3), random_state=100)
    codes = log_codes(features, 3, coding, np.random.default_rng(0))
    assert_allclose(np.exp(codes).sum(axis=1), 1)
    pairs = np.argwhere(cluster[:, None] == cluster)
    matches = set(zip(cluster[pairs[:, 0]], by_intersection(codes, pairs), strict=True))
    assert len(matches) == len({metric for _, metric in matches}) == 3
    shares = np.log([[0.6, 0.3, 0.1], [0.05, 0.25, 0.7]])
    assert by_intersection(shares, np.array([[0, 1]])) == [1]


def test_a_cold_start_ignores_how_the_given_metrics_split_the_pairs(make_case):
    objective, start = problem(make_case("pairs"), alpha=0.01)
    swapped = with_threshold(objective, start.metrics.select([1, 2, 0]))
    first, second = (
        Alternating().solve(objective, given, Budget(5), np.random.default_rng(0)).metrics
        for given in (start, swapped)
    )
    assert_allclose(first.matrices(), second.matrices(), atol=1e-8)


@pytest.mark.parametrize("kind", ["pairs", "triplets"])
def test_batches_estimate_the_weighted_loss_across_blocks(kind):
    rng = np.random.default_rng(100)
    features, rows = rng.standard_normal((300, 3)), rng.integers(300, size=(20_000, 3))
    links = rng.random(len(rows)) < 0.3
    weights = np.where(rows[:, 0] < 20, 50.0, 1.0) * np.where(links, 4, 1)
    constraints = (
        Constraints.from_pairs(rows[:, :2], links, weights)
        if kind == "pairs"
        else Constraints.from_triplets(rows, weights)
    )
    assert len(constraints.blocks) > 1
    batches = Batches(Objective.build(features, constraints, Parts()))
    metrics = Factored(rng.standard_normal((2, 3, 3)))
    whole = batches.objective.value(metrics, 2.0)
    everything = batches.take(np.arange(len(rows)), batches.weights)
    assert everything.value(metrics, 2.0) == pytest.approx(whole)
    assert batches.draw(100_000, rng).value(metrics, 2.0) == pytest.approx(whole, rel=0.03)


@pytest.mark.parametrize("options", [{"batch_size": 1}, {"prox_every": 1}, {"prox_every": 20}])
def test_single_constraints_and_eager_or_deferred_steps_near_the_optimum(make_case, options):
    case = make_case("triplets")
    objective, start = problem(case, count=1, alpha=0.03)
    found = Stochastic(**options).solve(objective, start, Budget(60, 0), np.random.default_rng(0))
    assert found.objective < 1.02 * case.optimum("l21", 0.03)


@both_solvers
@pytest.mark.parametrize("rank", ["full", "diagonal"])
@pytest.mark.parametrize("projection", ["exact", "each", "last"])
def test_useless_features_get_exact_zeros_and_metrics_are_psd(make_case, solver, rank, projection):
    case = make_case("triplets")
    model = UM2LTriplets(case.features, n_metrics=1, alpha=0.3, rank=rank, solver=solver)
    model.set_params(solver_options={"projection": projection}, random_state=0)
    model.fit(case.judgements.rows)
    features = case.features * model.feature_scales_
    best = case.optimum("l21", 0.3, features=features, diagonal=rank == "diagonal", matrix=True)
    assert_array_equal(model.metrics_[0].any(axis=1), best.diagonal() > 1e-6)
    assert 0 < model.support_.sum() < 6
    assert np.linalg.eigvalsh(model.metrics_).min() > -1e-10


@both_solvers
@pytest.mark.filterwarnings("error")
def test_defaults_work_through_all_three_estimators(make_case, solver):
    X, y = load_wine(return_X_y=True)
    classifier = UM2LClassifier(solver=solver, random_state=0).fit(X[::2], y[::2])
    assert classifier.score(X[1::2], y[1::2]) > 0.9
    for kind, estimator in ("pairs", UM2LPairs), ("triplets", UM2LTriplets):
        case = make_case(kind, count=2000)
        train, test = case.judgements.take(slice(600)), case.judgements.take(slice(600, None))
        model = estimator(case.features, solver=solver, random_state=0).fit(train.rows, train.links)
        assert model.score(test.rows, test.links) > 0.8


@both_solvers
def test_sparse_features_and_threads_do_not_change_the_fit(make_case, solver):
    case = make_case("triplets")
    settings = {"solver": solver, "n_metrics": 1, "alpha": 0.02, "random_state": 0}
    plain, threaded, packed = (
        UM2LTriplets(items, n_jobs=n_jobs, **settings).fit(case.judgements.rows)
        for items, n_jobs in [
            (case.features, 1),
            (case.features, 2),
            (sparse.csr_array(case.features), 1),
        ]
    )
    assert_array_equal(threaded.metrics_, plain.metrics_)
    assert packed.objective_ == pytest.approx(plain.objective_, rel=5e-3)


@pytest.mark.parametrize("solver", [Alternating(), Stochastic()])
def test_the_deadline_and_the_progress_hook_are_honoured(make_case, monkeypatch, solver):
    objective, start = problem(make_case("pairs"), alpha=0.01)
    heard = []
    monkeypatch.setattr(time, "monotonic", lambda: len(heard))
    budget = Budget(tol=0, deadline=3, on_step=heard.append)
    found = solver.solve(objective, start, budget, np.random.default_rng(0))
    assert len(found.history) == len(heard) == 3
    assert not found.converged
    assert found.objective == objective.value(found.metrics, found.threshold)


@both_solvers
def test_running_out_of_iterations_warns(make_case, solver):
    case = make_case("triplets")
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        UM2LTriplets(case.features, solver=solver, alpha=0.01, max_iter=2).fit(case.judgements.rows)


@pytest.mark.parametrize(
    ("solver", "parameters", "cause"),
    [
        ("alternating", {"rank": 2}, "solver='alternating'.*rank=2"),
        ("stochastic", {"rank": 2}, "solver='stochastic'.*rank=2"),
        ("alternating", {"solver_options": {"coding": "gmm"}}, "coding='gmm' on sparse"),
        ("alternating", {"solver_options": {"coding": "tree"}}, "coding.*'tree'"),
        ("alternating", {"solver_options": {"batch_size": 5}}, "no option 'batch_size'"),
        ("stochastic", {"solver_options": {"projection": None}}, "projection.*None"),
        ("stochastic", {"solver_options": {"batch_size": 0}}, "batch_size.*0"),
        ("stochastic", {"solver_options": {"step_size": "big"}}, "step_size.*'big'"),
    ],
)
def test_what_a_solver_cannot_do_is_refused_before_any_work(solver, parameters, cause):
    constant = sparse.csr_array((3, 2))  # scaling, the first work, would refuse these otherwise
    with pytest.raises(ValueError, match=cause):
        UM2LTriplets(constant, solver=solver, **parameters).fit([[0, 1, 2]])
