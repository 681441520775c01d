"""Pictures with one label or several.

Both sources give features `X`, a mask `labels` (n, classes), the names of the `classes`, and as
`pictures` the pixels of just those that have several labels.
"""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

_GRID, _CELL_HEIGHT, _CELL_WIDTH = 7, 9, 12
_SHOWN_SIZE = (200, 150)
_DIGITS = ("zero", "one", "two", "three", "four")


def make_digit_pairs(
    n_pictures: int = 1000, mixed_share: float = 0.3, *, random_state: Any = None
) -> dict[str, Any]:
    """Two handwritten digits side by side, which are different ones in `mixed_share` of cases.

    The features are the pixels. The digits are drawn with replacement from scikit-learn's.
    """
    from sklearn.datasets import load_digits  # slow to import, and of no use to the readers

    rng, digits = np.random.default_rng(random_state), load_digits(n_class=len(_DIGITS))
    left = rng.integers(len(_DIGITS), size=n_pictures)
    shift = rng.integers(1, len(_DIGITS), n_pictures) * (rng.random(n_pictures) < mixed_share)
    sides = np.array([left, (left + shift) % len(_DIGITS)])
    counts = np.bincount(digits.target)
    places = (counts.cumsum() - counts)[sides] + rng.integers(counts[sides])
    pixels = np.dstack(list(digits.images[np.argsort(digits.target, kind="stable")[places]]))
    return {
        "X": pixels.reshape(n_pictures, -1),
        "labels": (sides[..., None] == np.arange(len(_DIGITS))).any(axis=0),
        "classes": list(_DIGITS),
        "pictures": (255 - pixels[shift > 0] * 255 / 16).astype(np.uint8),
    }


def read_pictures(files: Sequence[Path]) -> dict[str, Any]:
    """From a table of file names with a 0/1 column for each label, and a zip file of pictures."""
    labels = pd.read_csv(files[0], index_col=0).astype(bool)
    features, pictures = [], []
    with zipfile.ZipFile(files[1]) as archive:
        for name, count in labels.sum(axis=1).items():
            with archive.open(str(name)) as file:
                picture = Image.open(file).convert("RGB")
            features.append(grid_colour_moments(picture))
            if count > 1:
                pictures.append(np.asarray(picture.resize(_SHOWN_SIZE)))
    return {
        "X": np.array(features),
        "labels": labels.to_numpy(),
        "classes": list(labels.columns),
        "pictures": np.array(pictures),
    }


def grid_colour_moments(picture: Image.Image) -> np.ndarray:
    """The means, then the deviations, of Y, Cb and Cr in each cell of a 7 x 7 grid."""
    small = picture.resize((_GRID * _CELL_WIDTH, _GRID * _CELL_HEIGHT)).convert("YCbCr")
    cells = np.asarray(small, float).reshape(_GRID, _CELL_HEIGHT, _GRID, _CELL_WIDTH, 3)
    return np.append(cells.mean(axis=(1, 3)), cells.std(axis=(1, 3)))
