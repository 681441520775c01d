"""Every proximal step against a conic solver."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from um2l.model.penalties import PENALTIES, Identity
from um2l.solvers import iterative_projection_prox, reweighted_prox
from um2l.solvers.paper.proximal import ProximalStep

both_methods = pytest.mark.parametrize("prox", [reweighted_prox, iterative_projection_prox])


def uneven_matrix(seed, size=8):
    rng = np.random.default_rng(seed)
    scales = np.exp(0.7 * rng.standard_normal(size))
    matrix = rng.standard_normal((size, size)) * np.outer(scales, scales)
    return (matrix + matrix.T) / 2


@pytest.fixture
def conic_prox(conic_penalty):
    def solve(name, target, strength, diagonal=False, scale=1.0, **cone):
        matrix = cp.Variable(target.shape, **(cone or {"symmetric": True}))
        cost = cp.sum_squares(matrix - target) / 2 + strength * conic_penalty(name, matrix, scale)
        limits = [cp.upper_tri(matrix) == 0] if diagonal else []
        cp.Problem(cp.Minimize(cost), limits).solve(cp.SCS, eps=1e-10, max_iters=200_000)
        return matrix.value

    return solve


@both_methods
@pytest.mark.parametrize(("seed", "strength"), [(100, 0.3), (101, 2.0), (103, 1.5)])
def test_l21_prox_matches_the_conic_solver_zero_rows_included(prox, conic_prox, seed, strength):
    target = uneven_matrix(seed)
    found, expected = prox(target, strength), conic_prox("l21", target, strength)
    assert_allclose(found, expected, rtol=0, atol=1e-6)
    assert_array_equal(found, found.T)
    assert_array_equal(found.any(axis=1), np.abs(expected).max(axis=1) > 1e-7)
    assert strength < 2 or 0 < found.any(axis=1).sum() < len(found)


def test_the_two_methods_agree_on_many_matrices():
    rng = np.random.default_rng(100)
    for seed in range(300):
        target = uneven_matrix(seed, size=rng.integers(1, 15))
        mask = rng.random(target.shape) < rng.choice([0.5, 1.0])
        target, strength = target * mask * mask.T, np.exp(rng.normal())
        found, other = (f(target, strength) for f in (reweighted_prox, iterative_projection_prox))
        assert_allclose(found, other, rtol=0, atol=1e-6)
        assert_array_equal(found.any(axis=1), np.abs(other).max(axis=1) > 1e-8)


@both_methods
def test_known_answers(prox):
    expected = [[1.05585, 0.36848], [0.36848, 0.14150]]
    assert_allclose(prox([[2, 1], [1, 0.5]], 1), expected, atol=1e-5)
    # Neither row gains by leaving zero alone, but together they do.
    assert_allclose(prox([[0, 1], [1, 0]], 0.75), [[0, 0.25], [0.25, 0]], atol=1e-9)
    assert_allclose(prox([[1, 4], [0, 1]], 0), [[1, 2], [2, 1]], atol=1e-9)
    assert not prox(np.zeros((3, 3)), 1).any()


@both_methods
def test_bad_arguments_are_named(prox):
    for matrix, strength, cause in [
        (np.ones((2, 3)), 1, "square"),
        ([[np.nan]], 1, "NaN"),
        (np.eye(2), -1, "strength"),
    ]:
        with pytest.raises(ValueError, match=cause):
            prox(matrix, strength)


def test_lemma_1_as_printed_gives_the_prox_at_half_the_strength(conic_prox):
    target, strength = uneven_matrix(100), 0.6
    printed = target
    for _ in range(500):
        weights = 1 / (2 * np.linalg.norm(printed, axis=1))
        printed = target / (1 + strength / 2 * np.add.outer(weights, weights))
    assert_allclose(printed, conic_prox("l21", target, strength / 2), rtol=0, atol=1e-6)
    assert np.abs(printed - conic_prox("l21", target, strength)).max() > 0.1


@pytest.mark.parametrize("name", PENALTIES)
def test_each_penalty_over_symmetric_psd_and_diagonal_matrices(conic_prox, name):
    target, strength = uneven_matrix(101) + 0.5 * np.eye(8), 0.8
    penalty = Identity(2.0) if name == "identity" else PENALTIES[name]

    def check(found, **cone):
        expected = conic_prox(name, target, strength, scale=2.0, **cone)
        assert_allclose(found, expected, rtol=0, atol=1e-6)

    check(ProximalStep(penalty, "last")(target[None], strength, precise=True)[0])
    check(ProximalStep(penalty)(target[None], strength, rounds=500, precise=True)[0], PSD=True)
    weights = ProximalStep(penalty)(target.diagonal()[None], strength)[0]
    check(np.diag(weights), PSD=True, diagonal=True)


def test_an_l21_prox_followed_by_a_projection_is_not_the_prox_of_their_sum(conic_prox):
    target = uneven_matrix(101)
    found = ProximalStep(PENALTIES["l21"], "each")(target[None], 0.8, precise=True)[0]
    assert np.abs(found - conic_prox("l21", target, 0.8, PSD=True)).max() > 0.02


def test_deferring_is_exact_for_vector_norms_but_not_for_the_symmetric_l21():
    def gap(prox, start):
        stepwise = prox(prox(prox(start, 0.2), 0.5), 0.3)
        return np.abs(stepwise - prox(start, 1.0)).max()

    matrices = uneven_matrix(101)[None]
    assert gap(PENALTIES["l21"].diagonal_prox, np.abs(matrices[0])) < 1e-12
    assert gap(PENALTIES["trace"].prox, matrices) < 1e-12
    assert gap(PENALTIES["l21"].prox, matrices) > 1e-3
