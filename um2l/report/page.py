"""The report: one HTML file, which loads nothing and works offline."""

import base64
import hashlib
import os
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from um2l import __version__
from um2l.estimators.review.sentences import listed
from um2l.evaluation.examples import examples_of, leading_members
from um2l.evaluation.maps import NO_MAP
from um2l.evaluation.pictures import item_classes
from um2l.evaluation.summary import summary_of
from um2l.files.atomic import atomic_path
from um2l.plots.colors import color
from um2l.report.lookup import Packed, lookup_of

MOST_BYTES = 10_000_000
_BYTES_FOR_NOTES = 1000  # on what did not fit
_BYLINE, _BYTES_BEFORE_BYLINE = b'<p class="soft">um2l report', 2**16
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
    summary, members, groups = summary_of(model), leading_members(model), model.fitted_.groups
    script = files("um2l.report").joinpath("page.js").read_text(encoding="utf-8")
    render = partial(
        _templates().get_template("page.html").render,
        summary=summary,
        model=model,
        is_classifier=hasattr(model, "n_neighbors_"),
        group_words=groups.names if groups else [],
        members=members,
        curve=_curve(np.asarray(model.history_)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    if not len(model.table_):
        # A note on the input files may quote a row.
        notes = [note for note in summary.notes if note not in model.metadata_.get("notes", [])]
        return render(
            summary=replace(summary, notes=notes),
            examples=[],
            classes=None,
            cards=None,
            packed=None,
        )
    examples = examples_of(model, summary.reasons)
    named = [*(pair for shown in examples for pair in shown.pairs), *members]
    lookup = lookup_of(model, summary, [item for items in named for item in items])
    render = partial(render, examples=examples, classes=item_classes(model), cards=lookup.cards)
    room = MOST_BYTES - _BYTES_FOR_NOTES - len(render(packed=Packed(lookup.about)).encode())
    return render(packed=lookup.packed(room))


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("um2l.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": _percent,
        "listed": listed,
        "breakable": _breakable,
        "commas": "{:,}".format,
    }
    templates.globals |= {
        "color": lambda index: color(index).replace("#000000", "var(--ink)"),  # white in the dark
        "version": __version__,
        "no_map": NO_MAP,
    }
    return templates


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
