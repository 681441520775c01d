"""The three solvers against a conic solver, on problems that are convex."""

from functools import cache

import numpy as np
import pytest

from um2l import UM2LPairs, UM2LTriplets
from um2l.model.losses import LOSSES
from um2l.model.metrics import Factored
from um2l.model.objective import Objective, Parts
from um2l.model.penalties import PENALTIES
from um2l.solvers.base import Budget
from um2l.solvers.paper.alternating import Alternating
from um2l.solvers.paper.coding import by_intersection, log_codes
from um2l.solvers.starts import with_threshold

ALLOWED = {"annealed": 1e-3, "alternating": 1e-3, "stochastic": 2e-2}
KINDS = ["pairs", "triplets"]

pytestmark = pytest.mark.filterwarnings("ignore:Under similarity", "ignore:Solution may be")


def check_solvers(case, oracle, **parameters):
    """Fit at the estimators' default tol and max_iter; `oracle` gets the internal features."""
    rows, links = case.judgements.rows, case.judgements.links
    estimator = UM2LTriplets if links is None else UM2LPairs
    optimum = cache(lambda scales: oracle(case.features * scales))
    for solver, allowed in ALLOWED.items():
        model = estimator(case.features, solver=solver, random_state=0, **parameters)
        model.fit(rows, links)
        gap = model.objective_ / optimum(tuple(model.feature_scales_)) - 1
        assert -1e-5 < gap < allowed, solver
        assert np.linalg.eigvalsh(model.metrics_).min() > -1e-10


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("kind", KINDS)
def test_one_metric(make_case, kind, penalty, loss):
    case = make_case(kind)
    check_solvers(
        case,
        lambda features: case.optimum(penalty, 0.01, loss, features=features),
        **{"n_metrics": 1, "penalty": penalty, "alpha": 0.01, "loss": loss},
    )


@pytest.mark.parametrize("similarity", ["rgs", "acs"])
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("kind", KINDS)
def test_one_metric_stands_for_several_under_rgs_and_acs(make_case, kind, penalty, similarity):
    case = make_case(kind, seed=101)
    check_solvers(
        case,
        lambda features: case.optimum(
            penalty, 0.02, similarity=similarity, count=2, features=features
        ),
        **{"n_metrics": 2, "similarity": similarity, "penalty": penalty, "alpha": 0.02},
    )


@pytest.mark.parametrize("penalty", PENALTIES)
def test_diagonal_metrics_under_a_fixed_threshold(make_case, penalty):
    case = make_case("pairs", seed=102)
    check_solvers(
        case,
        lambda features: case.optimum(penalty, 0.02, features=features, diagonal=True, threshold=4),
        **{"n_metrics": 1, "rank": "diagonal", "threshold": 2, "penalty": penalty, "alpha": 0.02},
    )


def solve(case, solver, count=1, max_iter=1000, **parts):
    objective = Objective.build(case.features, case.judgements.constraints, Parts(**parts))
    start = Factored(np.array([np.eye(case.features.shape[1])] * count))
    budget = Budget(max_iter, tol=1e-7)
    return solver.solve(
        objective, with_threshold(objective, start), budget, np.random.default_rng(0)
    )


def test_the_exact_projection_closes_the_gap_that_the_papers_leave(make_case):
    case = make_case("triplets", seed=102, size=10)
    optimum = case.optimum("l21", 0.1)
    gaps = {
        projection: solve(case, Alternating(projection), alpha=0.1).objective / optimum - 1
        for projection in ("exact", "each", "last")
    }
    assert abs(gaps["exact"]) < 1e-5
    assert gaps["each"] > 3e-5
    assert gaps["last"] > 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_ads_ends_below_the_convex_problem_of_its_first_assignment(make_case, kind):
    case = make_case(kind)
    codes = log_codes(case.features, 2, "kmeans", np.random.default_rng(0))
    assigned = by_intersection(codes, case.judgements.rows[:, :2])
    first = case.optimum("l21", 0.01, count=2, assigned=assigned)
    assert solve(case, Alternating(), count=2, alpha=0.01).objective < first
