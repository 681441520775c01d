"""The search's likelihood against its definition, and its gradient against finite differences."""

import numpy as np
import pytest
from scipy.special import expit

from um2l.model.graph import PairGraph
from um2l.solvers.base import Budget
from um2l.solvers.pursuit import evidence as evidence_module
from um2l.solvers.pursuit.evidence import Evidence
from um2l.solvers.pursuit.reasons import Reasons


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    points, pairs = rng.normal(size=(20, 4)).astype(np.float32), rng.integers(0, 20, (80, 2))
    weights, settled = rng.uniform(0.5, 2, (2, 80)).astype(np.float32)
    evidence = Evidence(PairGraph(points, pairs), 30, weights, settled / 10, np.arange(4))
    sizes = np.array([0.3, 0.8])[:, None, None]  # the second is large enough to be relieved
    return evidence, Reasons(sizes * rng.normal(size=(2, 3, 4)), np.array([1.0, 2.0]), -2.0, -1.5)


def test_surprise_is_the_negative_log_likelihood(case):
    evidence, reasons = case
    steps = np.subtract(*evidence.graph.features[evidence.graph.pairs.T])
    distances = np.einsum("pi,kij,pj->pk", steps, reasons.matrices(), steps)
    odds = np.exp(reasons.biases - distances).sum(axis=1) + np.exp(reasons.leak) + evidence.settled
    chance = odds / (1 + odds) * (1 - expit(reasons.miss))
    expected = -evidence.weights @ np.log(np.where(np.arange(80) < 30, chance, 1 - chance))
    assert evidence.surprise_of(reasons) == pytest.approx(expected, rel=1e-5)


def test_gradient(case, monkeypatch):
    minimize, slopes = evidence_module.minimize, []

    def checking(function, start, *limits):
        numeric = [
            (function(start + step).value - function(start - step).value) / 4e-3
            for step in 2e-3 * np.eye(len(start))
        ]
        slopes.extend([numeric, function(start).gradient])
        return minimize(function, start, *limits)

    monkeypatch.setattr(evidence_module, "minimize", checking)
    evidence, reasons = case
    evidence.fit(reasons, 0.5, Budget(max_iter=1))
    np.testing.assert_allclose(*slopes, atol=0.01, rtol=0.005)
