"""One column of numbers or dates, or of two values such as 0 and 1."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtr

from um2l.columns.base import FEWEST_HOLDERS
from um2l.comparisons.base import BLANK, Comparer, Comparison, Layout, indicators
from um2l.comparisons.cells import Cells
from um2l.kernels.arrays import Array, Features, dense

#: The normal scores at which a column's quantiles are kept. Popularity may bend at every fourth.
_SCORES = np.linspace(-3.5, 3.5, 57)
_KNOTS = _SCORES[12:-8:4]
# Below this correlation with its normal scores, a column is skewed or has outliers.
_NEARLY_NORMAL = 0.9
# A zero is an absence if it reaches this quantile, the upper quartile.
_ABSENT = int(np.searchsorted(ndtr(_SCORES), 0.75))
#: In deviations. So far out only the direction matters, and squares would overflow.
FARTHEST = 1e9

_COMPARISONS = {
    each.name: each
    for each in (
        Comparison("squared", is_basic=True, is_signed=True, is_plain=True),
        Comparison("squared ranks", is_basic=True, is_signed=True),
        Comparison("absolute"),
        Comparison("mismatch", is_basic=True),
        Comparison("not both", is_basic=True),
        Comparison("both usual"),
        BLANK,
    )
}


class _NumberCells(NamedTuple):
    """Standardised `values` and their normal `scores`, with NaN for a blank."""

    values: Array
    scores: Array
    is_usual: Array


@dataclass(frozen=True, eq=False)
class NumberComparer(Comparer):
    """`usual` is a value that stands out by its count, or None. `offered` names its comparisons."""

    centre: float
    spread: float
    usual: float | None
    quantiles: Array
    offered: list[str]

    @classmethod
    def fit(cls, columns: Array, cells: Cells) -> Self:
        """The column is not constant."""
        values = dense(cells.numbers(columns))[:, 0].astype(float)
        ordered = np.sort(values[~np.isnan(values)])
        distinct, counts = np.unique(ordered, return_counts=True)
        quantiles = _quantiles(ordered, counts[np.searchsorted(distinct, ordered)])
        centre = float(quantiles[len(quantiles) // 2])
        reach = float(np.abs(distinct - centre).max())
        scaled, scores = (ordered - centre) / reach, _normal_scores(ordered, quantiles)
        is_flag = len(distinct) == 2
        # A placeholder such as -999, or the zero of a count.
        has_heap = counts.max() >= FEWEST_HOLDERS * max(2, np.median(counts))
        offers = {
            "squared": not is_flag,
            "squared ranks": not is_flag
            and np.ptp(scores) > 0
            and np.corrcoef(scaled, scores)[0, 1] < _NEARLY_NORMAL,
            "absolute": not is_flag,
            # Whole numbers that repeat may be codes.
            "mismatch": is_flag or (np.median(counts) > 1 and not (distinct % 1).any()),
            "not both": is_flag,
            "both usual": has_heap and not is_flag,
            "blank": True,
        }
        usual = float(distinct[counts.argmax()]) if is_flag or has_heap else None
        offered = [name for name, is_offered in offers.items() if is_offered]
        return cls(columns, centre, float(scaled.std() * reach), usual, quantiles, offered)

    @property
    def is_flag(self) -> bool:
        return "not both" in self.offered

    def comparisons(self) -> list[Comparison]:
        first, *others = (_COMPARISONS[name] for name in self.offered)
        return [first._replace(is_plain=True), *others]

    def prepare(self, cells: Cells) -> _NumberCells:
        values = dense(cells.numbers(self.columns))[:, 0].astype(float)
        standardised = ((values - self.centre) / self.spread).clip(-FARTHEST, FARTHEST)
        return _NumberCells(
            standardised,
            _normal_scores(values, self.quantiles).astype(np.float32),
            values == self.usual,
        )

    def steps(self, items: _NumberCells, pairs: Array, wanted: Array) -> Array:
        first, second = pairs.T
        gaps = items.values[first] - items.values[second]
        is_skewed, is_blank = "squared ranks" in self.offered, np.isnan(gaps)
        even_gaps = items.scores[first] - items.scores[second] if is_skewed else gaps
        steps = np.empty((len(wanted), len(pairs)))
        for row, at in zip(steps, wanted, strict=True):
            match self.offered[at]:
                case "squared":
                    row[:] = gaps
                case "squared ranks":
                    row[:] = even_gaps
                case "absolute":
                    row[:] = np.sqrt(np.abs(even_gaps))
                case "mismatch":
                    row[:] = np.abs(gaps) if self.is_flag else gaps != 0
                case "not both":
                    row[:] = items.is_usual[first] | items.is_usual[second]
                case "both usual":
                    row[:] = items.is_usual[first] & items.is_usual[second]
                case _:
                    row[:] = is_blank
                    continue
            row[is_blank] = 0
        return steps

    def layouts(self, items: _NumberCells) -> list[Layout]:
        even = items.scores if "squared ranks" in self.offered else items.values
        is_other = ~items.is_usual & ~np.isnan(items.values)
        return [
            Layout(["squared"], np.nan_to_num(items.values)[:, None]),
            Layout(["squared ranks", "absolute"], np.nan_to_num(even)[:, None]),
            Layout(["mismatch"], indicators(pd.factorize(items.values)[0])),
            Layout(["not both"], indicators(is_other - 1)),
            Layout(["both usual"], indicators(items.is_usual - 1)),
        ]

    def traits(self, items: _NumberCells) -> list[Features]:
        """A line in the normal score, which may bend at each knot; and the tails' own size."""
        is_blank = np.isnan(items.values)
        if self.is_flag:
            return [np.column_stack([~items.is_usual & ~is_blank, is_blank])]
        scores = np.nan_to_num(items.scores)[:, None]
        bends = ((scores - _KNOTS) * np.where(_KNOTS < 0, -0.5, 0.5)).clip(0)
        return [np.column_stack([scores, bends, np.arcsinh(np.nan_to_num(items.values)), is_blank])]

    def holdings(self, items: _NumberCells) -> sparse.csr_array:
        """The column is cut into as many ranges as a range has items."""
        ranges = ndtr(items.scores) * int(np.sqrt(len(items.scores)))
        return indicators(np.where(np.isnan(ranges) | items.is_usual, -1, ranges).astype(int))

    def scales(self, name: str) -> float | None:
        return 1 / self.spread if name == self.offered[0] else None

    def are_absent(self, items: _NumberCells, pairs: Array) -> Array | bool:
        return self.usual == 0 and items.is_usual[pairs].all(axis=1) & (
            self.quantiles[_ABSENT] == 0
        )


def _quantiles(ordered: Array, holders: Array) -> Array:
    """A rare value gives way to the mean of a few around it, so that no item's own is kept."""
    middle = ordered[len(ordered) // 2]
    means = middle + uniform_filter1d(ordered - middle, FEWEST_HOLDERS, mode="reflect")
    kept = np.where(holders >= FEWEST_HOLDERS, ordered, means)
    return np.maximum.accumulate(kept[(ndtr(_SCORES) * len(ordered)).astype(int)])


def _normal_scores(values: Array, quantiles: Array) -> Array:
    """Equal values get the score of their middle rank."""
    distinct, first, counts = np.unique(quantiles, return_index=True, return_counts=True)
    shares = (ndtr(_SCORES[first]) + ndtr(_SCORES[first + counts - 1])) / 2
    return np.interp(values, distinct, np.interp(shares, ndtr(_SCORES), _SCORES)) + 0 * values
