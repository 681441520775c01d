"""Voters that are blank wherever the query is. Else those at a column's mean would pass for near.

Blanking column t moves a voter from e to e - u_t, so with b_t = 1 for its blanks, a query q is at

    |q - e|^2 + 2 sum b_t u_t.(q - e) + sum b_t b_s u_t.u_s.

Each further term is a number of the query's times one of the voter's. With these as further
coordinates, one search serves every combination of blanks.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from um2l.fitting.geometry.metric import MetricGeometry
from um2l.kernels.arrays import Array
from um2l.neighbors.search import View

# Each two telling columns cost the search a coordinate.
_TELLING_SHARE, _MOST_TELLING = 0.05, 8
_ABOVE_ROUNDING = 1e-14


def telling_features(geometry: MetricGeometry) -> list[slice]:
    """The internal features of each column that a metric rests on."""
    variances = geometry.column_variances
    shares = (variances / variances.sum(axis=1, keepdims=True).clip(1e-300)).max(axis=0)
    leading = np.argsort(-shares, kind="stable")[:_MOST_TELLING]
    return [geometry.space.columns_of(t) for t in leading[shares[leading] > _TELLING_SHARE]]


def telling_blanks(geometry: MetricGeometry, encoded: Array) -> Array:
    """(n, telling columns)."""
    firsts = [features.start for features in telling_features(geometry)]
    return np.isnan(encoded[:, geometry.space.kept[firsts]])


class BlankableView(NamedTuple):
    """The voters under one metric. `bases` span each u_t, and `pairs` are not at right angles."""

    voters: View
    bases: list[Array]
    pairs: list[tuple[int, int]]

    @classmethod
    def of(cls, geometry: MetricGeometry, k: int, encoded: Array, view: View) -> BlankableView:
        """`view` has the `encoded` voters under metric k."""
        space, present = geometry.space, ~telling_blanks(geometry, encoded)
        centred = geometry.place(encoded).features - space.means
        bases, moves, singles = [], [], []
        for t, features in enumerate(telling_features(geometry)):
            axes = np.eye(features.stop - features.start, len(space.kept), features.start)
            basis, triangle = np.linalg.qr(geometry.coordinates(axes, k).T)
            move = centred[:, features] @ triangle.T
            spread = present[:, t] * geometry.column_variances[k, space.sources[features.start]]
            singles.append(np.vecdot(move, view.points @ basis - move / 2) - spread / 2)
            bases.append(basis)
            moves.append(move)
        angles = {(t, s): bases[t].T @ bases[s] for t, s in combinations(range(len(bases)), 2)}
        pairs = [pair for pair, cosines in angles.items() if cosines.any()]
        doubles = [-np.vecdot(moves[t] @ angles[t, s], moves[s]) for t, s in pairs]
        points = np.column_stack([view.points, *moves, *singles, *doubles])
        # Of voters that blanks make equal, the first must lead, and not those that round down.
        order = _ABOVE_ROUNDING * view.lengths.mean() * np.arange(len(points))
        return cls(View(points, view.spreads, view.lengths + order), bases, pairs)

    def asking(self, queries: View, blanks: Array) -> View:
        """`queries`, which have these `telling_blanks`, with their further coordinates."""
        along = [queries.points @ -basis * blanks[:, [t]] for t, basis in enumerate(self.bases)]
        both = [blanks[:, t] & blanks[:, s] for t, s in self.pairs]
        return queries._replace(points=np.column_stack([queries.points, *along, blanks, *both]))
