"""Solvers by name."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from um2l.solvers.annealed import Annealed
from um2l.solvers.base import Solver
from um2l.solvers.paper.alternating import Alternating
from um2l.solvers.paper.stochastic import Stochastic

SOLVERS: dict[str, Any] = {
    "annealed": Annealed,
    "alternating": Alternating,
    "stochastic": Stochastic,
}


def make_solver(name: str, options: Mapping[str, Any]) -> Solver:
    known = [field.name for field in fields(SOLVERS[name])]
    for option in options:
        if option not in known:
            raise ValueError(
                f"solver={name!r} has no option {option!r}; it takes {', '.join(known)}."
            )
    solver: Solver = SOLVERS[name](**options)
    return solver
