"""Pairs and triplets in one form: a distance that should be small and one that should be large."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from um2l.kernels.arrays import Array, spans
from um2l.kernels.simd import WIDTH

PAIRS_PER_BLOCK = 16_384


@dataclass(frozen=True)
class Block:
    """Constraints that need only the pairs in `span`, so that one thread can serve them.

    `close` and `far` count from the start of the span. One past its end is the threshold: a
    link has the threshold as its far side, and a non-link as its close side.

    Each entry is a fan of constraints, all of its weight: one close pair against `widths`
    consecutive far ones, at most `WIDTH`. A fan of several never includes the threshold.
    """

    span: slice
    close: Array
    far: Array
    weights: Array
    widths: Array

    @classmethod
    def of(
        cls, span: slice, close: Array, far: Array, weights: Array, widths: Array | None = None
    ) -> Block:
        widths = np.ones(len(weights), np.uint8) if widths is None else widths.astype(np.uint8)
        return cls(span, close.astype(np.uint32), far.astype(np.uint32), weights, widths)

    def unfolded(self) -> Block:
        """The same constraints, with an entry each."""
        fans, offsets = np.nonzero(np.arange(WIDTH) < self.widths[:, None])
        return Block.of(self.span, self.close[fans], self.far[fans] + offsets, self.weights[fans])


@dataclass(frozen=True)
class Constraints:
    """Weighted constraints over `pairs`, (p, 2) item positions. The weights sum to one."""

    pairs: Array
    blocks: tuple[Block, ...]
    has_threshold: bool

    @classmethod
    def from_pairs(cls, pairs: Array, links: Array, weights: Array | None = None) -> Constraints:
        weights = _normalised(weights, len(pairs))
        parts = []
        for rows in _rows_by_first_item(pairs):
            distinct, slots = _distinct(pairs[rows])
            close = np.where(links[rows], slots, len(distinct))
            far = np.where(links[rows], len(distinct), slots)
            parts.append((distinct, close, far, weights[rows]))
        return cls._joined(parts, has_threshold=True)

    @classmethod
    def from_triplets(cls, triplets: Array, weights: Array | None = None) -> Constraints:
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
    ) -> Constraints:
        """Every (anchor, target, impostor) triplet, or the links and non-links that they name.

        `targets` and `impostors` have a row per anchor, padded with -1. No triplet is spelled
        out as items: 3 + 10 pairs serve an anchor's 30.
        """
        others = np.hstack([targets, impostors])
        n_targets, parts = targets.shape[1], []
        for rows in spans(len(anchors), max(1, PAIRS_PER_BLOCK // others.shape[1])):
            found = others[rows] >= 0
            pairs = np.column_stack([anchors[rows].repeat(found.sum(axis=1)), others[rows][found]])
            slots = found.cumsum(dtype=np.int32).reshape(found.shape) - 1
            if as_pairs:
                is_target = np.arange(others.shape[1]) < n_targets
                close = np.where(is_target, slots, len(pairs))[found]
                far = np.where(is_target, len(pairs), slots)[found]
                parts.append((pairs, close, far, np.ones(len(close), int)))
            else:
                parts.append((pairs, *_fans(found, slots, n_targets)))
        weight = 1 / max(1, sum(widths.sum() for *_, widths in parts))
        return cls._joined(
            [(*part, np.full(len(widths), weight), widths) for *part, widths in parts], as_pairs
        )

    @classmethod
    def _joined(cls, parts: Sequence[tuple[Array, ...]], has_threshold: bool) -> Constraints:
        blocks, start = [], 0
        for pairs, *fans in parts:
            span = slice(start, start + len(pairs))
            blocks.append(Block.of(span, *fans))
            start = span.stop
        all_pairs = np.vstack([part[0] for part in parts])
        return cls(np.ascontiguousarray(all_pairs, np.uint32), tuple(blocks), has_threshold)

    def __len__(self) -> int:
        return sum(int(block.widths.sum()) for block in self.blocks)

    @cached_property
    def close_weights(self) -> Array:
        """For each pair, the weight of the constraints that want it close."""
        return np.concatenate(
            [
                np.bincount(b.close, b.weights * b.widths, b.span.stop - b.span.start + 1)[:-1]
                for b in self.blocks
            ]
        )


def _fans(found: Array, slots: Array, n_targets: int) -> tuple[Array, Array, Array]:
    """Close slots, far slots and widths: each target against its anchor's impostors."""
    firsts = np.arange(n_targets, found.shape[1], WIDTH)
    widths = np.add.reduceat(found, firsts, axis=1, dtype=np.uint8)[:, :, None]
    sides = np.broadcast_arrays(slots[:, None, :n_targets], slots[:, firsts, None], widths)
    kept = found[:, None, :n_targets] & (widths > 0)
    return sides[0][kept], sides[1][kept], sides[2][kept]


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
