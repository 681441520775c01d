"""Accelerated proximal gradient with backtracking (Beck and Teboulle, 2009)."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.linear import LinearLoss
from um2l.model.objective import Objective, Smoothing
from um2l.solvers.paper.proximal import Point, ProximalStep, threshold_mobility

_GROWTH, _SHRINKAGE = 1.15, 0.5
_MOST_BACKTRACKS = 60
_ROUNDS_AFTER_FAILURE = 8


class Iterate(NamedTuple):
    """A point, its pairs' distances and its penalty, alpha included."""

    point: Point
    distances: Array
    penalty: float


class Accelerated:
    """Descends one smooth problem after another, remembering the length of its step."""

    def __init__(self, objective: Objective, start: Point, projection: str) -> None:
        self._loss = LinearLoss.of(objective, start.entries)
        self._prox = ProximalStep(objective.parts.penalty, projection)
        self._alpha = objective.parts.alpha
        self._mobility = threshold_mobility(objective)
        self._noise = 2 * float(np.finfo(objective.graph.dtype).eps)
        self._length = 1.0
        self._follows = objective.learns_threshold
        self._centre: Array | None = None
        self.current = self._measured(start)

    def hard_objective(self) -> float:
        point, distances, penalty = self.current
        return self._loss.terms(distances, point.threshold).value + penalty

    def descend(self, smoothing: Smoothing, assigned: Array | None) -> Iterator[float]:
        """Step for ever, yielding this problem's value. A step that would raise it is not taken."""
        point, distances, penalty = previous = self.current
        value = self._loss.terms(distances, point.threshold, smoothing, assigned).value + penalty
        speed, rounds = 1.0, 1
        while True:
            if speed == 1 and self._follows:
                self._recentre(smoothing, assigned)
            faster = (1 + np.sqrt(1 + 4 * speed**2)) / 2
            ahead, distances = _extrapolated(self.current, previous, float((speed - 1) / faster))
            trial, loss = self._step(ahead, distances, smoothing, assigned, rounds)
            previous = self.current
            if loss + trial.penalty <= value:
                self.current, value, speed, rounds = trial, loss + trial.penalty, faster, 1
            else:
                # Momentum overshot or, without any, the proximal step was too rough.
                speed, rounds = 1.0, _ROUNDS_AFTER_FAILURE
            yield value

    def _step(
        self,
        origin: Point,
        distances: Array,
        smoothing: Smoothing,
        assigned: Array | None,
        rounds: int,
    ) -> tuple[Iterate, float]:
        """The longest step tried under which the loss stays below its quadratic model."""
        here = self._loss.terms(distances, origin.threshold, smoothing, assigned)
        gradient = self._loss.gradient(here.slopes)
        centre, mobility = self._centre, self._mobility
        direction = gradient
        if centre is not None:
            direction, mobility = gradient + here.threshold_slope * centre, mobility / len(centre.T)
        self._length = min(self._length * _GROWTH, 1e12)
        for _ in range(_MOST_BACKTRACKS):
            length = self._length
            entries = self._prox(origin.entries - length * direction, length * self._alpha, rounds)
            move = entries - origin.entries
            carried = 0.0 if centre is None else float(np.vdot(centre, move))
            threshold = origin.threshold + carried - length * mobility * here.threshold_slope
            threshold = max(threshold, 0.0)
            trial = self._measured(Point(entries, threshold))
            loss = self._loss.terms(trial.distances, threshold, smoothing, assigned).value
            shift = threshold - origin.threshold
            linear = np.vdot(gradient, move) + here.threshold_slope * shift
            square = np.vdot(move, move) + (shift - carried) ** 2 / (mobility or 1)
            if loss <= here.value * (1 + self._noise) + linear + square / (2 * length):
                break
            self._length *= _SHRINKAGE
        if threshold == 0:
            # At its bound the threshold cannot follow, and a step that counts on it goes astray.
            self._follows, self._centre = False, None
        return trial, loss

    def _recentre(self, smoothing: Smoothing, assigned: Array | None) -> None:
        """Let the threshold follow the mean distance of the pairs that still have a loss.

        Otherwise any change of scale moves every margin at once, which keeps all steps short.
        """
        point, distances, _ = self.current
        forces = np.abs(self._loss.terms(distances, point.threshold, smoothing, assigned).slopes)
        if forces.any():
            self._centre = self._loss.gradient(forces / forces.sum())

    def _measured(self, point: Point) -> Iterate:
        penalty = self._alpha * self._prox.penalty(point.entries)
        return Iterate(point, self._loss.distances(point.entries), penalty)


def _extrapolated(current: Iterate, previous: Iterate, momentum: float) -> tuple[Point, Array]:
    """Distances are linear in the entries, so the point ahead needs no measuring."""

    def ahead(now: Any, before: Any) -> Any:
        return now + momentum * (now - before)

    point = Point(*map(ahead, current.point, previous.point, strict=True))
    return point, ahead(current.distances, previous.distances)
