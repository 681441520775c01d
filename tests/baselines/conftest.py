import numpy as np
import pytest


@pytest.fixture
def central_differences():
    def differentiate(function, point, step=1e-6):
        nudges = step * np.eye(point.size).reshape(-1, *point.shape)
        rises = [function(point + nudge) - function(point - nudge) for nudge in nudges]
        return np.reshape(rises, point.shape) / (2 * step)

    return differentiate
