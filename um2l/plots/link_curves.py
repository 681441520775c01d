"""How well links are predicted: a panel for each data set, and a curve for each method."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from um2l.plots.colors import GREY, color
from um2l.plots.style import MARKERS, styled

Curves = Mapping[str, Mapping[str, pd.DataFrame]]

_COLUMNS = 3
_TITLE_WIDTH = 32
_GUIDE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1, "zorder": 0}
_FIRST_RECALL = 0.01  # before it, precision rests on a pair or two, and would set the scale


@styled()
def plot_precision_recall(
    curves: Curves, chance: Mapping[str, float], methods: Sequence[str]
) -> Figure:
    """Each curve has the columns recall and precision. `methods` fixes the colours."""
    figure, panels = _panels(curves)
    for title, panel in panels.items():
        highest = chance[title]
        for method, curve in curves[title].items():
            style = _style(methods.index(method))
            panel.step("recall", "precision", data=curve, where="post", label=method, **style)
            highest = max(highest, curve["precision"][curve["recall"] >= _FIRST_RECALL].max())
        panel.axhline(chance[title], label="Chance", **_GUIDE)
        panel.set(xlim=(0, 1), ylim=(0, 1.05 * highest))
    return _labelled(figure, "Recall", "Precision (higher is better)")


@styled()
def plot_calibration(curves: Curves, methods: Sequence[str]) -> Figure:
    """Each curve has the columns expected and found. A point with no link cannot be shown."""
    figure, panels = _panels(curves)
    for title, panel in panels.items():
        for method, curve in curves[title].items():
            index, shown = methods.index(method), curve[(curve > 0).all(axis=1)]
            style = _style(index) | {"marker": MARKERS[index % len(MARKERS)], "markersize": 4}
            panel.loglog("expected", "found", data=shown, label=method, **style)
        limits = [*panel.get_xlim(), *panel.get_ylim()]
        ends = (min(limits), max(limits))
        panel.plot(ends, ends, label="Calibrated", **_GUIDE)
        panel.set(xlim=ends, ylim=ends)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] < 100 * ends[0] else (1,)))
            axis.set_major_formatter(StrMethodFormatter("{x:g}"))
            axis.set_minor_formatter(NullFormatter())
    return _labelled(
        figure, "Mean probability (nearer to the diagonal is better)", "Share that are links"
    )


def _style(index: int) -> dict[str, Any]:
    """The first method lies on top."""
    return {"color": color(index), "linewidth": 1.2, "zorder": 3 if index == 0 else 2}


def _panels(titles: Iterable[str]) -> tuple[Figure, dict[str, Axes]]:
    titles = list(titles)
    n_columns = min(_COLUMNS, len(titles))
    n_rows = -(-len(titles) // n_columns)
    figure = Figure(figsize=(max(6.4, 2.9 * n_columns), 0.7 + 2.5 * n_rows))
    return figure, {
        title: figure.add_subplot(
            n_rows, n_columns, place, title=textwrap.fill(title, _TITLE_WIDTH)
        )
        for place, title in enumerate(titles, 1)
    }


def _labelled(figure: Figure, across: str, up: str) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.supxlabel(across, fontsize=9)
    figure.supylabel(up, fontsize=9)
    return figure
