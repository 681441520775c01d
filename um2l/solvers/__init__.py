"""Solvers of the one objective, and two ways to take the symmetric l2,1 proximal step."""

from typing import TYPE_CHECKING

from um2l.lazy import on_first_use

if TYPE_CHECKING:
    from um2l.model.reweighted import reweighted_prox
    from um2l.solvers.paper.iterative_projection import iterative_projection_prox

__all__ = ["iterative_projection_prox", "reweighted_prox"]

_MODULE_OF = {
    "iterative_projection_prox": "um2l.solvers.paper.iterative_projection",
    "reweighted_prox": "um2l.model.reweighted",
}
__getattr__ = on_first_use(__name__, _MODULE_OF)
