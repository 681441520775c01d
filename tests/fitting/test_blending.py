import numpy as np
import pytest
from scipy.stats import multivariate_normal

from um2l.fitting.classes.blending import Blend
from um2l.fitting.classes.shapes import Shapes
from um2l.model.metrics import Diagonal


def equal_weights(n_features):
    return Diagonal.from_weights(np.ones((1, n_features)))


@pytest.fixture
def normals():
    """Two normal distributions, and their shapes from so many rows that shrinking hardly shows."""
    rng = np.random.default_rng(100)
    mixings = np.eye(4) + rng.normal(0, 0.3, (2, 4, 4))
    true = [multivariate_normal(rng.normal(0, 0.3, 4), each @ each.T) for each in mixings]
    rows = np.vstack([normal.rvs(100_000, random_state=rng) for normal in true])
    return true, Shapes.fit(rows, np.repeat([0, 1], 100_000), 2, equal_weights(4))


def test_shapes_give_the_normal_densities(normals):
    true, shapes = normals
    asked = np.random.default_rng(101).normal(0, 0.5, (20, 4))
    for given in 4, 3, 2:
        asked[:, given:] = np.nan
        known = [multivariate_normal(each.mean[:given], each.cov[:given, :given]) for each in true]
        expected = known[1].logpdf(asked[:, :given]) - known[0].logpdf(asked[:, :given])
        found = np.diff(shapes.log_densities(asked))[:, 0]
        np.testing.assert_allclose(found, expected, atol=0.05, rtol=0.05)


def test_a_wild_cell_counts_as_the_largest(normals):
    _, shapes = normals
    asked = np.zeros((2, 4))
    asked[:, 0] = 1e200, shapes.bounds[1, 0]
    np.testing.assert_allclose(*shapes.log_densities(asked))


def test_of_many_features_those_are_taken_that_the_metric_rests_on():
    rows = np.random.default_rng(100).normal(size=(50, 300))
    guide = Diagonal.from_weights(np.arange(300.0)[None])
    shapes = Shapes.fit(rows, np.arange(50) % 2, 3, guide)
    assert shapes.columns.tolist() == list(range(172, 300))
    assert np.isfinite(shapes.log_densities(rows)).all()  # also for the class without a row


@pytest.mark.parametrize("weights", [(1.5, 0.0), (0.3, 2.0)])
def test_the_blend_finds_the_weights_that_drew_the_classes(weights):
    rng = np.random.default_rng(100)
    held_out, offsets = rng.normal(size=(2, 20_000, 3)), np.array([0.5, 0, -0.5])
    odds = weights[0] * held_out[0] + weights[1] * held_out[1] + offsets
    blend = Blend.fit(None, held_out, (odds + rng.gumbel(size=odds.shape)).argmax(axis=1))
    np.testing.assert_allclose([*blend.weights, *blend.offsets], [*weights, *offsets], atol=0.06)
