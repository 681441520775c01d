"""What the paper's two solvers share: the proximal step, and the way a fit ends."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from um2l.checks import check_choice
from um2l.kernels.arrays import Array, squared_lengths
from um2l.model.linear import metrics_of
from um2l.model.objective import Objective, Parts
from um2l.model.penalties import Penalty, psd_part
from um2l.solvers.base import Solution, Solver
from um2l.solvers.pruning import drop_features

PROJECTIONS = ("exact", "each", "last")
_PAIRS_FOR_SCALE = 2048


class Point(NamedTuple):
    """The metrics' entries, (K, d, d) or (K, d), and the squared threshold."""

    entries: Array
    threshold: float

    def solution(self) -> Solution:
        return Solution(metrics_of(self.entries), self.threshold)


class ProximalStep:
    """A penalty's proximal step, kept PSD as `projection` says. Diagonals always are.

    "last" leaves the projection to the end, and "each" projects after the step. "exact" takes
    the step over the PSD cone itself. For l2,1 that has no closed form: Dykstra's method finds it,
    starting from the last call's multiplier, so that one round a call keeps up with a solver.
    """

    def __init__(self, penalty: Penalty, projection: str = "exact") -> None:
        self._penalty, self._projection = penalty, projection
        self.is_iterative = projection == "exact" and not penalty.projects_exactly
        self._multiplier: Array | float = 0.0

    def __call__(
        self, entries: Array, strength: float, rounds: int = 1, precise: bool = False
    ) -> Array:
        if entries.ndim == 2:
            return self._penalty.diagonal_prox(entries, strength)
        if self._projection == "last":
            return self._penalty.prox(entries, strength, precise)
        if not (self.is_iterative and strength):
            return self._penalty.projected_prox(entries, strength, precise)
        lift = strength * self._multiplier
        for _ in range(rounds):
            shrunk = self._penalty.prox(entries + lift, strength, precise)
            lowered = shrunk - lift
            projected = psd_part(lowered)
            lift = projected - lowered
        self._multiplier = lift / strength
        used = np.asarray(shrunk.any(axis=1))
        return projected * (used[:, :, None] & used[:, None, :])

    def penalty(self, entries: Array) -> float:
        if entries.ndim == 2:
            return self._penalty.evaluate(metrics_of(entries)).value
        return self._penalty.of_matrices(entries, psd=self._projection != "last")


@dataclass(frozen=True)
class ProximalSolver(Solver):
    """A solver that steps on the matrices themselves."""

    needs_full_rank: ClassVar[bool] = True
    name: ClassVar[str]

    projection: str = "exact"

    def __post_init__(self) -> None:
        check_choice("The solver's projection", self.projection, PROJECTIONS)

    def check(self, parts: Parts, rank: int | str, is_sparse: bool) -> None:
        if not isinstance(rank, str):
            raise ValueError(
                f"solver={self.name!r} works on whole matrices, so it cannot do rank={rank}. Use "
                "rank='full' (with penalty='trace' for a low rank), rank='diagonal', or "
                "solver='annealed'."
            )


def typical_gap(objective: Objective) -> float:
    """The pairs' mean squared Euclidean distance."""
    features, pairs = objective.graph.features, objective.graph.pairs
    first, second = pairs[:: len(pairs) // _PAIRS_FOR_SCALE + 1].T
    return float(squared_lengths(features[first] - features[second]).mean(dtype=float)) or 1.0


def threshold_mobility(objective: Objective) -> float:
    """How much longer the threshold's step is than the entries', for a like effect on margins."""
    if not objective.learns_threshold:
        return 0.0
    return typical_gap(objective) ** 2 / objective.graph.features.shape[1]


def finished(objective: Objective, solution: Solution, tol: float) -> Solution:
    """Zero the rows that averaging or projecting left near zero, and add the hard objective."""
    if objective.parts.penalty.drops_features(solution.metrics):
        solution = drop_features(objective, solution, tol)
    return replace(solution, objective=objective.value(solution.metrics, solution.threshold))


def has_stalled(values: list[float], window: int, tol: float) -> bool:
    """Whether the last `window` iterations gained less than `tol` of the value each."""
    if len(values) <= window:
        return False
    return bool(values[-1 - window] - values[-1] <= window * tol * np.abs(values[-1]))
