"""Test workers run side by side, so each keeps its linear algebra to one thread."""

import os

import pytest

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.fixture(autouse=True)
def seeded():
    """A fit with no `random_state` draws its seed from NumPy's global generator."""
    import numpy as np

    np.random.seed(0)  # noqa: NPY002


@pytest.fixture
def formula():
    """The objective, transcribed from its definition with no care for speed."""
    import numpy as np  # only now, when the thread limits are set

    def objective(matrices, X, rows, links, weights, similarity, loss, penalty, alpha, threshold):
        close, far = {"ads": (min, min), "ovs": (min, max), "rgs": (max, min), "acs": (sum, sum)}[
            similarity
        ]

        def distances(i, j):
            return [(X[i] - X[j]) @ M @ (X[i] - X[j]) for M in matrices]

        if links is None:
            margins = [far(distances(i, k)) - close(distances(i, j)) for i, j, k in rows]
        else:
            margins = [
                threshold - close(distances(*row)) if link else far(distances(*row)) - threshold
                for row, link in zip(rows, links, strict=True)
            ]
        a = np.array(margins)
        losses = {
            "hinge": np.maximum(1 - a, 0),
            "smooth_hinge": np.select([a >= 1, a > 0], [0, (1 - a) ** 2 / 2], 0.5 - a),
        }[loss]
        cost = {
            "l21": lambda M: np.linalg.norm(M, axis=1).sum(),
            "trace": np.trace,
            "identity": lambda M: ((M - np.eye(len(M))) ** 2).sum(),
        }[penalty]
        return np.average(losses, weights=weights) + alpha * sum(map(cost, matrices))

    return objective
