"""One stratified split of a data set, in a file that the peers' environment can read."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from um2l.experiments.records import read_record
from um2l.files.atomic import atomic_path

_TEST_SHARE = 0.3


def run(data: Path, split: Path, seed: int) -> None:
    prepared = read_record(data)["data"]
    X, X_test, y, y_test = train_test_split(
        prepared["X"],
        prepared["y"],
        test_size=_TEST_SHARE,
        stratify=prepared["y"],
        random_state=seed,
    )
    scaler = StandardScaler().fit(X)
    with atomic_path(split) as scratch, scratch.open("wb") as file:
        np.savez(file, X=scaler.transform(X), y=y, X_test=scaler.transform(X_test), y_test=y_test)
