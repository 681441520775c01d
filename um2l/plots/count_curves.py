"""Error against the number of metrics, a panel for each data set."""

import textwrap
from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from um2l.plots.colors import GREY, color
from um2l.plots.style import MARKERS, styled

_COLUMNS = 2
_TITLE_WIDTH = 36


@styled()
def plot_count_curves(curves: pd.DataFrame, n_classes: Mapping[str, int], note: str) -> Figure:
    """`curves` has the columns dataset, method, count, mean and deviation; errors are shares."""
    n_columns = min(_COLUMNS, len(n_classes))
    n_rows = -(-len(n_classes) // n_columns)
    figure = Figure(figsize=(max(4.8, 3.4 * n_columns), 0.6 + 2.3 * n_rows))
    panels = figure.subplots(n_rows, n_columns, squeeze=False).ravel()
    for panel, (title, classes) in zip(panels, n_classes.items(), strict=False):
        methods = curves[curves["dataset"] == title].groupby("method", sort=False)
        for index, (method, curve) in enumerate(methods):
            counts, mean, deviation = curve["count"], 100 * curve["mean"], 100 * curve["deviation"]
            marker = MARKERS[index % len(MARKERS)]
            panel.plot(counts, mean, marker=marker, ms=4, color=color(index), label=method)
            panel.fill_between(
                counts, mean - deviation, mean + deviation, color=color(index), alpha=0.15, lw=0
            )
        panel.axvline(classes, color=GREY, linestyle="--", label="Number of classes", zorder=0)
        panel.set(title=textwrap.fill(title, _TITLE_WIDTH), ylabel="Test error (%)")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    for panel in panels[len(n_classes) :]:
        panel.remove()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.supxlabel(f"Number of metrics.\n{note}", fontsize=9)
    return figure
