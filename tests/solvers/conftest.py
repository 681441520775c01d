"""Small convex problems, and their optima by a conic solver that shares no code with ours."""

from dataclasses import dataclass
from functools import cache

import cvxpy as cp
import numpy as np
import pytest

from um2l.model.judgements import Judgements


def conic_penalty(name, matrix, scale=1.0):
    if name == "l21":
        return cp.sum(cp.norm(matrix, 2, axis=1))
    if name == "trace":
        return cp.trace(matrix) if matrix.is_psd() else cp.normNuc(matrix)
    return cp.sum_squares(matrix - scale * np.eye(matrix.shape[0]))


@dataclass(frozen=True)
class Case:
    """Items whose first three features, correlated, decide the judgements, with some noise."""

    features: np.ndarray
    judgements: Judgements

    def optimum(self, penalty, alpha, loss="smooth_hinge", similarity="ads", count=1, **options):
        """Options: `features`, `threshold`, `diagonal`, the close pairs' `assigned` metrics.

        With `matrix`, the first metric is returned in place of the value.
        """
        features = options.get("features", self.features)
        rows, links, size = self.judgements.rows, self.judgements.links, features.shape[1]
        matrices = [cp.Variable((size, size), PSD=True) for _ in range(count)]

        def combined(chosen, column, close):
            gaps = features[rows[chosen, 0]] - features[rows[chosen, column]]
            outer = np.einsum("pi,pj->pij", gaps, gaps).reshape(len(gaps), -1)
            each = cp.vstack([outer @ cp.vec(matrix, "C") for matrix in matrices])
            if count == 1 or similarity == "acs":
                return cp.sum(each, axis=0)
            if close and "assigned" in options:
                return cp.sum(cp.multiply(np.eye(count)[:, options["assigned"][chosen]], each), 0)
            return cp.max(each, axis=0) if close else cp.min(each, axis=0)

        if links is None:
            every = slice(None)
            margins = combined(every, 2, False) - combined(every, 1, True)
        else:
            threshold = options.get("threshold") or cp.Variable(nonneg=True)
            margins = cp.hstack(
                [threshold - combined(links, 1, True), combined(~links, 1, False) - threshold]
            )
        violations = cp.Variable(len(rows), nonneg=True)
        losses = violations if loss == "hinge" else cp.huber(violations, 1) / 2
        total = cp.mean(losses) + alpha * sum(conic_penalty(penalty, m) for m in matrices)
        limits = [violations >= 1 - margins]
        if options.get("diagonal"):
            limits += [cp.upper_tri(matrix) == 0 for matrix in matrices]
        value = cp.Problem(cp.Minimize(total), limits).solve(cp.CLARABEL)
        return matrices[0].value if options.get("matrix") else value


@cache
def make_case(kind, seed=100, n_items=50, size=6, count=300):
    rng = np.random.default_rng(seed)
    features = rng.standard_normal((n_items, size))
    hidden = features[:, :3] @ rng.standard_normal((3, 2))
    rows = np.array([rng.choice(n_items, 3, replace=False) for _ in range(count)])
    gaps = np.linalg.norm(hidden[rows[:, :1]] - hidden[rows[:, 1:]], axis=2)
    gaps *= np.exp(0.3 * rng.standard_normal(gaps.shape))
    if kind == "pairs":
        links = gaps[:, 0] < np.quantile(gaps, 0.35)
        return Case(features, Judgements(rows[:, :2], links, np.ones(count)))
    rows[:, 1:] = np.take_along_axis(rows[:, 1:], gaps.argsort(axis=1), axis=1)
    return Case(features, Judgements(rows, None, np.ones(count)))


@pytest.fixture(name="make_case")
def _make_case():
    return make_case


@pytest.fixture(name="conic_penalty")
def _conic_penalty():
    return conic_penalty
