"""The paper's stochastic solver: a subgradient step on sampled constraints, then a proximal one.

Ye, Zhan, Si, Jiang and Zhou, NIPS 2016, Theorems 1 and 2; Duchi and Singer, JMLR 2009.
"""

import math
import warnings
from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from um2l.checks import check_count
from um2l.model.linear import LinearLoss, entries_of
from um2l.model.objective import Objective
from um2l.solvers.base import Budget, Solution, Stream
from um2l.solvers.paper.proximal import (
    Point,
    ProximalSolver,
    ProximalStep,
    finished,
    has_stalled,
    threshold_mobility,
    typical_gap,
)
from um2l.solvers.paper.sampling import Batches

# An iteration, after which the objective is looked at, has at least this many of each.
_STEPS, _CONSTRAINTS = 50, 500
_PATIENCE = 10
# Gains fall off so slowly that the last few multiples of `tol` would take most of the run.
_SLACK = 5
# Step s counts as s^3 in the average, which so forgets the start (Shamir and Zhang, 2013).
_RECENCY = 3
# In margins: a constraint moves its own by the step times its squared gap, squared.
_FIRST_STEP = 5.0
# The step that does best at first is seldom the one that does best in a long run.
_RETUNE_AT = (16, 32, 64, 128, 256, 512)
_FEWEST_FOR_TRIALS = 50
_TRIAL_ITERATIONS, _TRIAL_FACTOR, _MOST_TRIALS = 2, 3.0, 8
# A given step is too long if its trial ends so many times as high as that of the first step.
_OVERSHOOT = 2
_LONGEST_TRIED = 1e6  # in first steps; longer ones could overflow


@dataclass(frozen=True)
class Stochastic(ProximalSolver):
    """Step s takes `batch_size` constraints and has length `step_size` / sqrt(s). The proximal
    steps of `prox_every` steps are taken as one. `projection` is explained at `ProximalStep`.
    """

    name: ClassVar[str] = "stochastic"

    batch_size: int = 256
    step_size: float | str = "auto"
    prox_every: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("The solver's batch_size", self.batch_size)
        check_count("The solver's prox_every", self.prox_every)
        size = self.step_size
        if size != "auto" and not (isinstance(size, Real) and 0 < float(size) < math.inf):
            raise ValueError(f"step_size must be a positive number or 'auto'; got {size!r}.")

    def solve(
        self,
        objective: Objective,
        start: Solution,
        budget: Budget,
        rng: np.random.Generator,
        warm: bool = False,
    ) -> Solution:
        batches = Batches(objective)
        stream = self.begin(batches, start, budget, rng)
        descent = StochasticDescent(self, objective, stream)
        is_automatic = stream.step_size != self.step_size
        best = replace(start, objective=objective.value(start.metrics, start.threshold))
        history: list[float] = []
        lowest: list[float] = []
        converged = False
        while not (converged or len(history) >= budget.max_iter or budget.out_of_time):
            if is_automatic and len(history) in _RETUNE_AT:
                stream = self._tuned(descent.stream(), batches, len(history) // 4, budget, rng)
                descent = StochasticDescent(self, objective, stream)
            current = self._run(descent, batches, 1, budget, rng)
            best = current if current.objective <= best.objective else best
            history.append(current.objective)
            lowest.append(min([current.objective, *lowest[-1:]]))
            budget.on_step(descent.average.solution)
            # Noise hides a slow gain, so the longer the run, the further back it is judged.
            converged = has_stalled(lowest, max(_PATIENCE, len(lowest) // 3), _SLACK * budget.tol)
        solution = replace(
            best, history=tuple(history), converged=converged, stream=descent.stream()
        )
        return finished(objective, solution, budget.tol)

    def resume(
        self,
        objective: Objective,
        stream: Stream,
        emphasis: float,
        budget: Budget,
        rng: np.random.Generator,
    ) -> Solution:
        """Go on through each constraint of `objective` once; their mean weight is `emphasis`."""
        batches, descent = Batches(objective), StochasticDescent(self, objective, stream)
        weights = batches.weights * len(batches) * emphasis
        converged = True
        for chosen in np.array_split(
            rng.permutation(len(batches)), -(-len(batches) // self.batch_size)
        ):
            if budget.out_of_time:
                converged = False
                break
            # A short batch is noisier, and gets the shorter step that makes up for it.
            share = math.sqrt(len(chosen) / self.batch_size)
            descent.step(batches.take(chosen, weights[chosen] / len(chosen)), share)
            budget.on_step(descent.average.solution)
        descent.settle()
        entries, threshold = descent.average
        if objective.parts.penalty.shrinks_to_zero:
            # An average is never exactly zero, so it takes the iterate's zeros.
            entries = entries * (descent.point.entries != 0)
        found = _scored(objective, Point(entries, threshold))
        return replace(
            found, history=(found.objective,), converged=converged, stream=descent.stream()
        )

    def begin(
        self,
        batches: Batches,
        start: Solution,
        budget: Budget,
        rng: np.random.Generator,
        is_fitted: bool = False,
    ) -> Stream:
        """The state before the first step. "auto" takes the step size of the best short trial,
        unless `start` is a fitted model, which a long step would throw away. A given step that is
        far too long counts as "auto".
        """
        objective, entries = batches.objective, entries_of(start.metrics)
        mobility = threshold_mobility(objective)

        def at(step_size: float) -> Stream:
            return Stream(entries, start.threshold, entries, start.threshold, step_size, mobility)

        first = at(_FIRST_STEP * math.sqrt(self.batch_size) / typical_gap(objective) ** 2)
        if not isinstance(self.step_size, str):
            if not self._overshoots(float(self.step_size), first, batches, budget):
                return at(float(self.step_size))
            message = f"step_size={self.step_size:g} is far too long, so 'auto' took its place."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if is_fitted or len(batches) < _FEWEST_FOR_TRIALS:  # a long step memorises a few
            return first
        return self._tuned(first, batches, _TRIAL_ITERATIONS, budget, rng)

    def _overshoots(
        self, step_size: float, first: Stream, batches: Batches, budget: Budget
    ) -> bool:
        if step_size <= first.step_size:
            return False
        given = replace(first, step_size=min(step_size, _LONGEST_TRIED * first.step_size))
        long, short = (self._trial(stream, batches, 1, budget, 0) for stream in (given, first))
        return not long <= _OVERSHOOT * short

    def _trial(
        self, stream: Stream, batches: Batches, count: int, budget: Budget, seed: int
    ) -> float:
        descent = StochasticDescent(self, batches.objective, stream)
        return self._run(descent, batches, count, budget, np.random.default_rng(seed)).objective

    def _tuned(
        self, stream: Stream, batches: Batches, count: int, budget: Budget, rng: np.random.Generator
    ) -> Stream:
        """`stream` with the step size that does best over the next `count` iterations."""
        seed = int(rng.integers(2**63))
        best, lowest = stream, self._trial(stream, batches, count, budget, seed)
        for factor in (_TRIAL_FACTOR, 1 / _TRIAL_FACTOR):
            for _ in range(_MOST_TRIALS):
                candidate = replace(best, step_size=best.step_size * factor)
                value = self._trial(candidate, batches, count, budget, seed)
                if not value < lowest * (1 - 1e-3):
                    break
                best, lowest = candidate, value
            if best is not stream:
                break
        return best

    def _run(
        self,
        descent: StochasticDescent,
        batches: Batches,
        count: int,
        budget: Budget,
        rng: np.random.Generator,
    ) -> Solution:
        """Run `count` iterations, rounded up to whole proximal steps, and score the average."""
        steps = count * max(_STEPS, _CONSTRAINTS // self.batch_size)
        for _ in range(-(-steps // self.prox_every) * self.prox_every):
            if budget.out_of_time:
                break
            descent.step(batches.draw(self.batch_size, rng))
        descent.settle()
        return _scored(batches.objective, descent.average)


class StochasticDescent:
    """The iterate `point` and the running `average`, which is the model."""

    def __init__(self, solver: Stochastic, objective: Objective, stream: Stream) -> None:
        self.point = Point(stream.entries, stream.threshold)
        self.average = Point(stream.mean_entries, stream.mean_threshold)
        self.n_steps = stream.n_steps
        self._step_size, self._mobility = stream.step_size, stream.mobility
        self._prox = ProximalStep(objective.parts.penalty, solver.projection)
        self._alpha, self._prox_every = objective.parts.alpha, solver.prox_every
        self._deferred_steps, self._deferred_length = 0, 0.0

    def step(self, batch: Objective, share: float = 1.0) -> None:
        entries, threshold = self.point
        self.n_steps += 1
        length = share * self._step_size / math.sqrt(self.n_steps)
        loss = LinearLoss.of(batch, entries)
        terms = loss.terms(loss.distances(entries), threshold)
        self.point = Point(
            entries - length * loss.gradient(terms.slopes),
            max(threshold - length * self._mobility * terms.threshold_slope, 0.0),
        )
        self._deferred_steps += 1
        self._deferred_length += length
        if self._deferred_steps == self._prox_every:
            self.settle()

    def settle(self) -> None:
        """Take the proximal step that is owed, and count the result into the average."""
        if not self._deferred_steps:
            return
        entries = self._prox(self.point.entries, self._alpha * self._deferred_length)
        self.point, mean = Point(entries, self.point.threshold), self.average
        kept = (1 - self._deferred_steps / self.n_steps) ** (_RECENCY + 1)
        self.average = Point(
            entries + kept * (mean.entries - entries),
            self.point.threshold + kept * (mean.threshold - self.point.threshold),
        )
        self._deferred_steps, self._deferred_length = 0, 0.0

    def stream(self) -> Stream:
        return Stream(*self.point, *self.average, self._step_size, self._mobility, self.n_steps)


def _scored(objective: Objective, point: Point) -> Solution:
    solution = point.solution()
    return replace(solution, objective=objective.value(solution.metrics, solution.threshold))
