"""Judgements of which of two items looks more like a third.

Both sources give features `X`, and `training` and `test` triplets (anchor, closer, farther).
"""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from um2l.datasets.pictures import grid_colour_moments


def read_materials(files: Sequence[Path]) -> dict[str, Any]:
    """From Lagunas's training and test answers, less the tied ones, and a zip file of pictures."""
    training, test = (np.array(json.loads(file.read_bytes())["answers_diff"]) for file in files[:2])
    features = []
    with zipfile.ZipFile(files[2]) as archive:
        for name in sorted(archive.namelist()):  # the answers number the pictures in this order
            with archive.open(name) as file:
                features.append(grid_colour_moments(Image.open(file).convert("RGB")))
    return {"X": np.array(features), "training": training, "test": test}


def make_judged_items(
    n_items: int = 40, n_triplets: int = 4000, *, random_state: Any = None
) -> dict[str, Any]:
    """Noisy judgements by the first two of six features. A tenth are kept for the test."""
    rng = np.random.default_rng(random_state)
    X = rng.normal(size=(n_items, 6))
    triplets = rng.random((n_triplets, n_items)).argsort(axis=1)[:, :3]
    distances = np.linalg.norm(X[triplets[:, 1:], :2] - X[triplets[:, :1], :2], axis=2)
    swapped = distances[:, 0] - distances[:, 1] > rng.logistic(scale=0.2, size=n_triplets)
    triplets[swapped] = triplets[swapped][:, [0, 2, 1]]
    test, training = np.split(triplets, [n_triplets // 10])
    return {"X": X, "training": training, "test": test}
