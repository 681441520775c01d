"""Heat maps of the features found for each reason, against the true ones."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from um2l.plots.colors import PALETTE
from um2l.plots.style import styled

# Indexed by found + 2 * true. They differ in lightness too, for print without colour.
_OUTCOMES = {
    "rightly left out": "#F2F2F2",
    "found, but not true": PALETTE[4],
    "missed": "#000000",
    "found and true": PALETTE[0],
}


class FeatureSets(NamedTuple):
    """Boolean arrays of shape (K, n_features), whose rows have been matched."""

    title: str
    found: np.ndarray
    true: np.ndarray


@styled()
def plot_feature_sets(panels: Sequence[FeatureSets], title: str) -> Figure:
    """Draw a panel for each item of `panels`: a row a reason, a column a feature."""
    n_columns = 2 if len(panels) > 3 else 1
    n_rows = ceil(len(panels) / n_columns)
    figure = Figure(figsize=(7, 0.7 + 1.35 * n_rows))
    colours = ListedColormap(list(_OUTCOMES.values()))
    for position, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(n_rows, n_columns, position)
        n_reasons, n_features = panel.true.shape
        x, y = np.arange(n_features + 1) + 0.5, np.arange(n_reasons + 1) + 0.5
        outcome = panel.found + 2 * panel.true
        axes.pcolormesh(x, y, outcome, cmap=colours, vmin=0, vmax=3, edgecolor="white", lw=0.3)
        axes.set(yticks=range(1, n_reasons + 1), ylabel="reason")
        axes.set_title(panel.title, fontsize=8.5, loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        if position > len(panels) - n_columns:
            axes.set_xlabel("feature")
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelsize=8)
    keys = [Patch(color=colour, label=name) for name, colour in reversed(_OUTCOMES.items())]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    figure.suptitle(title)
    return figure
