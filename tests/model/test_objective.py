"""The objective against a plain transcription of its formula, and against finite differences."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import sparse

from um2l.kernels.threads import use_threads
from um2l.model import constraints as constraints_module
from um2l.model import graph as graph_module
from um2l.model.constraints import Constraints
from um2l.model.losses import LOSSES
from um2l.model.metrics import Diagonal, Factored
from um2l.model.objective import Objective, Parts, Smoothing
from um2l.model.penalties import PENALTIES
from um2l.model.similarities import SIMILARITIES

N_ITEMS, N_FEATURES, N_ROWS, N_METRICS, THRESHOLD = 14, 5, 60, 3, 1.7
FORMS = {"full": (Factored, N_FEATURES), "low rank": (Factored, 2), "diagonal": (Diagonal, 1)}
EVERY_COMBINATION = list(
    product(SIMILARITIES, LOSSES, PENALTIES, FORMS, ["pairs", "triplets"], ["dense", "sparse"])
)


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(constraints_module, "PAIRS_PER_BLOCK", 25)
    monkeypatch.setattr(graph_module, "_ROWS_PER_BLOCK", 6)


def make_case(similarity, loss, penalty, form, supervision, storage, dtype=float):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N_ITEMS, N_FEATURES)) * (rng.random((N_ITEMS, N_FEATURES)) < 0.8)
    rows = np.array([rng.permutation(N_ITEMS)[:3] for _ in range(N_ROWS)])
    weights, links = rng.uniform(0.1, 2, N_ROWS), None
    if supervision == "pairs":
        rows, links = rows[:, :2], rng.random(N_ROWS) < 0.4
        constraints = Constraints.from_pairs(rows, links, weights)
    else:
        constraints = Constraints.from_triplets(rows, weights)
    kind, rank = FORMS[form]
    metrics = kind(rng.normal(size=(N_METRICS, rank, N_FEATURES)) * 0.5 / np.sqrt(rank))
    parts = Parts(SIMILARITIES[similarity], LOSSES[loss], PENALTIES[penalty], alpha=0.05)
    features = X.astype(dtype) if storage == "dense" else sparse.csr_array(X.astype(dtype))
    return Objective.build(features, constraints, parts), metrics, (X, rows, links, weights)


@pytest.mark.parametrize("combination", EVERY_COMBINATION, ids="-".join)
def test_value_and_gradient(combination, formula):
    objective, metrics, data = make_case(*combination)
    rows = metrics.parameters
    factors = [np.diag(row[0]) for row in rows] if isinstance(metrics, Diagonal) else rows
    expected = formula([L.T @ L for L in factors], *data, *combination[:3], 0.05, THRESHOLD)
    assert objective.value(metrics, THRESHOLD) == pytest.approx(expected, rel=1e-12)

    rng = np.random.default_rng(1)
    for smoothing in (Smoothing(), Smoothing(temperature=0.7, corner=0.3, rows=1e-2)):
        at = objective.evaluate(metrics, THRESHOLD, smoothing)
        for _ in range(3):
            step, shift = 1e-6 * rng.normal(size=rows.shape), 1e-6 * rng.normal()
            ahead, behind = (
                objective.evaluate(type(metrics)(rows + s * step), THRESHOLD + s * shift, smoothing)
                for s in (1, -1)
            )
            predicted = (at.gradient * step).sum() + at.threshold_slope * shift
            assert (ahead.value - behind.value) / 2 == pytest.approx(predicted, rel=1e-5, abs=1e-13)


@pytest.mark.parametrize("form", FORMS)
def test_float32_is_close_and_threads_change_nothing(form):
    combination = ("ads", "smooth_hinge", "l21", form, "triplets", "dense")
    exact, metrics, _ = make_case(*combination)
    single, _, _ = make_case(*combination, dtype=np.float32)
    results = []
    for n_jobs in (1, 3):
        with use_threads(n_jobs):
            results.append(single.evaluate(metrics, smoothing=Smoothing(0.5)))
    assert results[0].value == results[1].value
    np.testing.assert_array_equal(results[0].gradient, results[1].gradient)
    expected = exact.evaluate(metrics, smoothing=Smoothing(0.5))
    np.testing.assert_allclose(results[0].gradient, expected.gradient, atol=1e-5)


@pytest.mark.parametrize("as_pairs", [False, True])
def test_mined_neighbours_mean_the_constraints_that_they_spell_out(as_pairs):
    objective, metrics, (X, *_) = make_case("ovs", "hinge", "trace", "full", "triplets", "dense")
    rng = np.random.default_rng(2)
    anchors = np.arange(N_ITEMS)
    targets, impostors = rng.integers(-1, N_ITEMS, (N_ITEMS, 2)), rng.integers(-1, 5, (N_ITEMS, 3))
    if as_pairs:
        rows = [
            (a, b, link)
            for a in anchors
            for link, others in ((1, targets), (0, impostors))
            for b in others[a]
            if b >= 0
        ]
        spelled = Constraints.from_pairs(np.array(rows)[:, :2], np.array(rows)[:, 2] == 1)
    else:
        rows = [
            (a, b, c) for a in anchors for b in targets[a] for c in impostors[a] if min(b, c) >= 0
        ]
        spelled = Constraints.from_triplets(np.array(rows))
    mined = Constraints.from_neighbors(anchors, targets, impostors, as_pairs)
    values = [Objective.build(X, c, objective.parts).value(metrics, 2.0) for c in (mined, spelled)]
    assert len(mined) == len(rows)
    assert values[0] == pytest.approx(values[1])


@pytest.mark.parametrize("similarity", ["rgs", "acs"])
@pytest.mark.parametrize("penalty", PENALTIES)
def test_one_metric_stands_for_equal_copies(similarity, penalty):
    objective, metrics, _ = make_case(similarity, "hinge", penalty, "full", "pairs", "dense")
    parts = objective.parts
    merged = Parts(
        parts.similarity, parts.loss, *parts.similarity.as_one_metric(parts.penalty, 0.05, 4)
    )
    one = metrics.select([0]).scaled(2.0 if similarity == "acs" else 1.0)
    value = Objective(objective.graph, objective.constraints, merged).value(one, THRESHOLD)
    assert value == pytest.approx(objective.value(metrics.select([0] * 4), THRESHOLD))


def test_cached_differences_serve_any_cut_of_the_pairs():
    objective, metrics, (X, *_) = make_case("ads", "hinge", "l21", "diagonal", "triplets", "dense")
    objective.value(metrics)
    first, second = objective.graph.pairs.T
    everything = metrics.measure(objective.graph).distances(slice(0, len(first)))
    np.testing.assert_allclose(everything, (X[first] - X[second]) ** 2 @ metrics.diagonals.T)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("n_impostors", [1, 10, 17, 40])
def test_neighbours_count_as_the_triplets_that_they_stand_for(n_impostors, similarity, dtype):
    rng = np.random.default_rng(n_impostors)
    features, anchors = rng.normal(size=(50, N_FEATURES)).astype(dtype), np.arange(0, 50, 2)
    targets, impostors = (
        np.where(
            np.arange(most) < rng.integers(most + 1, size=(25, 1)),
            rng.integers(50, size=(25, most)),
            -1,
        )
        for most in (3, n_impostors)
    )
    triplets = [
        (anchor, target, impostor)
        for anchor, near, far in zip(anchors, targets, impostors, strict=True)
        for target, impostor in product(near[near >= 0], far[far >= 0])
    ]
    metrics = Factored(0.3 * rng.normal(size=(N_METRICS, N_FEATURES, N_FEATURES)))
    fans, parts = (
        Constraints.from_neighbors(anchors, targets, impostors),
        Parts(SIMILARITIES[similarity]),
    )
    unfolded = replace(fans, blocks=tuple(block.unfolded() for block in fans.blocks))

    expected, *others = (
        Objective.build(features, constraints, parts).evaluate(metrics, 0, Smoothing(0.5, 0.5))
        for constraints in (Constraints.from_triplets(np.array(triplets)), fans, unfolded)
    )

    assert len(fans) == len(triplets)
    assert fans.close_weights.sum() == pytest.approx(1)
    for found in others:
        assert found.value == pytest.approx(expected.value, rel=1e-5)
        np.testing.assert_allclose(found.gradient, expected.gradient, atol=1e-5)
