"""Probes of the symmetric l2,1 proximal step alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from um2l.experiments.records import Tree
from um2l.kernels.arrays import Array
from um2l.model.penalties import L21, Trace
from um2l.model.reweighted import reweight, reweighted_prox
from um2l.solvers.paper.iterative_projection import project

Kernel = Callable[[Array, float, float, int], Array]
KERNELS: dict[str, Kernel] = {"reweighted": reweight, "projection": project}
_CURVE_LENGTH = 15
# One call is too short for the processor's clock.
_CALLS_PER_REPEAT = 20


def prox_objective(found: Array, matrix: Array, strength: float) -> float:
    return float(((found - matrix) ** 2).sum() / 2 + strength * np.linalg.norm(found, axis=1).sum())


def excess(kernel: Kernel, matrix: Array, strength: float) -> Callable[[int], float]:
    """The share by which the objective is above its minimum, after a number of iterations."""
    least = prox_objective(reweighted_prox(matrix, strength), matrix, strength)
    return lambda n: prox_objective(kernel(matrix, strength, 0.0, n), matrix, strength) / least - 1


@dataclass(frozen=True)
class ProxRace:
    """Both methods, each for the fewest iterations that bring it within `accuracy`."""

    strengths: Sequence[float] = (1, 3, 6, 9)
    accuracy: float = 1e-6
    repeats: int = 10

    def run(self, given: Tree) -> Tree:
        matrices, curves, measures = given["matrices"], {}, {}
        for name, method in product(("small", "even"), KERNELS):
            after = excess(KERNELS[method], matrices[name], 1.0)
            curves[f"{len(matrices[name])} {method}"] = np.array(
                [after(n) for n in range(1, _CURVE_LENGTH + 1)]
            )
        for name, strength in product(("even", "uneven"), self.strengths):
            for measure, value in self._race(matrices[name], float(strength)).items():
                measures[f"{measure}:{name}:{strength:g}"] = value
        return {"curves": curves, "measures": measures}

    def _race(self, matrix: Array, strength: float) -> dict[str, float]:
        needed = {}
        for method, kernel in KERNELS.items():
            after = excess(kernel, matrix, strength)
            needed[method] = next(n for n in count(1) if after(n) <= max(self.accuracy, 1e-12))
        times: dict[str, list[float]] = {method: [] for method in KERNELS}
        # In turns, so that both meet the same load on the machine.
        for _, (method, kernel) in product(range(self.repeats), KERNELS.items()):
            start = time.process_time()
            for _ in range(_CALLS_PER_REPEAT):
                kernel(matrix, strength, 0.0, needed[method])
            times[method].append((time.process_time() - start) / _CALLS_PER_REPEAT)
        seconds = {method: float(np.median(taken)) for method, taken in times.items()}
        return {
            **{f"iterations_{method}": float(n) for method, n in needed.items()},
            **{f"ms_{method}": 1000 * value for method, value in seconds.items()},
            "ratio": seconds["projection"] / seconds["reweighted"],
        }


@dataclass(frozen=True)
class Deferral:
    """Theorem 2: `steps` proximal steps in a row, against one with their summed strength."""

    steps: int = 10
    strengths: Sequence[float] = (0.5, 1, 2)

    def run(self, given: Tree) -> Tree:
        matrices = given["matrices"]["small"][None]
        proxes: dict[str, tuple[Callable[[Array, float], Array], Array]] = {
            "diagonal": (L21().diagonal_prox, np.abs(matrices[0])),
            "trace": (Trace().prox, matrices),
            "l21": (L21().prox, matrices),
        }
        measures = {}
        for (name, (prox, start)), strength in product(proxes.items(), self.strengths):
            stepwise = start
            for _ in range(self.steps):
                stepwise = prox(stepwise, strength / self.steps)
            gap = np.abs(stepwise - prox(start, strength)).max()
            measures[f"deferral_gap:{name}:{strength:g}"] = float(gap)
        return {"measures": measures}
