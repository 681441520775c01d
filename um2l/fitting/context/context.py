"""The second stage of a link model, as a fit leaves it."""

from dataclasses import dataclass
from typing import Any

from um2l.fitting.context.curves import Curves
from um2l.kernels.arrays import Array


@dataclass(frozen=True)
class Context:
    """`rivals` reads a pair's log odds by its columns, and its leads over rival matches.

    `network` reads those and what the known links say, for pairs of the `seen` training items.
    These have their `profiles`, and `middle` is their links' median log odds by the columns.
    Items with no features have only the network to go by.

    For the groups, `chances` has each known link's under the first stage, with nothing that it
    taught, and `total` their sum over all pairs.

    The known links showed that sorting finds the matches in tables of up to `sorted_up_to` rows.
    """

    rivals: Curves | None = None
    network: Curves | None = None
    seen: Array | None = None
    profiles: Array | None = None
    has_features: bool = True
    middle: float = 0.0
    chances: Array | None = None
    total: float = 1.0
    sorted_up_to: int = 0

    def to_tree(self) -> dict[str, Any]:
        return {
            name: vars(value) if isinstance(value, Curves) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Context:
        curves: dict[str, Any] = {
            name: Curves(**tree[name]) for name in ("rivals", "network") if tree[name]
        }
        return cls(**tree | curves)
