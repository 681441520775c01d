"""The report: one HTML file with no scripts, which loads nothing and works offline."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from um2l import __version__
from um2l.evaluation.pictures import (
    ItemMap,
    item_classes,
    item_ids,
    item_map,
    item_values,
    sample_links,
)
from um2l.evaluation.summary import Reason, Summary, listed, summary_of
from um2l.files.atomic import atomic_path
from um2l.plots.colors import color

_MAP_SIZE = np.array([400, 360])
_LEAST_MAP_HEIGHT = 170
_CURVE_SIZE = np.array([340, 150])


def write_report(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model's report. It shows ids and values, if the model holds its items."""
    page = render_report(model)
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def render_report(model: Any) -> str:
    """The report of a fitted model, as HTML."""
    templates = Environment(
        loader=PackageLoader("um2l.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": _percent, "listed": listed, "breakable": _breakable}
    findings = summary_of(model)
    has_items = model.items_ is not None
    classes = item_classes(model) if has_items else None
    return templates.get_template("page.html").render(
        findings=findings,
        model=model,
        is_classifier=hasattr(model, "n_neighbors_"),
        classes=[] if classes is None else list(classes.categories),
        pictures=_pictures(model, findings, classes) if has_items else {},
        curve=_curve(np.asarray(model.history_)),
        color=lambda index: color(index).replace("#000000", "var(--ink)"),  # white in the dark
        version=__version__,
    )


@dataclass(frozen=True)
class _Pictures:
    """One reason's map, in pixels, and its example pairs."""

    view: ItemMap
    height: int
    dots: list[tuple[float, float, str, int]]  # x, y, tooltip, class
    own_links: str
    other_links: str
    columns: list[str]
    contrasts: list[str]  # leading columns of the other reasons
    examples: list[list[list[str]]]  # pair, item, [id, *values]


def _pictures(model: Any, findings: Summary, classes: pd.Categorical | None) -> dict[int, Any]:
    links, pictures = sample_links(model), {}
    for reason in findings.reasons:
        view = item_map(model, reason.number - 1, links)
        columns, contrasts = reason.main[:4], _contrasts(reason, findings.reasons)
        own = links[links["reason"] == reason.number - 1]
        codes = (
            np.zeros(len(view.positions), int) if classes is None else classes.codes[view.positions]
        )
        tips = [
            "\n".join([item, *map("{}: {}".format, columns, values)])
            for item, *values in _rows(model, view.positions, columns)
        ]
        height, to_pixels = _frame(view)
        x, y = to_pixels(view.points).T.tolist()
        pictures[reason.number] = _Pictures(
            view,
            height,
            list(zip(x, y, tips, codes.tolist(), strict=True)),
            _segments(to_pixels(view.own_links)),
            _segments(to_pixels(view.other_links)),
            columns,
            contrasts,
            [_rows(model, pair, columns + contrasts) for pair in _typical_pairs(own)],
        )
    return pictures


def _contrasts(reason: Reason, reasons: list[Reason]) -> list[str]:
    leading = (name for other in reasons for name in other.main[:1] if name not in reason.main)
    return list(dict.fromkeys(leading))[:2]


def _typical_pairs(links: pd.DataFrame) -> np.ndarray:
    """The links at the quartiles of distance, since the closest ones would flatter the model."""
    ordered = links.sort_values("distance")[["first", "second"]].to_numpy()
    return ordered[np.unique(len(ordered) * np.array([1, 2, 3]) // 4)] if len(ordered) else ordered


def _rows(model: Any, positions: np.ndarray, columns: list[str]) -> list[list[str]]:
    cells = [item_ids(model)[positions], *(item_values(model, positions, c) for c in columns)]
    return [[str(cell) or "(blank)" for cell in row] for row in zip(*cells, strict=True)]


def _frame(view: ItemMap) -> tuple[int, Callable[[np.ndarray], np.ndarray]]:
    """A map's height, and its pixels: one scale for both axes keeps the model's distances."""
    low, high = view.points.min(axis=0), view.points.max(axis=0)
    scale = np.max((high - low) / (_MAP_SIZE - 24)) or 1.0
    size = np.maximum([_MAP_SIZE[0], _LEAST_MAP_HEIGHT], (high - low) / scale + 24).round()
    middle = (low + high) / 2
    return int(size[1]), lambda points: ((points - middle) / scale * [1, -1] + size / 2).round(1)


def _segments(ends: np.ndarray) -> str:
    return "".join("M{} {}L{} {}".format(*pair.ravel()) for pair in ends)


def _curve(history: np.ndarray) -> dict[str, Any] | None:
    if len(history) < 2:
        return None
    shown = np.unique(np.linspace(0, len(history) - 1, 400).astype(int))
    top = history.max()
    points = np.column_stack([shown / shown[-1], 1 - history[shown] / (top or 1)]) * _CURVE_SIZE
    return {
        "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points),
        "top": top,
        "steps": len(history),
    }


def _breakable(name: str) -> Markup:
    return Markup("_<wbr>").join(name.split("_"))


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
