"""The paper's batch solver: fix each close pair's metric, descend, and assign again.

Ye, Zhan, Si, Jiang and Zhou, NIPS 2016, and sections 1 and 2 of the TPAMI 2019 supplement.
"""

from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import numpy as np

from um2l.checks import check_choice, check_count
from um2l.kernels.arrays import Array
from um2l.model.linear import entries_of
from um2l.model.objective import Objective, Parts, Smoothing
from um2l.solvers.base import Budget, Solution
from um2l.solvers.paper.accelerated import Accelerated
from um2l.solvers.paper.coding import CODINGS, by_intersection, log_codes
from um2l.solvers.paper.proximal import Point, ProximalSolver, finished, has_stalled

_PATIENCE = 10
_NARROWING = 3


@dataclass(frozen=True)
class Alternating(ProximalSolver):
    """`coding` clusters the items for the first assignment, and `steps_per_round` is the most
    steps between two assignments. `projection` is explained at `ProximalStep`.
    """

    name: ClassVar[str] = "alternating"

    coding: str = "kmeans"
    steps_per_round: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("The solver's coding", self.coding, CODINGS)
        check_count("The solver's steps_per_round", self.steps_per_round)

    def check(self, parts: Parts, rank: int | str, is_sparse: bool) -> None:
        super().check(parts, rank, is_sparse)
        if is_sparse and self.coding == "gmm":
            raise ValueError(
                "solver='alternating' cannot do coding='gmm' on sparse features. Use "
                "coding='kmeans', or dense features."
            )

    def solve(
        self,
        objective: Objective,
        start: Solution,
        budget: Budget,
        rng: np.random.Generator,
        warm: bool = False,
    ) -> Solution:
        best, assigned = self._begin(objective, start, rng, warm)
        descent = Accelerated(objective, best, self.projection)
        lowest, stages = descent.hard_objective(), _stages(objective, len(best.entries), budget.tol)
        close = objective.constraints.close_weights > 0
        history: list[float] = []
        converged = False
        while not (converged or len(history) >= budget.max_iter or budget.out_of_time):
            left = budget.max_iter - len(history)
            steps = -(-left // min(len(stages), 3))
            if assigned is not None:
                steps = min(left, self.steps_per_round)
            # The sharper the hinge, the longer momentum takes to build up.
            corner = max(objective.parts.loss.corner, stages[0].corner)
            patience = round(_PATIENCE / corner ** (1 / 3))
            before, values, stalled = lowest, [], False
            for value in islice(descent.descend(stages[0], assigned), steps):
                # What was descended has rounded kinks and a fixed assignment; this has neither.
                if (hard := descent.hard_objective()) <= lowest:
                    best, lowest = descent.current.point, hard
                history.append(lowest)
                values.append(value)
                budget.on_step(best.solution)
                stalled = has_stalled(values, patience, budget.tol / _PATIENCE)
                if stalled or budget.out_of_time:
                    break
            if assigned is not None:
                nearest = objective.parts.similarity.deciding(descent.current.distances)
                settled = stalled and np.array_equal(nearest[close], assigned[close])
                idle = before - lowest <= len(values) * budget.tol * lowest
                stalled, assigned = settled or (idle and len(values) < left), nearest
            converged = stalled and len(stages) == 1 and not budget.out_of_time
            stages = stages[1:] or stages
        solution = replace(best.solution(), history=tuple(history), converged=converged)
        return finished(objective, solution, budget.tol)

    def _begin(
        self, objective: Objective, start: Solution, rng: np.random.Generator, warm: bool
    ) -> tuple[Point, Array | None]:
        """The first point, and each pair's metric where the similarity takes the nearest."""
        entries, graph = entries_of(start.metrics), objective.graph
        similarity = objective.parts.similarity
        if len(entries) == 1 or not similarity.takes_nearest:
            return Point(entries, start.threshold), None
        if warm:
            assigned = similarity.deciding(start.metrics.squared_distances(graph))
            return Point(entries, start.threshold), assigned
        # From equal metrics, only the codes decide which reason goes where.
        entries[:] = entries.mean(axis=0)
        codes = log_codes(graph.features, len(entries), self.coding, rng)
        return Point(entries, start.threshold), by_intersection(codes, graph.pairs)


def _stages(objective: Objective, n_metrics: int, tol: float) -> list[Smoothing]:
    """Backtracking stalls at a convex kink, so each is rounded, less in every round."""
    soft_minimum = n_metrics > 1 and objective.parts.similarity.far_needs_rounding
    if not soft_minimum and objective.parts.loss.corner > 0:
        return [Smoothing()]
    widths = [1.0]
    while widths[-1] > 3 * np.sqrt(max(tol, 1e-10)):
        widths.append(widths[-1] / _NARROWING)
    return [Smoothing(width if soft_minimum else 0.0, width) for width in widths]
