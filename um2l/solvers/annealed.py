"""Our solver: L-BFGS on the factors, with the kinks rounded and then sharpened in stages."""

from dataclasses import dataclass, replace

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.objective import Objective, Smoothing
from um2l.solvers.base import Budget, Solution, Solver
from um2l.solvers.lbfgs import Slope, minimize
from um2l.solvers.pruning import drop_features

ROW_SMOOTHING = 1e-7
_MOST_PRUNING_SLACK = 1e-5
_STIFFNESS_WEIGHT = 3.0


@dataclass(frozen=True)
class Annealed(Solver):
    """`temperatures` soften min and max, stage by stage, in units of the margin.

    With `search`, pairs and triplets start from a search for sparse reasons, and not at random.
    """

    temperatures: tuple[float, ...] = (3.0, 0.5, 0.1)
    search: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.search, bool):
            raise ValueError(f"The solver's search must be True or False; got {self.search!r}.")
        temperatures = np.asarray(self.temperatures)
        if temperatures.ndim != 1 or not len(temperatures) or temperatures.dtype.kind not in "iuf":
            raise ValueError(f"temperatures must be a list of numbers; got {self.temperatures!r}.")
        if not (np.isfinite(temperatures) & (temperatures > 0)).all():
            raise ValueError(f"temperatures must be positive; got {self.temperatures!r}.")

    def solve(
        self,
        objective: Objective,
        start: Solution,
        budget: Budget,
        rng: np.random.Generator,
        warm: bool = False,
    ) -> Solution:
        stages = self._stages(objective, start.metrics.n_metrics, budget.tol, warm)
        solution = replace(start, history=())
        for done, smoothing in enumerate(stages):
            left = budget.max_iter - len(solution.history)
            share = replace(budget, max_iter=-(-left // (len(stages) - done)))
            if objective.parts.loss.corner == 0:  # a sharp hinge is descended in small gains
                share = replace(share, tol=budget.tol / 10)
            solution = descend(objective, solution, smoothing, share)
        solution = with_exact_zeros(objective, solution, budget.tol)
        return replace(solution, objective=objective.value(solution.metrics, solution.threshold))

    def _stages(
        self, objective: Objective, n_metrics: int, tol: float, warm: bool
    ) -> list[Smoothing]:
        several = n_metrics > 1
        if not several and objective.parts.loss.corner > 0:
            return [Smoothing(rows=ROW_SMOOTHING)]
        widths = list(self.temperatures[-1:] if warm else self.temperatures)
        # Rounding biases the optimum by about its width squared, and by more under the plain
        # hinge, whose optimum has many margins right at the corner.
        finest = (10 if objective.parts.loss.corner > 0 else 0.3) * np.sqrt(max(tol, 1e-10))
        while widths[-1] > finest * (1 + 1e-9):
            widths.append(widths[-1] / 4)
        return [Smoothing(width, min(width, 1.0), ROW_SMOOTHING) for width in widths]


def with_exact_zeros(objective: Objective, solution: Solution, tol: float) -> Solution:
    """A loose `tol` stops the descent early, but is no licence to drop features that count."""
    if not objective.parts.penalty.drops_features(solution.metrics):
        return solution
    return drop_features(objective, solution, min(tol, _MOST_PRUNING_SLACK))


def descend(
    objective: Objective,
    start: Solution,
    smoothing: Smoothing,
    budget: Budget,
) -> Solution:
    """One stage, at fixed smoothing."""
    if budget.out_of_time or budget.max_iter < 1:
        return replace(start, converged=False)
    kind, shape = type(start.metrics), start.metrics.parameters.shape
    learns_threshold = objective.learns_threshold

    # The last coordinate is the threshold's square root, which keeps the threshold positive.
    def unpack(point: Array) -> Solution:
        threshold = point[-1] ** 2 if learns_threshold else start.threshold
        return Solution(kind(point[:-1].reshape(shape)), float(threshold))

    def function(point: Array) -> Slope:
        at = unpack(point)
        result = objective.evaluate(at.metrics, at.threshold, smoothing)
        gradient, mobility = np.empty((2, len(point)))
        gradient[:-1] = result.gradient.ravel()
        gradient[-1] = 2 * point[-1] * result.threshold_slope
        by_feature = 1 / (1 + _STIFFNESS_WEIGHT * result.stiffness)
        mobility[:-1].reshape(shape)[:] = np.atleast_2d(by_feature)[:, None, :]
        mobility[-1] = learns_threshold
        return Slope(result.value, gradient, mobility)

    def keep_going(point: Array) -> bool:
        budget.on_step(lambda: unpack(point))
        return not budget.out_of_time

    first = np.append(start.metrics.parameters, np.sqrt(start.threshold))
    found = minimize(function, first, budget.max_iter, budget.tol, keep_going)
    history = (*start.history, *found.values)
    return replace(unpack(found.point), history=history, converged=found.converged)
