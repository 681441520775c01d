"""Solvers of the one objective, and two ways to take the symmetric l2,1 proximal step."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from um2l.model.reweighted import reweighted_prox
    from um2l.solvers.iterative_projection import iterative_projection_prox

__all__ = ["iterative_projection_prox", "reweighted_prox"]

_MODULE_OF = {
    "iterative_projection_prox": "um2l.solvers.iterative_projection",
    "reweighted_prox": "um2l.model.reweighted",
}


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
