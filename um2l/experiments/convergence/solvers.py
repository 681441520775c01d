"""Probes of whole solvers, all from one start and without the estimators' search."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from um2l.experiments.records import Tree
from um2l.model.constraints import Constraints
from um2l.model.losses import LOSSES
from um2l.model.metrics import Diagonal
from um2l.model.objective import Objective, Parts
from um2l.solvers import starts
from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Budget, Solution, Solver
from um2l.solvers.paper.sampling import Batches
from um2l.solvers.paper.stochastic import Stochastic, StochasticDescent
from um2l.solvers.registry import SOLVERS, make_solver


def problem(
    given: Tree, parts: Parts, n_metrics: int, rng: np.random.Generator
) -> tuple[Objective, Solution]:
    features = given["features"]
    objective = Objective.build(
        features, Constraints.from_pairs(given["pairs"], given["links"]), parts
    )
    weights = starts.euclidean(features, n_metrics)
    if n_metrics > 1:
        weights = Diagonal(starts.jittered(weights, 0.5, rng).parameters)
    factors = starts.as_factors(weights, features.shape[1], features, rng)
    return objective, starts.with_threshold(objective, factors)


def optimum(objective: Objective, start: Solution, rng: np.random.Generator) -> Solution:
    """Of a convex problem, far more closely than any probe gets."""
    return Annealed().solve(objective, start, Budget(5000, 1e-10), rng)


def timed(solver: Solver, objective: Objective, start: Solution, budget: Budget, seed: int) -> Tree:
    """The lowest hard objective up to each iteration. The clock stops while it is measured."""
    solver.solve(objective, start, Budget(2), np.random.default_rng(seed))  # loads compiled code
    seconds: list[float] = []
    values: list[float] = []
    paused = 0.0

    def record(current: Callable[[], Solution]) -> None:
        nonlocal paused
        stopped, now = time.process_time(), current()
        seconds.append(stopped - began - paused)
        values.append(objective.value(now.metrics, now.threshold))
        paused += time.process_time() - stopped

    began, watched = time.process_time(), Budget(budget.max_iter, budget.tol, on_step=record)
    solver.solve(objective, start, watched, np.random.default_rng(seed))
    return {"seconds": np.array(seconds), "objective": np.minimum.accumulate(values)}


def _outcomes(groups: Mapping[str, Tree]) -> dict[str, float]:
    return {
        f"{measure}:{group}:{name}": float(values[-1])
        for group, curves in groups.items()
        for name, curve in curves.items()
        for measure, values in curve.items()
    }


@dataclass(frozen=True)
class SolverRace:
    """The three solvers on one metric, which is convex, and on one metric a reason."""

    alpha: float = 3e-3
    max_iter: int = 300
    random_state: int = 0

    def run(self, given: Tree) -> Tree:
        rng, curves = np.random.default_rng(self.random_state), {}
        for name, n_metrics in {"convex": 1, "ads": given["n_reasons"]}.items():
            setting = problem(given, Parts(alpha=self.alpha), n_metrics, rng)
            budget = Budget(self.max_iter, 1e-5)
            curves[name] = {
                solver: timed(make_solver(solver, {}), *setting, budget, self.random_state)
                for solver in SOLVERS
            }
        least = optimum(*problem(given, Parts(alpha=self.alpha), 1, rng), rng).objective
        return {"curves": curves, "optimum": least, "measures": _outcomes(curves)}


@dataclass(frozen=True)
class DeferredRace:
    """The stochastic solver on one metric, at one step size, with its proximal step deferred."""

    alpha: float = 3e-3
    periods: Sequence[int] = (1, 5, 25)
    max_iter: int = 60
    random_state: int = 0

    def run(self, given: Tree) -> Tree:
        rng = np.random.default_rng(self.random_state)
        objective, start = problem(given, Parts(alpha=self.alpha), 1, rng)
        budget = Budget(self.max_iter, 0.0)
        step_size = Stochastic(prox_every=1).begin(Batches(objective), start, budget, rng).step_size
        curves = {
            str(period): timed(
                Stochastic(step_size=step_size, prox_every=period),
                objective,
                start,
                budget,
                self.random_state,
            )
            for period in self.periods
        }
        least = optimum(objective, start, rng).objective
        return {"curves": curves, "optimum": least, "measures": _outcomes({"deferred": curves})}


@dataclass(frozen=True)
class Regret:
    """Theorem 1: one metric, the plain hinge, one constraint and one proximal step at a time."""

    alpha: float = 3e-3
    steps: int = 10_000
    random_state: int = 0

    def run(self, given: Tree) -> Tree:
        rng = np.random.default_rng(self.random_state)
        objective, start = problem(given, Parts(loss=LOSSES["hinge"], alpha=self.alpha), 1, rng)
        best, batches = optimum(objective, start, rng), Batches(objective)
        solver = Stochastic(batch_size=1, prox_every=1)
        descent = StochasticDescent(solver, objective, solver.begin(batches, start, Budget(), rng))
        regrets = np.empty(self.steps)
        for step in range(self.steps):
            sample, now = batches.draw(1, rng), descent.point.solution()
            suffered = sample.value(now.metrics, now.threshold)
            regrets[step] = suffered - sample.value(best.metrics, best.threshold)
            descent.step(sample)
        average = regrets.cumsum() / np.arange(1, self.steps + 1)
        marks = 10 ** np.arange(1, len(str(self.steps)))
        measures = {f"average_regret:{mark}": float(average[mark - 1]) for mark in marks}
        return {"average_regret": average, "measures": measures}
