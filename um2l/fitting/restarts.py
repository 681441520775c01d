"""The final fit, by the solver that the user chose."""

from dataclasses import replace

from um2l.fitting.settings import Settings
from um2l.model.objective import Objective
from um2l.solvers.base import Solution
from um2l.solvers.starts import jittered

_RESTART_NOISE = 1.0


def solve(objective: Objective, start: Solution, settings: Settings, warm: bool) -> Solution:
    """The lowest of `n_init` runs: from `start`, and from noisy copies of it."""
    settings.progress.set_description("fitting")
    if not len(objective.constraints):
        return replace(
            start, objective=objective.value(start.metrics, start.threshold), converged=True
        )
    best = settings.solver.solve(objective, start, settings.budget, settings.rng, warm)
    for _ in range(settings.n_init - 1):
        if settings.budget.out_of_time:
            break
        metrics = jittered(start.metrics, _RESTART_NOISE, settings.rng)
        other = replace(start, metrics=metrics)
        other = settings.solver.solve(objective, other, settings.budget, settings.rng)
        best = other if other.objective < best.objective else best
    return best
