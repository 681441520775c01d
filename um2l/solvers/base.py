"""What every solver takes and returns."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.metrics import Metrics
from um2l.model.objective import Objective, Parts


@dataclass(frozen=True)
class Stream:
    """All that a stochastic run needs to go on: its iterate, their average, and its step."""

    entries: Array
    threshold: float
    mean_entries: Array
    mean_threshold: float
    step_size: float
    mobility: float
    n_steps: int = 0


@dataclass(frozen=True)
class Solution:
    """Metrics and threshold. `objective` is hard; `history` has what each iteration minimised."""

    metrics: Metrics
    threshold: float = 0.0
    objective: float = math.nan
    history: tuple[float, ...] = ()
    converged: bool = False
    stream: Stream | None = None


@dataclass(frozen=True)
class Budget:
    """When to stop. `deadline` is on the clock of `time.monotonic`.

    `on_step` hears of every iteration; its argument builds the current metrics and threshold.
    """

    max_iter: int = 1000
    tol: float = 1e-4
    deadline: float = math.inf
    on_step: Callable[[Callable[[], Solution]], object] = field(default=lambda current: None)

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline


class Solver(ABC):
    """A frozen dataclass whose fields are the estimators' `solver_options`."""

    #: Whether it works on d x d matrices (or diagonals), and so cannot bound the rank.
    needs_full_rank: ClassVar[bool] = False

    def check(self, parts: Parts, rank: int | str, is_sparse: bool) -> None:  # noqa: B027
        """Raise a ValueError that names any part this solver cannot do. Most do them all."""

    @abstractmethod
    def solve(
        self,
        objective: Objective,
        start: Solution,
        budget: Budget,
        rng: np.random.Generator,
        warm: bool = False,
    ) -> Solution:
        """Minimise from `start`. If `warm`, it solved a nearby problem: keep its assignment."""
