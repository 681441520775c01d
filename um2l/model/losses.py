"""Losses of a margin a: zero from a = 1 up, with slope -1 far below."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Loss:
    """A hinge whose corner is replaced by a parabola over the margins (1 - corner, 1)."""

    corner: float


LOSSES = {"smooth_hinge": Loss(corner=1.0), "hinge": Loss(corner=0.0)}
