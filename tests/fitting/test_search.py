"""The search's likelihood against its definition, and its gradient against finite differences."""

import numpy as np
import pytest
from scipy.special import expit
from um2l.fitting.search.evidence import Evidence
from um2l.fitting.search.reasons import Reasons
from um2l.fitting.search.steps import Steps

from um2l.fitting.search import evidence as evidence_module
from um2l.fitting.search import steps as steps_module
from um2l.solvers.base import Budget

N_PAIRS, N_LINKS = 700, 300
SOURCES = np.array([0, 1, 1, 1, 2, 3])  # the second column has three categories


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(steps_module, "_PACKS_PER_BLOCK", 2)


@pytest.fixture(params=[(2, 0), (5, 0), (1, 4), (5, 4)], ids=str)
def case(request):
    (count, rank), rng = request.param, np.random.default_rng(0)
    points, pairs = rng.normal(size=(60, 6)), rng.integers(0, 60, (N_PAIRS, 2))
    weights, settled = rng.uniform(0.05, 0.2, (2, N_PAIRS)).astype(np.float32)
    evidence = Evidence(
        Steps.between(points, pairs, SOURCES), pairs, N_LINKS, weights, settled, np.ones(4)
    )
    # The last is large enough to be relieved.
    parameters = np.linspace(0.3, 0.8, count)[:, None, None] * rng.normal(size=(count, 1 + rank, 4))
    parameters[:, 1:, 1] = 0
    return evidence, Reasons(parameters, rng.uniform(1, 2, count), -2.0, -1.5), points


def test_surprise_is_the_negative_log_likelihood(case):
    evidence, reasons, points = case
    reasons = reasons.masked(np.random.default_rng(1).random((len(reasons), 4)) < 0.7)
    steps, by_feature = np.subtract(*points[evidence.pairs.T]), reasons.parameters[..., SOURCES]
    distances = steps**2 @ by_feature[:, 0].T ** 2
    distances += (np.einsum("krd,pd->pkr", by_feature[:, 1:], steps) ** 2).sum(axis=2)
    odds = np.exp(reasons.biases - distances).sum(axis=1) + np.exp(reasons.leak) + evidence.settled
    chance = odds / (1 + odds) * (1 - expit(reasons.miss))
    expected = -evidence.weights @ np.log(
        np.where(np.arange(N_PAIRS) < N_LINKS, chance, 1 - chance)
    )
    assert evidence.loss_of(reasons) == pytest.approx(expected, rel=1e-5)


def test_some_of_the_pairs_have_the_odds_that_they_had_among_all(case):
    evidence, reasons, _ = case
    kept = np.random.default_rng(1).random(N_PAIRS) < 0.6
    some = evidence.take(kept, evidence.settled)
    np.testing.assert_array_equal(some.steps.odds(reasons), evidence.steps.odds(reasons)[:, kept])


def test_gradient(case, monkeypatch):
    minimize, slopes = evidence_module.minimize, []

    def checking(function, start, *limits):
        numeric = [
            (function(start + step).value - function(start - step).value) / 4e-3
            for step in 2e-3 * np.eye(len(start))
        ]
        at = function(start)
        slopes.extend([np.array(numeric)[at.mobility > 0], at.gradient[at.mobility > 0]])
        return minimize(function, start, *limits)

    monkeypatch.setattr(evidence_module, "minimize", checking)
    evidence, reasons, _ = case
    evidence.fit(reasons, 0.5, Budget(max_iter=1))
    np.testing.assert_allclose(*slopes, atol=0.01, rtol=0.005)
