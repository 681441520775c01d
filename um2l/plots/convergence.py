"""Curves that fall, on logarithmic axes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from um2l.kernels.arrays import Array
from um2l.plots.colors import color
from um2l.plots.style import styled

_STYLES = ("-", "--", "-.", ":")
_ROUNDING_ERROR = 1e-14


class Panel(NamedTuple):
    """`lines` maps a label to (x, y); x counts from 1 if it is None."""

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[Array | None, Array]]
    log_x: bool = True


@styled()
def plot_panels(title: str, panels: Sequence[Panel]) -> Figure:
    figure = Figure(figsize=(1 + 3 * len(panels), 2.9))
    figure.suptitle(title)
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw(axes, panel)
    figure.axes[0].legend()
    return figure


def _draw(axes: Axes, panel: Panel) -> None:
    for index, (label, (x, y)) in enumerate(panel.lines.items()):
        axes.plot(
            np.arange(1, len(y) + 1) if x is None else x,
            np.where(y > _ROUNDING_ERROR, y, np.nan),
            _STYLES[index % len(_STYLES)],
            color=color(index),
            label=label,
            marker="" if panel.log_x else "o",
            markersize=3,
        )
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label, yscale="log")
    if panel.log_x:
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    for axis in axes.xaxis, axes.yaxis:
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high < 100 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
