"""Each classifier against its definition: a conic solver, brute force, or finite differences."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from um2l.baselines import scml, working_set
from um2l.baselines.bases import local_discriminants
from um2l.baselines.classifier import Rows
from um2l.baselines.eig import EIG
from um2l.baselines.isd import ISD, neighborhoods
from um2l.baselines.itml import nearest_to_identity
from um2l.baselines.lmnn import LMNN
from um2l.baselines.mmlmnn import MMLMNN
from um2l.baselines.plml import PLML, mixture_weights
from um2l.baselines.sca_classifier import SCAClassifier
from um2l.baselines.scml import SCML, LocalSCML
from um2l.neighbors.search import View

TIGHT = {"tol": 1e-7, "max_iter": 5000}


@pytest.fixture(params=[100, 101])
def data(request):
    """Standardised rows of three overlapping classes, and some queries."""
    rng = np.random.default_rng(request.param)
    y = np.arange(30) % 3
    X = rng.normal(size=(30, 3)) + 1.5 * np.eye(3)[y] * [1, 1, 0]
    return (X - X.mean(axis=0)) / X.std(axis=0), y, rng.normal(size=(8, 3))


def neighbours(X, y, count, same):
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    distances[(y[:, None] == y) != same] = np.inf
    return distances.argsort(axis=1)[:, :count]


def triplets(targets, impostors):
    rows = [(i, j, k) for i, near in enumerate(targets) for j in near for k in impostors[i]]
    return np.transpose(rows)


def pairs(others):
    return np.arange(len(others)).repeat(others.shape[1]), others.ravel()


def outer(steps):
    return np.einsum("pa,pb->pab", steps, steps).reshape(len(steps), -1)


def metrics(count, size=3):
    """PSD variables, and all their entries in a row."""
    matrices = [cp.Variable((size, size), PSD=True) for _ in range(count)]
    return matrices, cp.hstack([cp.vec(matrix, order="C") for matrix in matrices])


def mixed(X, i, j, weights):
    """Rows that turn the entries of several metrics into the pairs' weighted distances."""
    return np.einsum("pk,pa->pka", weights, outer(X[i] - X[j])).reshape(len(i), -1)


def entries(factors):
    factors = np.reshape(factors, (-1, *factors.shape[-2:]))
    return (factors.transpose(0, 2, 1) @ factors).ravel()


def assert_optimal(objective, variable, ours, rel=2e-3):
    """`ours` is put in place of `variable`, so the objective is not taken on trust either."""
    best = cp.Problem(cp.Minimize(objective(variable))).solve(solver=cp.CLARABEL)
    assert objective(ours).value == pytest.approx(best, rel=rel)
    return best


def assert_finds(model, queries, distances):
    found = model.neighbors(queries, 4)
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :4], rtol=2e-3, atol=2e-4)
    at_positions = np.take_along_axis(distances, found.positions, axis=1)
    np.testing.assert_allclose(found.distances, at_positions, rtol=2e-3, atol=2e-4)


def large_margin(X, y, parts, mu):
    targets, own = neighbours(X, y, 3, True), np.eye(parts.max() + 1)[parts]
    i, j, k = triplets(targets, [np.flatnonzero(y != label) for label in y])
    a, b = pairs(targets)
    pull, margins = mixed(X, a, b, own[b]), mixed(X, i, j, own[j]) - mixed(X, i, k, own[k])
    return lambda m: (1 - mu) * cp.sum(pull @ m) + mu * cp.sum(cp.pos(1 + margins @ m))


@pytest.mark.parametrize("mu", [0.2, 0.5])
def test_lmnn_reaches_the_optimum_over_all_impostors(data, mu):
    X, y, queries = data
    model = LMNN(mu=mu, **TIGHT).fit(X, y)
    best = assert_optimal(large_margin(X, y, 0 * y, mu), metrics(1)[1], entries(model.components_))
    assert model.objective_ == pytest.approx(best, rel=2e-3)
    assert (np.diff(model.history_) <= 0).all()
    assert_finds(model, queries, cdist(model.transform(queries), model.transform(X)) ** 2)


def test_lmnn_at_its_default_tolerance_is_near_the_optimum(data):
    X, y, _ = data
    ours = entries(LMNN().fit(X, y).components_)
    assert_optimal(large_margin(X, y, 0 * y, 0.5), metrics(1)[1], ours, rel=0.02)


def test_mmlmnn_reaches_the_joint_optimum(data):
    X, y, queries = data
    model = MMLMNN(**TIGHT).fit(X, y)
    best = assert_optimal(large_margin(X, y, y, 0.5), metrics(3)[1], entries(model.components_))
    assert best < LMNN(**TIGHT).fit(X, y).objective_
    steps = np.einsum("nrd,qnd->qnr", model.components_[y], queries[:, None] - X)
    assert_finds(model, queries, (steps**2).sum(axis=2))


def test_the_search_for_impostors_is_exact_until_it_has_to_thin(monkeypatch):
    rng = np.random.default_rng(100)
    X, y, radii = rng.normal(size=(300, 4)), rng.integers(3, size=300), rng.uniform(0, 3, 300)
    view = View.of(X.astype(np.float32))
    expected = np.flatnonzero((cdist(X, X) ** 2 < radii[:, None]) & (y[:, None] != y))
    np.testing.assert_array_equal(working_set.impostors_within(view, view, y, radii), expected)
    monkeypatch.setattr(working_set, "_MOST_PER_ROW", 2)
    thinned = working_set.impostors_within(view, view, y, radii)
    assert 300 < len(thinned) <= 600 < len(expected)
    assert np.isin(thinned, expected).all()


@pytest.mark.parametrize("gamma", [0.1, 10.0])
def test_itml_solves_the_problem_with_slack_variables(gamma):
    similar, dissimilar = np.random.default_rng(100).normal(size=(2, 12, 3)) * [1, 0.5, 0.2]
    (matrix,), flat = metrics(1)
    bounds = cp.Variable(24)
    divergence = cp.trace(matrix) - cp.log_det(matrix) - 3
    problem = cp.Problem(
        cp.Minimize(divergence + gamma * cp.sum(bounds - cp.log(bounds) - 1)),
        [outer(similar) @ flat <= bounds[:12], outer(dissimilar) @ flat >= bounds[12:]],
    )
    ours = nearest_to_identity(similar, dissimilar, gamma, 1000, 1e-10)
    assert ours.values[-1] == pytest.approx(problem.solve(solver=cp.CLARABEL), rel=1e-6)
    np.testing.assert_allclose(ours.point.T @ ours.point, matrix.value, rtol=5e-3, atol=1e-3)


def test_itml_moves_only_for_a_violated_pair_and_then_to_its_bound():
    short, long = np.array([[0.5, 0.2]]), np.array([[2.0, 1.0]])
    factor = nearest_to_identity(short, long, 1.0, 100, 1e-10).point
    np.testing.assert_allclose(factor, np.eye(2), atol=1e-8)
    factor = nearest_to_identity(long, long[:0], 1e6, 1000, 1e-12).point
    assert np.linalg.norm(long @ factor.T) == pytest.approx(1, abs=1e-3)


def test_eig_is_within_its_smoothing_of_the_largest_minimum(data):
    X, y, _ = data
    model = EIG(smoothing=1e-4, ridge=1e-9, **TIGHT).fit(X, y)
    (i, j), (a, b) = pairs(neighbours(X, y, 3, True)), pairs(neighbours(X, y, 3, False))
    total, apart = outer(X[i] - X[j]).sum(axis=0), outer(X[a] - X[b])
    flat, ours = metrics(1)[1], entries(model.components_)
    best = cp.Problem(cp.Maximize(cp.min(apart @ flat)), [total @ flat <= 1]).solve(cp.CLARABEL)
    assert total @ ours == pytest.approx(1, rel=1e-4)
    assert (apart @ ours).min() == pytest.approx(best, rel=0.02)


def test_eig_with_one_dissimilar_direction_keeps_only_that():
    square = np.array([[0, 0], [0, 1], [0.1, 0], [0.1, 1]])
    X, y = np.vstack([square, square + np.array([3, 0])]), np.arange(8) // 4
    metric = entries(EIG(n_impostors=1, **TIGHT).fit(X, y).components_)
    np.testing.assert_allclose(metric / metric[0], [1, 0, 0, 0], atol=1e-4)


def scml_margins(X, y, bases):
    i, j, k = triplets(neighbours(X, y, 3, True), neighbours(X, y, 10, False))
    return i, ((X[i] - X[j]) @ bases.T) ** 2 - ((X[i] - X[k]) @ bases.T) ** 2


def test_scml_solves_its_linear_programme_with_few_bases(data):
    X, y, _ = data
    # With only ten rows a class, every neighbourhood would give the same bases.
    X, y = np.vstack([X, X[::-1] * [1, -1, 2]]), np.tile(y, 2)
    X = X / X.std(axis=0)
    model = SCML(beta=0.01, n_bases=12, random_state=0, **TIGHT).fit(X, y)
    _, margins = scml_margins(X, y, model.bases_)
    count = len(margins)
    costs = np.append(np.full(12, 0.01), np.full(count, 1 / count))
    best = linprog(costs, sparse.hstack([margins, -sparse.eye(count)]), -np.ones(count))
    ours = np.mean((1 + margins @ model.weights_).clip(0)) + 0.01 * model.weights_.sum()
    assert ours == pytest.approx(best.fun, rel=2e-3)
    # The optimum is not unique, but no optimum uses a basis whose reduced cost is positive.
    assert not model.weights_[best.lower.marginals[:12] > 1e-4].any()
    composed = model.weights_ @ outer(model.bases_)
    np.testing.assert_allclose(entries(model.components_), composed, atol=1e-6)


def test_a_basis_is_the_fisher_direction_of_its_neighbourhood(data):
    X, y = data[0][data[1] < 2], data[1][data[1] < 2]
    bases = local_discriminants(Rows(X.astype(np.float32), y, X[:0], 0), 2)
    fisher = LinearDiscriminantAnalysis().fit(X, y).coef_[0]
    np.testing.assert_allclose(np.abs(bases @ fisher), np.linalg.norm(fisher), rtol=1e-3)


def test_local_scml_descends_below_the_global_optimum(data):
    X, y, queries = data
    shared = {"beta": 0.01, "n_bases": 12, "random_state": 0, "tol": 1e-5}
    model, start = LocalSCML(n_components=5, **shared).fit(X, y), SCML(**shared).fit(X, y)
    anchors, margins = scml_margins(X, y, model.bases_)
    loss = np.mean((1 + (margins * model.local_weights(X)[anchors]).sum(axis=1)).clip(0))
    penalty = 0.01 * np.linalg.norm(model.coefficients_, axis=1).sum()
    assert model.objective_ == pytest.approx(loss + penalty, rel=0.01)
    assert model.objective_ < start.objective_
    assert (np.diff(model.history_) <= 0).all()
    steps = ((queries[:, None] - X) @ model.bases_.T) ** 2
    assert_finds(model, queries, np.einsum("qnb,qb->qn", steps, model.local_weights(queries)))


def test_the_gradient_of_local_scml(data, central_differences, monkeypatch):
    problems, descend = [], scml.descend
    monkeypatch.setattr(scml, "descend", lambda *given: problems.append(given) or descend(*given))
    LocalSCML(beta=0.05, n_components=2, n_bases=4, random_state=0).fit(*data[:2])
    function, start, *_ = problems[-1]
    point = start + np.random.default_rng(100).normal(0, 0.3, start.shape)
    expected = central_differences(lambda point: function(point).value, point, step=1e-3)
    np.testing.assert_allclose(function(point).gradient, expected.ravel(), atol=1e-3)


def test_plml_mixtures_are_optimal_on_the_simplex(data):
    X, _, anchors = data
    graph = np.exp(-(cdist(X, X) ** 2)) * (1 - np.eye(30))
    root = np.linalg.cholesky(np.diag(graph.sum(axis=1) + 1e-9) - graph)
    ours = mixture_weights(X, anchors, sparse.csr_array(graph), 0.5, 5000, 1e-10)

    def objective(weights):
        remoteness = cp.sum(cp.multiply(weights, cdist(X, anchors) ** 2))
        roughness = cp.sum_squares(root.T @ weights)
        return cp.sum_squares(X - weights @ anchors) + 0.5 * remoteness + roughness

    weights = cp.Variable(ours.shape, nonneg=True)
    best = cp.Problem(cp.Minimize(objective(weights)), [cp.sum(weights, axis=1) == 1]).solve()
    assert objective(ours).value == pytest.approx(best, rel=1e-4)
    assert ours.min() >= 0
    np.testing.assert_allclose(ours.sum(axis=1), 1)


@pytest.mark.parametrize("count", [1, 3])
def test_plml_metrics_are_optimal(data, count):
    X, y, queries = data[0] / np.sqrt(3), data[1], data[2]
    model = PLML(alpha=0.1, n_metrics=count, pull=0.2, smoothness=1, random_state=0, **TIGHT)
    weights, targets = model.fit(X, y).weights_, neighbours(X, y, 3, True)
    (i, j, k), (a, b) = triplets(targets, neighbours(X, y, 3, False)), pairs(targets)
    margins = mixed(X, i, j, weights[i]) - mixed(X, i, k, weights[i])
    pull = mixed(X, a, b, weights[a]).sum(axis=0)
    assert_optimal(
        lambda m: 0.1 * cp.sum_squares(m) + 0.2 * pull @ m + cp.sum(cp.pos(1 + margins @ m)),
        metrics(count)[1],
        entries(model.components_),
    )
    steps = np.einsum("krd,qnd->qnkr", model.components_, queries[:, None] - X)
    borrowed = weights[cdist(queries, X).argmin(axis=1)]
    assert_finds(model, queries, np.einsum("qnkr,qk->qn", steps**2, borrowed))


def test_isd_reaches_its_optimum_and_propagates_to_unlabelled_points(data):
    X, y, queries = data
    model = ISD(loss_weight=0.5, **TIGHT).fit(X, y, unlabeled=queries)
    graph = neighborhoods(Rows(X, y, queries, 0))
    points, mixing, ours = graph.points, graph.mixing.toarray(), model.weights_ * graph.width**2
    root = np.linalg.cholesky((1 + 1e-6) * np.eye(38) - mixing)
    i, j = np.vstack([graph.links, np.argwhere(y[:, None] != y)]).T

    def objective(weights):
        distances = cp.sum(cp.multiply(weights[i], (points[i] - points[j]) ** 2), axis=1)
        excess = cp.pos(cp.multiply(np.where(y[i] == y[j], 1, -1), distances - 1))
        return 0.5 * cp.sum_squares(excess) + 2 * cp.sum_squares(root.T @ weights)

    assert_optimal(objective, cp.Variable(ours.shape, nonneg=True), ours)
    assert (np.diff(model.history_) <= 0).all()
    np.testing.assert_allclose(ours[30:], (mixing @ ours)[30:], atol=0.01)
    steps = (queries[:, None] - X) ** 2
    assert_finds(model, queries, np.einsum("qnd,qd->qn", steps, model.weights_[30:]))


def test_sca_never_loses_likelihood_with_more_steps(data):
    models = [SCAClassifier(n_metrics=1, n_steps=steps) for steps in (1, 2, 4, 8)]
    assert (np.diff([model.fit(*data[:2]).objective_ for model in models]) < 0).all()


def test_sca_sums_the_three_best_link_probabilities_of_each_class(data):
    X, y, queries = data
    model = SCAClassifier(random_state=0).fit(X, y)
    steps = np.einsum("krd,qnd->qnkr", model.components_, queries[:, None] - X)
    biases, failures = model._model.biases, 1 / (1 + np.exp(-model._model.failure_logits))
    firing = (1 + np.exp(-biases)) / (1 + np.exp((steps**2).sum(axis=3) - biases))
    links = 1 - np.prod(1 - (1 - failures) * firing, axis=2)
    sums = np.transpose([np.sort(links[:, y == label])[:, -3:].sum(axis=1) for label in range(3)])
    expected = sums / sums.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(queries), expected, atol=1e-4)
