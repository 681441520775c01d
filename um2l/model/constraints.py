"""Pairs and triplets in one form: a distance that should be small and one that should be large."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from um2l.model.arrays import Array, spans

PAIRS_PER_BLOCK = 16_384


@dataclass(frozen=True)
class Block:
    """Constraints that need only the pairs in `span`, so that one thread can serve them.

    `close` and `far` count from the start of the span. One past its end is the threshold: a
    link has the threshold as its far side, and a non-link as its close side.
    """

    span: slice
    close: Array
    far: Array
    weights: Array


@dataclass(frozen=True)
class Constraints:
    """Weighted constraints over `pairs`, (p, 2) item positions. The weights sum to one."""

    pairs: Array
    blocks: tuple[Block, ...]
    has_threshold: bool

    @classmethod
    def from_pairs(cls, pairs: Array, links: Array, weights: Array | None = None) -> "Constraints":
        weights = _normalised(weights, len(pairs))
        parts = []
        for rows in _rows_by_first_item(pairs):
            distinct, slots = _distinct(pairs[rows])
            close = np.where(links[rows], slots, len(distinct))
            far = np.where(links[rows], len(distinct), slots)
            parts.append((distinct, close, far, weights[rows]))
        return cls._joined(parts, has_threshold=True)

    @classmethod
    def from_triplets(cls, triplets: Array, weights: Array | None = None) -> "Constraints":
        """Rows of `triplets` are (anchor, closer, farther)."""
        weights = _normalised(weights, len(triplets))
        parts = []
        for rows in _rows_by_first_item(triplets):
            distinct, slots = _distinct(np.vstack([triplets[rows, :2], triplets[rows, ::2]]))
            parts.append((distinct, slots[: len(rows)], slots[len(rows) :], weights[rows]))
        return cls._joined(parts, has_threshold=False)

    @classmethod
    def from_neighbors(
        cls, anchors: Array, targets: Array, impostors: Array, as_pairs: bool = False
    ) -> "Constraints":
        """Every (anchor, target, impostor) triplet, or the links and non-links that they name.

        `targets` and `impostors` have a row per anchor, padded with -1. No triplet is spelled
        out as items: 3 + 10 pairs serve an anchor's 30.
        """
        others = np.hstack([targets, impostors])
        n_targets = targets.shape[1]
        by_target = np.arange(n_targets).repeat(impostors.shape[1])
        by_impostor = np.tile(np.arange(n_targets, others.shape[1]), n_targets)
        parts = []
        for rows in spans(len(anchors), max(1, PAIRS_PER_BLOCK // others.shape[1])):
            found = others[rows] >= 0
            pairs = np.column_stack([anchors[rows].repeat(found.sum(axis=1)), others[rows][found]])
            slots = found.cumsum(dtype=np.int32).reshape(found.shape) - 1
            if as_pairs:
                is_target = np.arange(others.shape[1]) < n_targets
                close = np.where(is_target, slots, len(pairs))[found]
                far = np.where(is_target, len(pairs), slots)[found]
            else:
                both = found.take(by_target, axis=1) & found.take(by_impostor, axis=1)
                close, far = (slots.take(side, axis=1)[both] for side in (by_target, by_impostor))
            parts.append((pairs, close, far))
        weight = 1 / max(1, sum(len(close) for _, close, _ in parts))
        return cls._joined([(*part, np.full(len(part[1]), weight)) for part in parts], as_pairs)

    @classmethod
    def _joined(
        cls, parts: list[tuple[Array, Array, Array, Array]], has_threshold: bool
    ) -> "Constraints":
        blocks, start = [], 0
        for pairs, close, far, weights in parts:
            span = slice(start, start + len(pairs))
            blocks.append(Block(span, close.astype(np.uint32), far.astype(np.uint32), weights))
            start = span.stop
        all_pairs = np.vstack([part[0] for part in parts])
        return cls(np.ascontiguousarray(all_pairs, np.uint32), tuple(blocks), has_threshold)

    def __len__(self) -> int:
        return sum(len(block.weights) for block in self.blocks)

    @cached_property
    def close_weights(self) -> Array:
        """For each pair, the weight of the constraints that want it close."""
        return np.concatenate(
            [
                np.bincount(block.close, block.weights, block.span.stop - block.span.start + 1)[:-1]
                for block in self.blocks
            ]
        )


def _normalised(weights: Array | None, count: int) -> Array:
    return np.full(count, 1 / count) if weights is None else weights / weights.sum(dtype=float)


def _rows_by_first_item(rows: Array) -> list[Array]:
    """Blocks of row numbers; rows of one anchor stay together, where they share pairs."""
    order = np.argsort(rows[:, 0], kind="stable")
    return [order[span] for span in spans(len(rows), PAIRS_PER_BLOCK)]


def _distinct(pairs: Array) -> tuple[Array, Array]:
    low, high = np.minimum(*pairs.T).astype(np.int64), np.maximum(*pairs.T).astype(np.int64)
    keys, slots = np.unique(low << 32 | high, return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), slots
