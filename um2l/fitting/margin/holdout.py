"""Judging a model on pairs or triplets whose items the fit did not see."""

from dataclasses import dataclass

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_HELD_OUT_SHARE = 0.25
_MOST_ROWS = 40_000
_FEWEST_HELD_OUT = 5


@dataclass(frozen=True)
class Holdout:
    """`train` and `test` are rows of `judgements`. Every test row has an item new to training,
    which `owners` numbers.
    """

    judgements: Judgements
    train: Array
    test: Array
    owners: Array

    @classmethod
    def split(
        cls, judgements: Judgements, n_items: int, rng: np.random.Generator
    ) -> Holdout | None:
        """None where there are too few judgements to spare any."""
        rows = np.sort(rng.permutation(len(judgements))[:_MOST_ROWS])
        # A row is held out with its first item in a random order of the items.
        turns = rng.permutation(n_items)[judgements.rows[rows]].min(axis=1)
        held = turns <= np.quantile(turns, _HELD_OUT_SHARE)
        for part in (rows[held], rows[~held]):
            links = judgements.links
            rarer = (
                len(part) // 2 if links is None else min(links[part].sum(), (~links[part]).sum())
            )
            if rarer < _FEWEST_HELD_OUT:
                return None
        return cls(
            judgements,
            rows[~held],
            rows[held],
            np.unique(turns[held], return_inverse=True)[1],
        )

    def losses(self, distances: Array) -> Array:
        """Terms whose mean is the error: 1 - AUC for pairs, and the share of wrong triplets.

        `distances` are the test pairs', or how much farther each triplet's close pair is.
        There is one for each held-out item, because the errors on an item's rows go together.
        """
        by_row = self._row_losses(distances)
        deviations = np.bincount(self.owners, by_row - by_row.mean())
        return by_row.mean() + deviations * len(deviations) / len(by_row)

    def _row_losses(self, distances: Array) -> Array:
        test = self.judgements.take(self.test)
        if test.links is None:
            return (1 + np.sign(distances)) / 2 * test.weights / test.weights.mean()
        losses = np.empty(len(test))
        for own, signed in ((test.links, distances), (~test.links, -distances)):
            order = np.argsort(signed[~own])
            rivals = signed[~own][order]
            below = np.append(0, test.weights[~own][order].cumsum()) / test.weights[~own].sum()
            beaten = sum(
                below[np.searchsorted(rivals, signed[own], side)] for side in ("left", "right")
            )
            error = np.average(beaten / 2, weights=test.weights[own])
            # DeLong's terms, whose mean is the error and whose spread gives its standard error.
            leverage = len(test) * test.weights[own] / test.weights[own].sum()
            losses[own] = error + (beaten / 2 - error) * leverage
        return losses
