"""How the two items of each pair differ, column by column, laid out for the search's loops."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from um2l.fitting.search import kernels
from um2l.fitting.search.reasons import Reasons
from um2l.kernels.arrays import Array, spans
from um2l.kernels.packed import PACK, QUARTET, empty_packs
from um2l.kernels.threads import in_parallel

_PACKS_PER_BLOCK = 24
# Smaller coefficients move no distance in float32, and their products could turn subnormal.
_NEGLIGIBLE_WEIGHT = 1e-14


class Quartets(NamedTuple):
    """Reasons as the loops read them. Quartet q uses the first `counts[q]` of `columns[q]`."""

    rows: Array
    columns: Array
    counts: Array
    biases: Array

    @classmethod
    def of(cls, reasons: Reasons) -> "Quartets":
        assert reasons.rank in (0, QUARTET)
        count, size = len(reasons), reasons.parameters.shape[2]
        parameters = reasons.parameters * (reasons.parameters**2 > _NEGLIGIBLE_WEIGHT)
        rows = np.zeros((-(-count // QUARTET) * QUARTET + count * reasons.rank, size), np.float32)
        rows[:count] = parameters[:, 0] ** 2
        rows[len(rows) - count * reasons.rank :] = parameters[:, 1:].reshape(-1, size)
        quartets = rows.reshape(-1, QUARTET, size)
        used = (quartets != 0).sum(axis=1) > 0
        columns = np.argsort(~used, axis=1, kind="stable").astype(np.uint32)
        return cls(quartets, columns, used.sum(axis=1), reasons.biases.astype(np.float32))


def by_parameters(by_quartets: Array, reasons: Reasons) -> Array:
    """From the derivatives by the projections of `Quartets.of(reasons)`."""
    count, rank, size = len(reasons), reasons.rank, reasons.parameters.shape[2]
    rows = by_quartets.reshape(-1, size)
    by_diagonal = rows[:count, None] * reasons.parameters[:, :1]
    by_low_rank = rows[len(rows) - count * rank :].reshape(count, rank, size)
    return 2 * np.concatenate([by_diagonal, by_low_rank], axis=1)


@dataclass(frozen=True)
class Steps:
    """`packs` is (packs, columns, PACK), and zero past the last pair.

    A column of categories counts once, by the length of the step: with a weight for each category,
    a reason could memorise items. Only columns that are `signed` can be combined with others.
    """

    packs: Array
    signed: Array
    n_pairs: int

    @classmethod
    def between(cls, points: Array, pairs: Array, sources: Array) -> "Steps":
        """`sources` names the column of each feature: sorted, from zero, with no gap."""
        sizes = np.bincount(sources)
        edges = np.append(0, sizes.cumsum()).astype(np.uint32)
        points = np.ascontiguousarray(points, np.float32)
        pairs = np.ascontiguousarray(pairs, np.uint32)
        steps = cls(empty_packs(len(pairs), len(sizes), points.dtype), sizes == 1, len(pairs))

        def fill(block: slice) -> None:
            packs = steps.packs[block.start // PACK : -(-block.stop // PACK)]
            kernels.fill_packs(points, pairs[block], edges, packs)

        in_parallel(fill, steps.blocks)
        return steps

    @property
    def n_columns(self) -> int:
        return len(self.signed)

    @cached_property
    def blocks(self) -> list[slice]:
        """Pairs for one thread each, in whole packs."""
        return [
            slice(packs.start * PACK, min(packs.stop * PACK, self.n_pairs))
            for packs in spans(len(self.packs), _PACKS_PER_BLOCK)
        ]

    def column(self, column: int | np.integer) -> Array:
        return self.packs[:, column].ravel()[: self.n_pairs]

    def take(self, kept: Array) -> "Steps":
        rows = np.flatnonzero(kept).astype(np.uint32)
        packs = empty_packs(len(rows), self.n_columns, self.packs.dtype)
        kernels.copy_pairs(self.packs, *np.divmod(rows, PACK), packs)
        return Steps(packs, self.signed, len(rows))

    def odds(self, reasons: Reasons) -> Array:
        """What each reason adds to each pair's odds, (K, p)."""
        model, odds = (
            tuple(Quartets.of(reasons)),
            np.empty((len(reasons), self.n_pairs), np.float32),
        )
        in_parallel(
            lambda block: kernels.fill_odds(self.packs, block.start, block.stop, model, odds),
            self.blocks,
        )
        return odds
