import numpy as np
import pandas as pd
import pytest

from um2l.datasets import make_linked_items
from um2l.experiments.convergence import figures, tables
from um2l.experiments.convergence.draw import draw
from um2l.experiments.convergence.prox import Deferral, ProxRace
from um2l.experiments.convergence.score import score
from um2l.experiments.convergence.solvers import DeferredRace, Regret, SolverRace
from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results

PROBES = {
    "prox": ProxRace(strengths=[1], repeats=1),
    "deferral": Deferral(),
    "regret": Regret(steps=3000),
    "deferred": DeferredRace(max_iter=30),
    "solvers": SolverRace(max_iter=100),
}


@pytest.fixture(scope="module")
def first():
    data = make_linked_items(100, 2, view_size=3, n_features=6, random_state=100)
    case = draw(data, np.random.default_rng(100), pairs=600)
    runs = {("tiny", name): probe.run(case.given) for name, probe in PROBES.items()}
    return FirstSeed({"tiny": case}, runs)


@pytest.fixture(scope="module")
def results(first):
    rows = [
        (dataset, method, 100, measure, value)
        for (dataset, method), run in first.runs.items()
        for measure, value in score(run, first.cases[dataset]).items()
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "method", "seed", "measure", "value"])
    published = pd.DataFrame({"measure": ["ratio"], "mean": [7.15], "deviation": [np.nan]})
    return Results(scores, published, {}, {}, {})


def test_average_regret_falls(first):
    regret = first.runs["tiny", "regret"]["average_regret"]
    assert regret[29] > regret[299] > regret[2999] > 0
    assert regret[2999] < regret[29] / 2


def test_reweighting_reaches_the_same_objective_in_a_third_of_the_iterations(results):
    timing = tables.prox_timing(results).means
    ours = timing.loc["even", "1"]
    assert 3 * ours["Reweighted, iterations"] <= ours["Projection, iterations"]
    assert ours["Ratio"] == pytest.approx(ours["Projection, ms"] / ours["Reweighted, ms"])
    assert timing.loc[("published", "not given"), "Ratio"] == 7.15


def test_theorem_2_fails_only_for_the_symmetric_l21(results):
    gaps = tables.deferral(results).means["Largest difference"]
    assert gaps[["diagonal", "trace"]].max() < 1e-12 < 1e-4 < gaps["l21"].min()


def test_every_run_of_the_convex_problem_nears_one_optimum(first, results):
    optimum = first.runs["tiny", "solvers"]["optimum"]
    ends = tables.solvers(results).means.loc["convex", "Objective"].tolist()
    ends += [curve["objective"][-1] for curve in first.runs["tiny", "deferred"]["curves"].values()]
    assert len(ends) == 6
    assert all(optimum * (1 - 1e-6) < end < optimum * 1.02 for end in ends)


@pytest.mark.parametrize(
    ("name", "n_lines"), [("prox", 2), ("regret", 1), ("deferred", 3), ("solvers", 3)]
)
def test_figures_draw_each_curve_or_name_the_missing_probe(first, results, name, n_lines):
    for axes in getattr(figures, name)(results, first).axes:
        assert [np.isfinite(line.get_ydata()).any() for line in axes.lines] == [True] * n_lines
    with pytest.raises(ValueError, match=f"needs the method '{name}'"):
        getattr(figures, name)(results, FirstSeed(first.cases, {}))
