"""Mini-batches of an objective's constraints, each an objective of its own."""

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.constraints import Block, Constraints
from um2l.model.graph import PairGraph
from um2l.model.objective import Objective


class Batches:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        blocks = [block.unfolded() for block in objective.constraints.blocks]
        self.weights = np.concatenate([block.weights for block in blocks])
        self._cumulative = self.weights.cumsum()
        # Each constraint's close and far pair among all the pairs; -1 is the threshold.
        self._sides = np.hstack([_sides(block) for block in blocks])

    def __len__(self) -> int:
        return len(self.weights)

    def draw(self, size: int, rng: np.random.Generator) -> Objective:
        """Constraints drawn by weight, whose mean loss is an unbiased estimate of the whole."""
        # One from each equal slice of the weight: never noisier than independent draws.
        places = (np.arange(size) + rng.random(size)) / size
        chosen = self._cumulative[:-1].searchsorted(places, side="right")
        return self.take(chosen, np.full(size, 1 / size))

    def take(self, chosen: Array, weights: Array) -> Objective:
        whole, sides = self.objective, self._sides[:, chosen]
        is_pair = sides >= 0
        pairs = whole.graph.pairs[sides[is_pair]]
        slots = np.full(sides.shape, len(pairs), np.uint32)
        slots[is_pair] = np.arange(len(pairs))
        block = Block.of(slice(0, len(pairs)), slots[0], slots[1], weights)
        constraints = Constraints(pairs, (block,), whole.constraints.has_threshold)
        return Objective(PairGraph(whole.graph.features, pairs), constraints, whole.parts)


def _sides(block: Block) -> Array:
    sides = np.array([block.close, block.far], np.int64) + block.span.start
    return np.where(sides == block.span.stop, -1, sides)
