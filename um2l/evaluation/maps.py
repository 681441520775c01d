"""Maps of the items under one metric, on which no two dots are near that the metric calls far."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from um2l.columns.table import TypedTable
from um2l.estimators.review.review import main_columns, sample_links
from um2l.evaluation.pictures import column_shares
from um2l.kernels.arrays import Array, dense

NO_MAP = "No flat map is true to this reason: it would put items together that are far apart."
_MOST_ITEMS, _FEWEST_ITEMS, _MOST_ROWS, _DRAWN_LINKS = 500, 3, 12, 60
#: A layout is given up if a larger share of its dots would mislead.
_MOST_DROPPED = 0.1
#: This share of all pairs counts as the nearest, and this share of the mean distance as typical.
_NEAREST, _TYPICAL = 0.2, 0.75
#: Two dots look near within this share of the map's width, or of the spacing of even dots.
_NEAR, _NEAR_IN_SPACINGS = 0.03, 0.6
_HARDLY_EVER = 0.1
_ROW_HEIGHT, _LEAST_HEIGHT = 0.6, 0.5


@dataclass(frozen=True)
class MapAxis:
    """The user's column along one side, and its values at the two ends."""

    name: str
    low: str
    high: str


@dataclass(frozen=True)
class ItemMap:
    """`points` lie in the unit square. With `rows`, that is cut into a band for each, from the top,
    and the height within a band only keeps the dots apart. So does the width, unless `is_ordered`.
    """

    positions: Array  # (n,), in `items_`
    points: Array  # (n, 2)
    across: MapAxis | None = None
    up: MapAxis | None = None
    rows: list[str] = field(default_factory=list)  # one row of "" is a plain line
    rows_by: str = ""
    is_ordered: bool = True
    height: float = 1.0  # at which to draw it, as a share of the width
    links: Array = field(default_factory=lambda: np.empty((0, 2), int))  # positions in `points`

    def take(self, chosen: Array) -> ItemMap:
        return replace(self, positions=self.positions[chosen], points=self.points[chosen])

    def looks_near(self) -> Array:
        """For each pair of dots, in the order of `pdist`."""
        if not self.rows:
            near = max(_NEAR, _NEAR_IN_SPACINGS * np.sqrt(self.height / len(self.points)))
            return np.asarray(pdist(self.points * [1, self.height]) < near)
        bands = np.floor(self.points[:, 1:] * len(self.rows))
        return np.asarray(pdist(np.hstack([self.points[:, :1] * self.is_ordered, bands])) < _NEAR)


def item_map(model: Any, metric: int, links: pd.DataFrame | None = None) -> ItemMap | None:
    """Of the stored items or a sample of them, less any that would mislead. None if many would."""
    fitted, rng = model.fitted_, np.random.default_rng(0)
    links = sample_links(fitted) if links is None else links
    own = links[links["reason"] == metric]
    linked = own[["first", "second"]].to_numpy()
    drawn = linked[:_DRAWN_LINKS]
    positions = pd.unique(np.append(drawn, rng.permutation(len(fitted.table))[:_MOST_ITEMS]))
    positions = np.sort(positions[:_MOST_ITEMS])
    names = main_columns(column_shares(model).iloc[metric]) if fitted.context.has_features else []
    names += [name for name in _must_match(model, metric, linked) if name not in names]
    positions = positions[_are_filled(fitted.table.take(positions), names)]
    if len(positions) < _FEWEST_ITEMS:
        return None

    table, pairs = fitted.table.take(positions), np.transpose(np.triu_indices(len(positions), 1))
    distances = np.sqrt(fitted.geometry.squared_distances(table, pairs)[:, metric])
    categories = _categories(table, names)
    # Where a category has many values, a mismatch is so common that its rank would pass for near.
    codes = categories.groupby(list(categories)).ngroup().to_numpy() if categories.size else None
    is_mismatch = np.zeros(len(pairs), bool) if codes is None else np.not_equal(*codes[pairs.T])
    reach = own["distance"].quantile(0.9) if len(own) else 0.0

    for layout in _layouts(model, metric, table, names, categories, rng):
        if len(layout.positions) < _FEWEST_ITEMS:
            continue
        among, is_near = np.isin(pairs, layout.positions).all(axis=1), layout.looks_near()
        far = np.where(is_mismatch[among], reach, _far(distances, reach, is_near.mean()))
        if len(kept := _true_dots(is_near & (distances[among] > far))):
            shown = positions[layout.positions[kept]]
            ends = np.searchsorted(shown, drawn[np.isin(drawn, shown).all(axis=1)])
            return replace(layout.take(kept), positions=shown, links=ends)
    return None


def _must_match(model: Any, metric: int, links: Array) -> Iterator[str]:
    """The metric's categories that its links hardly ever cross, however low they rank."""
    weights = model.column_weights_.iloc[metric]
    for column in model.table_.columns if len(links) else ():
        if hasattr(column, "categorical") and weights[column.names].any():
            codes = column.categorical.codes.astype(int)
            by_chance = 1 - np.sum((np.bincount(codes + 1) / len(codes)) ** 2)
            if np.not_equal(*codes[links.T]).mean() < _HARDLY_EVER * by_chance:
                yield column.names[0]


def _far(distances: Array, reach: float, share_near: float) -> float:
    """Beyond the `reach` of most links and the nearest of all pairs, or else nearly typical."""
    # A crowded map calls many pairs near, and then the metric must be let call as many.
    nearest = np.quantile(distances, np.clip(4 * share_near, _NEAREST, 0.5))
    return float(min(max(reach, nearest), _TYPICAL * distances.mean()) + 1e-4 * distances.max())


def _true_dots(is_misleading: Array) -> Array:
    """Those that stay when the most misleading go, one by one; none if too many must go."""
    misleads = squareform(is_misleading)
    counts, is_kept = misleads.sum(axis=1), np.ones(len(misleads), bool)
    for _ in range(int(_MOST_DROPPED * len(counts))):
        if counts[worst := counts.argmax()] <= 0:
            break
        counts -= misleads[worst]
        counts[worst], is_kept[worst] = 0, False
    return np.flatnonzero(is_kept & (counts.max() <= 0))


def _layouts(
    model: Any,
    metric: int,
    table: TypedTable,
    names: list[str],
    categories: pd.DataFrame,
    rng: np.random.Generator,
) -> Iterator[ItemMap]:
    """The easiest to read first. Their positions are in `table`."""
    axes, everyone = _axes(table, names), np.arange(len(table))
    if categories.size:
        labels = categories.agg(", ".join, axis=1)
        rows = labels.value_counts().index[:_MOST_ROWS].sort_values()
        bands = rows.get_indexer(labels)
        if np.mean(bands >= 0) >= 0.5:
            across, x = axes[0] if axes else (None, rng.random(len(table)))
            points = np.column_stack([x, _in_bands(bands, len(rows), rng)])
            layout = ItemMap(everyone, points, across, None, list(rows), ", ".join(categories))
            yield replace(layout, is_ordered=bool(axes)).take(bands >= 0)
    line = _in_bands(np.zeros(len(table)), 1, rng)
    if len(axes) > 1:
        (across, x), (up, y) = axes[:2]
        height = _height_of(table, across.name, up.name)
        yield ItemMap(everyone, np.column_stack([x, y]), across, up, height=height)
    elif axes:
        yield ItemMap(everyone, np.column_stack([axes[0][1], line]), axes[0][0], rows=[""])
    if (plane := _projection(model, metric, table)) is not None:
        is_line = np.ptp(plane[:, 1]) < _NEAR
        plane[:, 1] = line if is_line else plane[:, 1]
        yield ItemMap(everyone, plane, rows=[""] if is_line else [])


def _height_of(table: TypedTable, across: str, up: str) -> float:
    """Places keep roughly the shape that a reader knows."""
    for column in table.columns:
        if column.kind == "place" and column.names == [up, across]:
            north, east = np.ptp(column.cells, axis=0)
            return float(np.clip(north / east, _LEAST_HEIGHT, 1))
    return 1.0


def _in_bands(bands: Array, count: int, rng: np.random.Generator) -> Array:
    return np.asarray(1 - (bands + 0.5 + _ROW_HEIGHT * (rng.random(len(bands)) - 0.5)) / count)


def _are_filled(table: TypedTable, names: list[str]) -> Array:
    """A blank has no place on a map."""
    is_filled = np.ones(len(table), bool)
    for column in () if table.is_sparse else table.columns:
        is_filled &= ~column.blanks()[:, np.isin(column.names, names)].any(axis=1)
    return is_filled


def _categories(table: TypedTable, names: list[str]) -> pd.DataFrame:
    columns = {name: table.column_of(name) for name in names}
    return pd.DataFrame(
        {
            getattr(column, "label", name): np.asarray(column.categorical).astype(str)
            for name, column in columns.items()
            if hasattr(column, "categorical")
        }
    )


def _axes(table: TypedTable, names: list[str]) -> list[tuple[MapAxis, Array]]:
    """The first columns that have an order, each with its values from 0 to 1."""
    ordered = []
    for name in names:
        column = table.column_of(name)
        if column.kind == "place":
            ordered += column.names[::-1]
        elif column.kind in ("number", "date", "time"):
            ordered.append(name)
    axes = []
    for name in list(dict.fromkeys(ordered))[:2]:
        column = table.column_of(name)
        cells = column.cells if column.cells.ndim == 2 else column.cells[:, None]
        values = dense(cells[:, [column.names.index(name)]])[:, 0].astype(float)
        ends = table.describe(np.array([values.argmin(), values.argmax()]), name)
        if column.kind == "number" and 0 < 10 * values.min() < 10 * np.median(values) < max(values):
            name, values = f"{name} (log scale)", np.log(values)
        if np.ptp(values):
            axes.append((MapAxis(name, *map(str, ends)), (values - values.min()) / np.ptp(values)))
    return axes


def _projection(model: Any, metric: int, table: TypedTable) -> Array | None:
    """The plane that keeps most of the metric's distances, with one scale for both sides."""
    embedded = model.fitted_.metric.embed(table, [metric])
    embedded = dense(embedded[:, np.flatnonzero(np.ravel(abs(embedded).sum(axis=0)))])
    embedded = embedded - embedded.mean(axis=0, dtype=float)
    if not embedded.any():
        return None
    spreads, directions = np.linalg.eigh(embedded @ embedded.T)
    points = directions[:, :-3:-1] * np.sqrt(spreads[:-3:-1].clip(0))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return np.asarray(0.5 + (points - middle) / np.ptp(points, axis=0).max())
