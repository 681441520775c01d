"""A panel of bars for each data set, with the methods in groups."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from um2l.plots.colors import color
from um2l.plots.style import styled

_COLUMNS = 4
_GAP = 0.7
_TITLE_WIDTH = 21


@styled()
def plot_method_bars(
    means: pd.DataFrame, deviations: pd.DataFrame, groups: Sequence[str], label: str
) -> Figure:
    """Rows are data sets, and columns methods, each in one of `groups`. NaN shows as N/A."""
    codes, names = pd.factorize(np.array(groups))
    heights = np.argsort(np.argsort(codes, kind="stable")) + _GAP * codes
    n_columns = min(_COLUMNS, len(means))
    n_rows = -(-len(means) // n_columns)
    size = (max(5, 1.5 + 1.7 * n_columns), 0.7 + n_rows * (0.9 + 0.16 * heights.max()))
    figure = Figure(figsize=size)
    panels = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    for panel, (title, row) in zip(panels, means.iterrows(), strict=False):
        values, spreads = row.fillna(0), deviations.loc[title].fillna(0)
        whiskers = spreads if spreads.any() else None
        panel.barh(heights, values, xerr=whiskers, color=list(map(color, codes)), ecolor="0.25")
        for height, value, end in zip(heights, row, values + spreads, strict=True):
            text = "N/A" if np.isnan(value) else f"{value:.{2 if value < 10 else 1}f}"
            weight = "bold" if value == row.min() else "normal"
            panel.text(end, height, f" {text}", va="center", fontsize=7.5, fontweight=weight)
        panel.set_title(textwrap.fill(str(title), _TITLE_WIDTH), fontsize=8.5)
        panel.set_xlim(0, 1.3 * (values + spreads).max() or 1)
        panel.tick_params(axis="y", length=0)
    for panel in panels[len(means) :]:
        panel.remove()
    panels[0].set_yticks(heights, means.columns)
    panels[0].set_ylim(heights.max() + 0.8, -0.8)
    swatches = [Patch(color=color(code), label=name) for code, name in enumerate(names)]
    figure.legend(handles=swatches, loc="outside upper center", ncols=len(names))
    figure.supxlabel(label, fontsize=9)
    return figure
