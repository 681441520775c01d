"""The similarity that docs/extending.md adds, against its plain formula."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import hmean

from um2l import UM2LTriplets, load_model
from um2l.model.constraints import Constraints
from um2l.model.losses import LOSSES
from um2l.model.metrics import Factored
from um2l.model.objective import Objective, Parts
from um2l.model.similarities import SIMILARITIES, Similarity

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
X = np.random.default_rng(0).normal(size=(40, 4))
TRIPLETS = np.array([np.random.default_rng(seed).permutation(40)[:3] for seed in range(200)])


@pytest.fixture
def harmonic(monkeypatch):
    names = {"Similarity": Similarity}
    exec(re.search(r"^class HarmonicMean.*?\n\n\n", PAGE, re.DOTALL | re.MULTILINE)[0], names)
    monkeypatch.setitem(SIMILARITIES, "harmonic", names["HarmonicMean"]())
    return SIMILARITIES["harmonic"]


def by_formula(factors):
    """Between all items."""
    return hmean([cdist(X @ L.T, X @ L.T, "sqeuclidean") + 1e-6 for L in factors])


def test_the_objective_and_its_gradient(harmonic):
    def loss(factors):
        anchor, closer, farther = TRIPLETS.T
        squared = by_formula(factors)
        return np.maximum(0, 1 + squared[anchor, closer] - squared[anchor, farther]).mean()

    factors, step = np.random.default_rng(1).normal(size=(2, 3, 2, 4))
    parts = Parts(harmonic, LOSSES["hinge"])
    at = Objective.build(X, Constraints.from_triplets(TRIPLETS), parts).evaluate(Factored(factors))
    assert at.value == pytest.approx(loss(factors), rel=1e-10)
    slope = (loss(factors + 1e-7 * step) - loss(factors - 1e-7 * step)) / 2e-7
    assert (at.gradient * step).sum() == pytest.approx(slope, rel=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["annealed", "alternating", "stochastic"])
def test_a_fitted_model_answers_by_it(harmonic, solver, tmp_path, monkeypatch):
    settings = {"n_metrics": 2, "alpha": 1e-3, "max_iter": 20, "random_state": 0}
    fitted = UM2LTriplets(X, similarity="harmonic", solver=solver, **settings).fit(TRIPLETS)
    fitted.save(tmp_path / "model.h5")
    model = load_model(tmp_path / "model.h5")
    assert model.n_metrics_ == 2
    expected = np.sqrt(by_formula(model.components_))
    np.testing.assert_allclose(model.pair_distance(TRIPLETS[:, :2]), expected[*TRIPLETS.T[:2]])
    np.testing.assert_array_equal(model.kneighbors(X, 3)[1], expected.argsort()[:, :3])
    distances, positions = model.kneighbors(n_neighbors=3)
    np.testing.assert_array_equal(positions, expected.argsort()[:, 1:4])
    np.testing.assert_allclose(distances, np.sort(expected)[:, 1:4])
    monkeypatch.delitem(SIMILARITIES, "harmonic")
    with pytest.raises(ValueError, match="needs the similarity 'harmonic'"):
        load_model(tmp_path / "model.h5")
