"""The state that `partial_fit` carries from batch to batch, and into a model file."""

from dataclasses import dataclass, fields
from typing import Any, Self

from um2l.kernels.arrays import Array
from um2l.solvers.base import Stream


@dataclass(frozen=True)
class Progress:
    """What one batch leaves for the next.

    `usage` is the weight of the close pairs that each metric has decided. `recent` has rows of
    (distance, is link, weight) to calibrate on. `links_only` says that no non-link was ever given.
    """

    stream: Stream | None
    n_seen: int
    total_weight: float
    usage: Array
    recent: Array
    links_only: bool = False

    def to_tree(self) -> dict[str, Any]:
        tree = {field.name: getattr(self, field.name) for field in fields(self)}
        return tree | {"stream": self.stream and vars(self.stream)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        stream: Any = tree["stream"] and Stream(**tree["stream"])
        return cls(**tree | {"stream": stream})
