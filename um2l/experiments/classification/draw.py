"""A stratified split in three, as two problems: one to tune on, and the final one."""

from typing import Any

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from um2l.experiments.records import Case, Tree
from um2l.kernels.arrays import Array

TEXT_COMPONENTS = 100


def draw(
    data: Tree | tuple,
    rng: np.random.Generator,
    validation_share: float,
    test_share: float,
    time_limit: float,
    max_rows: int | None = None,
) -> Case:
    """`data` is a prepared data set, or (X, y) from a generator such as scikit-learn's."""
    if validation_share + test_share >= 1:
        raise ValueError("validation_share and test_share leave no rows to train on.")
    data = {"X": data[0], "y": data[1]} if isinstance(data, tuple) else data
    is_text, y = "texts" in data, data["y"]
    rows = np.array(data["texts"], dtype=object) if is_text else data["X"]
    # Left shuffled: many files are sorted by class, and row order breaks ties among neighbours.
    order = rng.permutation(len(y))[:max_rows]
    place = np.empty(len(order))
    for label in np.unique(y[order]):
        members = y[order] == label
        place[members] = np.arange(1, members.sum() + 1) / members.sum() - 1e-9
    tested, held = place < test_share, place < test_share + validation_share
    seed = int(rng.integers(2**31))

    def problem(known: Array, asked: Array) -> Tree:
        extractor = _text_features(seed) if is_text else SimpleImputer()
        X = extractor.fit_transform(rows[known])
        return {"X": X, "y": y[known], "X_asked": extractor.transform(rows[asked])}

    validation = order[held & ~tested]
    given = {
        "tuning": problem(order[~held], validation) | {"y_asked": y[validation]},
        "final": problem(order[~tested], order[tested]),
        "time_limit": time_limit,
    }
    return Case(given, truth={"y_test": y[order[tested]]})


def _text_features(seed: int) -> Any:
    """Most of the comparison methods hold d x d matrices, so all get the same dense summary."""
    return make_pipeline(
        TfidfVectorizer(sublinear_tf=True, min_df=3, stop_words="english"),
        TruncatedSVD(TEXT_COMPONENTS, random_state=seed),
        Normalizer(),
    )
