"""Pictures captioned with the label that they were given and the one that was found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from um2l.plots.colors import color
from um2l.plots.style import styled

_COLUMNS, _WIDTH = 5, 7.2


class Captioned(NamedTuple):
    pixels: np.ndarray
    given: str
    found: str
    is_right: bool


@styled()
def plot_picture_sheet(pictures: Sequence[Captioned], title: str) -> Figure:
    n_rows = -(-len(pictures) // _COLUMNS)
    height, width = pictures[0].pixels.shape[:2]
    figure = Figure(figsize=(_WIDTH, 0.5 + n_rows * (0.45 + _WIDTH / _COLUMNS * height / width)))
    for number, (pixels, given, found, is_right) in enumerate(pictures):
        axes = figure.add_subplot(n_rows, _COLUMNS, number + 1, xticks=[], yticks=[])
        axes.imshow(pixels, cmap="gray", vmin=0, vmax=255)
        axes.spines[:].set(visible=True, color="0.7")
        caption = f"({given}, {found})\n{'✓ right' if is_right else '✗ wrong'}"
        axes.set_xlabel(caption, fontsize=8, color=color(0 if is_right else 1))
    figure.suptitle(title, fontsize=10)
    return figure
