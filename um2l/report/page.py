"""The report: one HTML file with no scripts, which loads nothing and works offline."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from um2l import __version__
from um2l.estimators.review.sentences import listed
from um2l.evaluation.examples import Examples, examples_of
from um2l.evaluation.pictures import ItemMap, item_classes
from um2l.evaluation.summary import summary_of
from um2l.files.atomic import atomic_path
from um2l.plots.colors import color

_BYLINE, _BYTES_BEFORE_BYLINE = b'<p class="soft">um2l report', 2**16
_MAP_SIZE = np.array([400, 360])
_LEAST_MAP_HEIGHT = 170
_CURVE_SIZE = np.array([340, 150])


def write_report(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model's report. It shows ids and values, if the model holds its items."""
    page = render_report(model)
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def is_report_file(path: str | os.PathLike[str]) -> bool:
    """Whether `write_report` wrote this file, in any release."""
    with Path(path).open("rb") as file:
        start = file.read(_BYTES_BEFORE_BYLINE)
    return start.startswith(b"<!doctype html>") and _BYLINE in start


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
    has_items = len(model.table_) > 0
    examples = examples_of(model, findings.reasons) if has_items else []
    classes = item_classes(model) if has_items else None
    return templates.get_template("page.html").render(
        findings=findings,
        model=model,
        is_classifier=hasattr(model, "n_neighbors_"),
        classes=[] if classes is None else list(classes.categories),
        pictures={at + 1: _picture(shown, classes) for at, shown in enumerate(examples)},
        curve=_curve(np.asarray(model.history_)),
        color=lambda index: color(index).replace("#000000", "var(--ink)"),  # white in the dark
        version=__version__,
    )


@dataclass(frozen=True)
class _Picture:
    """One reason's map, in pixels."""

    shown: Examples
    height: int
    dots: list[tuple[float, float, str, int]]  # x, y, tooltip, class
    own_links: str
    other_links: str


def _picture(shown: Examples, classes: pd.Categorical | None) -> _Picture:
    view = shown.view
    codes = [0] * len(view.positions) if classes is None else classes.codes[view.positions].tolist()
    tips = [
        "\n".join([item, *map("{}: {}".format, shown.columns, values)])
        for item, *values in shown.mapped
    ]
    height, to_pixels = _frame(view)
    x, y = to_pixels(view.points).T.tolist()
    links = (_segments(to_pixels(ends)) for ends in (view.own_links, view.other_links))
    return _Picture(shown, height, list(zip(x, y, tips, codes, strict=True)), *links)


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
