"""A latitude with a longitude, which are compared on the sphere."""

import re
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from um2l.columns.base import Column, Rows, Untyped
from um2l.columns.number import NumberColumn, read_numbers
from um2l.files.cells import name_cell
from um2l.kernels.arrays import Array

_LIMITS = np.array([90, 360])
_AXES = [re.compile(rf"(?<![a-z])({w})(?![a-z])") for w in ("lat(itude)?", "lng|lon(g|gitude)?")]


@dataclass(frozen=True, eq=False)
class PlaceColumn(Column):
    """`names` and `cells` have the latitude and then the longitude, in degrees."""

    kind = "place"

    notations: dict[str, tuple[str | None, str]] = field(default_factory=dict)

    @classmethod
    def holds(cls, dtype: Any) -> bool:
        return NumberColumn.holds(dtype)

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        declared = [name for name in names if source.declared.get(name) == cls.kind]
        pairs = source.earlier_groups(names) or _named_pairs(names)
        unpaired = [name for name in declared if not any(name in pair for pair in pairs)]
        if len(unpaired) % 2:
            raise ValueError(
                f"Column {unpaired[-1]!r} cannot be a place alone: declare a latitude and, after "
                "it in the table, a longitude."
            )
        columns = []
        for pair in pairs + [unpaired[at : at + 2] for at in range(0, len(unpaired), 2)]:
            try:
                columns.append(cls(pair, *_degrees(source, pair)))
            except ValueError:
                if set(pair) & set(declared):  # else the names misled, and other kinds may try
                    raise
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        latitude, longitude = self.names
        notes.append(
            f"Columns {latitude!r} and {longitude!r} hold places, which are compared on the globe."
        )
        return self

    @property
    def points(self) -> Array:
        """Unit vectors, (n, 3), with a row of NaN where either cell is blank."""
        north, east = np.radians(self.cells).T
        across = np.cos(north)
        points = np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])
        points[np.isnan(east)] = np.nan
        return points

    @property
    def feature_names(self) -> list[str]:
        latitude, longitude = self.names
        return [f"{longitude} (cosine)", f"{longitude} (sine)", latitude]

    @property
    def feature_sources(self) -> list[str]:
        latitude, longitude = self.names
        return [longitude, longitude, latitude]

    def encode(self) -> Array:
        return self.points

    def describe(self, rows: Array, name: str) -> Array:
        return NumberColumn(self.names, self.cells).describe(rows, name)


def _named_pairs(names: list[str]) -> list[list[str]]:
    """Columns whose names differ only in the axis, as `home_lat` and `home_lng` do."""
    found: list[dict[str, str]] = [{}, {}]
    for name in filter(re.compile("(?i)lat|lon|lng").search, names):
        spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
        for by_rest, axis in zip(found, _AXES, strict=True):
            if axis.search(spaced):
                by_rest[axis.sub("", spaced)] = name
                break
    return [[name, found[1][rest]] for rest, name in found[0].items() if rest in found[1]]


def _degrees(source: Untyped, pair: list[str]) -> tuple[Array, dict[str, Any]]:
    cells, notations = read_numbers(source, pair)
    for name, outside, limit in zip(pair, (np.abs(cells) > _LIMITS).T, _LIMITS, strict=True):
        if outside.any():
            cell = name_cell(source.frame[name], outside)
            raise ValueError(f"{cell}, where degrees from -{limit} to {limit} belong.")
    return cells, notations
