import numpy as np
import pytest
from numba import njit
from scipy import sparse

from um2l.kernels.arrays import renumbered, spans
from um2l.kernels.exponentials import exp, log
from um2l.kernels.pairs import compiled
from um2l.model.constraints import Constraints
from um2l.model.graph import PairGraph
from um2l.model.linear import LinearLoss
from um2l.model.metrics import Diagonal, Factored
from um2l.model.objective import Objective, Parts
from um2l.model.quadratic import suits_quadratic_forms


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rank", [1, 15, 16, 17, 32, 40, 50, 70, 130])
@pytest.mark.parametrize("reused", [True, False], ids=["forms", "embedding"])
def test_rows_of_any_length_match_numpy(reused, rank, dtype):
    rng = np.random.default_rng(rank)
    features, factors = (
        rng.normal(size=(150, rank)).astype(dtype),
        rng.normal(size=(3, rank, rank)) / rank,
    )
    pairs = rng.integers(150, size=(400, 2))
    pairs[:200, 0].sort()
    slopes = (rng.normal(size=(400, 3)) * (rng.random((400, 3)) < 0.5)).astype(dtype)
    graph, everything = PairGraph(np.asfortranarray(features), pairs, reused), slice(0, 400)
    assert suits_quadratic_forms(graph, Factored(factors).diagonals) == reused
    steps = features[pairs[:, 0]] - features[pairs[:, 1]]
    images = np.einsum("krd,pd->pkr", factors, steps)

    measurement = Factored(factors).measure(graph)

    tolerance = {"rtol": 1e-4, "atol": 1e-3} if dtype == np.float32 else {"atol": 1e-9}
    gradient = 2 * np.einsum("pk,pkr,pd->krd", slopes, images, steps)
    np.testing.assert_allclose(measurement.distances(everything), (images**2).sum(2), **tolerance)
    np.testing.assert_allclose(measurement.gradient(slopes, [everything]), gradient, **tolerance)
    np.testing.assert_array_equal(graph.squared_differences(everything), steps**2)


def test_near_copies_keep_their_distances_under_large_weights():
    rng = np.random.default_rng(0)
    places = rng.normal(size=(50, 1, 2)) + 1e-4 * rng.normal(size=(50, 5, 2))
    features = places.reshape(-1, 2).astype(np.float32)
    pairs = (5 * np.arange(50)[:, None, None] + np.transpose(np.triu_indices(5, 1))).reshape(-1, 2)

    objective = Objective.build(features, Constraints.from_pairs(pairs, pairs[:, 0] > 9), Parts())
    metrics, pairs = Factored(1e4 * np.eye(2)[None]), objective.graph.pairs

    by_factors = metrics.measure(objective.graph).distances(slice(0, len(pairs)))
    by_entries = LinearLoss.of(objective, metrics.matrices()).distances(metrics.matrices())

    expected = 1e8 * (np.subtract(*features[pairs.T]) ** 2).sum(axis=1)
    np.testing.assert_allclose([by_factors[:, 0], by_entries[:, 0]], [expected] * 2, atol=0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_exp_and_log_are_good_to_the_last_places(dtype):
    @njit
    def both(exponents, numbers):
        return np.array([exp(x) for x in exponents]), np.array([log(x) for x in numbers])

    exponents = np.linspace(-87, 88, 100_001, dtype=dtype)
    numbers = np.exp(np.append(exponents, exponents / 100))
    powers, logarithms = both(exponents, numbers)
    np.testing.assert_allclose(powers, np.exp(exponents, dtype=float), rtol=3 * np.finfo(dtype).eps)
    np.testing.assert_allclose(
        logarithms, np.log(numbers, dtype=float), rtol=4 * np.finfo(dtype).eps
    )


def test_sparse_weightings_match_dense_ones():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(40, 25)) * (rng.random((40, 25)) < 0.2)
    pairs, slopes = rng.integers(39, size=(200, 2)), rng.normal(size=(200, 3))
    metrics, blocks = Diagonal(rng.normal(size=(3, 1, 25))), [slice(0, 70), slice(70, 200)]
    thin, full = (
        metrics.measure(PairGraph(f, pairs)) for f in (sparse.csr_array(features), features)
    )

    np.testing.assert_allclose(thin.distances(blocks[1]), full.distances(blocks[1]), atol=1e-12)
    np.testing.assert_allclose(thin.gradient(slopes, blocks), full.gradient(slopes, blocks))


def test_equal_sparse_items_are_at_exactly_zero_in_queries():
    rng = np.random.default_rng(0)
    twins = sparse.csr_array(np.tile(rng.normal(size=(50, 30)), (2, 1)))
    graph = PairGraph(twins, np.arange(100).reshape(2, 50).T)
    assert not Diagonal(rng.normal(size=(2, 1, 30))).squared_distances(graph).any()


@pytest.mark.parametrize("n_items", [5, 100, 10**9])
def test_renumbering_matches_sorting(n_items):
    positions = np.random.default_rng(0).integers(n_items, size=(40, 3))
    used, places = renumbered(positions)
    np.testing.assert_array_equal(used, np.unique(positions))
    np.testing.assert_array_equal(used[places], positions)


@pytest.mark.parametrize("size", [1, 2, 7])
def test_spans_cover_everything_and_none_is_empty_or_too_long(size):
    for length in range(1, 40):
        parts = [range(length)[span] for span in spans(length, size)]
        assert [place for part in parts for place in part] == list(range(length))
        assert all(0 < len(part) <= size for part in parts)


def test_a_function_compiles_where_no_cache_can_be_written():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # without a file, Numba finds no cache
    assert compiled(namespace["double"])(21) == 42
