import numpy as np
from scipy.optimize import rosen, rosen_der

from um2l.solvers.lbfgs import Slope, minimize


def test_finds_the_minimum_of_a_curved_valley_without_ever_climbing():
    found = minimize(
        lambda x: Slope(rosen(x) + 1, rosen_der(x), np.ones(6)), np.zeros(6), 500, 1e-14
    )
    assert found.converged
    assert (np.diff(found.values) <= 0).all()
    np.testing.assert_allclose(found.point, 1, atol=1e-5)


def test_a_coordinate_without_mobility_stays():
    mobility = np.array([1.0, 0.0, 5.0])
    found = minimize(lambda x: Slope(x @ x, 2 * x, mobility), np.array([1.0, 2, 3]), 100, 1e-12)
    assert found.point[1] == 2
    np.testing.assert_allclose(found.point[[0, 2]], 0, atol=1e-5)
