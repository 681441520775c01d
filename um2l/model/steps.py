"""How the two items of each pair differ, comparison by comparison, laid out for the kernels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from um2l.kernels.arrays import Array, spans
from um2l.kernels.likelihood import copy_pairs, fill_odds
from um2l.kernels.packed import PACK, QUARTET, empty_packs
from um2l.kernels.threads import in_parallel
from um2l.model.reasons import Reasons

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
    def of(cls, reasons: Reasons, offsets: Array) -> Quartets:
        assert reasons.rank in (0, QUARTET)
        count, size = len(reasons), reasons.parameters.shape[2]
        parameters = reasons.parameters * (reasons.parameters**2 > _NEGLIGIBLE_WEIGHT)
        rows = np.zeros((-(-count // QUARTET) * QUARTET + count * reasons.rank, size), np.float32)
        rows[:count] = parameters[:, 0] ** 2
        rows[len(rows) - count * reasons.rank :] = parameters[:, 1:].reshape(-1, size)
        quartets = rows.reshape(-1, QUARTET, size)
        used = (quartets != 0).sum(axis=1) > 0
        columns = np.argsort(~used, axis=1, kind="stable").astype(np.uint32)
        biases = reasons.biases + rows[:count] @ offsets
        return cls(quartets, columns, used.sum(axis=1), biases.astype(np.float32))


def by_parameters(by_quartets: Array, by_biases: Array, reasons: Reasons, offsets: Array) -> Array:
    """From the derivatives by the projections and the biases of `Quartets`."""
    count, rank, size = len(reasons), reasons.rank, reasons.parameters.shape[2]
    rows = by_quartets.reshape(-1, size)
    by_diagonal = (rows[:count] + by_biases[:, None] * offsets)[:, None] * reasons.parameters[:, :1]
    by_low_rank = rows[len(rows) - count * rank :].reshape(count, rank, size)
    return 2 * np.concatenate([by_diagonal, by_low_rank], axis=1)


@dataclass(frozen=True)
class Steps:
    """`packs` is (packs, comparisons, PACK), and zero past the last pair.

    A comparison is the square of its step. Only steps that are `signed` can be combined.
    Comparisons count from their `offsets`, or a weight on one that is seldom small would have to
    move in step with the bias.
    """

    packs: Array
    signed: Array
    offsets: Array
    n_pairs: int

    @classmethod
    def of(
        cls, steps_of: Callable[[slice], Array], n_pairs: int, signed: Array, offsets: Array
    ) -> Steps:
        """`steps_of` gives a block of pairs as (comparisons, pairs)."""
        packs = empty_packs(n_pairs, len(signed), np.dtype(np.float32))
        steps = cls(packs, signed, offsets, n_pairs)

        def fill(block: slice) -> None:
            values = steps_of(block)
            for start in range(0, values.shape[1], PACK):
                part = values[:, start : start + PACK]
                steps.packs[(block.start + start) // PACK, :, : part.shape[1]] = part

        in_parallel(fill, steps.blocks)
        return steps

    @cached_property
    def blocks(self) -> list[slice]:
        """Pairs for one thread each, in whole packs."""
        return [
            slice(packs.start * PACK, min(packs.stop * PACK, self.n_pairs))
            for packs in spans(len(self.packs), _PACKS_PER_BLOCK)
        ]

    def comparisons(self, chosen: Array) -> Array:
        """Their steps, (pairs, chosen)."""
        return (
            self.packs[:, chosen]
            .transpose(0, 2, 1)
            .reshape(len(self.packs) * PACK, -1)[: self.n_pairs]
        )

    def take(self, kept: Array) -> Steps:
        rows = np.flatnonzero(kept).astype(np.uint32)
        packs = empty_packs(len(rows), len(self.signed), self.packs.dtype)
        copy_pairs(self.packs, *np.divmod(rows, PACK), packs)
        return Steps(packs, self.signed, self.offsets, len(rows))

    def odds(self, reasons: Reasons) -> Array:
        """What each reason adds to each pair's odds, (K, p)."""
        model = tuple(Quartets.of(reasons, self.offsets))
        odds = np.empty((len(reasons), self.n_pairs), np.float32)
        in_parallel(lambda at: fill_odds(self.packs, at.start, at.stop, model, odds), self.blocks)
        return odds
