"""The look that all figures share, and how they are saved."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from um2l.files.atomic import atomic_path
from um2l.plots.colors import PALETTE

MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
COLORMAP = "cividis"

_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "image.cmap": COLORMAP,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "um2l",
    "text.parse_math": False,  # a user's "$x$" is a name, not a formula
}
_UNDATED: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the shared style, as a `with` block or as a decorator: `@styled()`.

    Formulas are off, so pass `parse_math=True` for a label of your own that has one, and give
    a logarithmic axis a plain formatter.
    """
    with matplotlib.rc_context(_SETTINGS):
        yield


def save_figure(figure: Figure, *paths: str | os.PathLike[str]) -> None:
    """Write the figure atomically to each path. A path with no suffix gets a PDF and a PNG."""
    for path in map(Path, paths):
        for target in [path] if path.suffix else [path.with_suffix(s) for s in (".pdf", ".png")]:
            with styled(), atomic_path(target) as scratch:
                figure.savefig(scratch, dpi=200, metadata=_UNDATED.get(target.suffix))
