"""Claims about the number of metrics."""

from functools import partial

import numpy as np
import pandas as pd

from um2l.experiments.classification.stopped import compare_unless_stopped
from um2l.experiments.replication.claims import Claim, Finding, NotTestableError, by_seed, in_most
from um2l.experiments.results import Results

_SOURCE = "NIPS 4.2"


def _by_count(results: Results, method: str, measure: str) -> pd.DataFrame:
    if method not in results.methods:
        raise NotTestableError(f"This run has no {method}.")
    counts = sorted(results.methods[method]["sweep"]["values"])
    return by_seed(results, measure, [f"{method}@{k}" for k in counts]).set_axis(counts, axis=1)


def _near_lowest(results: Results, method: str) -> pd.DataFrame:
    """Whether each count is no worse than the one with the lowest mean error. A stop loses."""
    near = {}
    for dataset, errors in _by_count(results, method, "error").groupby("dataset"):
        lowest = errors[errors.mean(skipna=False).fillna(np.inf).idxmin()]
        near[dataset] = {
            count: compare_unless_stopped(-errors[count], -lowest) != "worse" for count in errors
        }
    return pd.DataFrame.from_dict(near, orient="index")


def _has_a_turning_point(method: str, results: Results) -> Finding:
    near = _near_lowest(results, method)
    return in_most(~near.iloc[:, 0] & ~near.iloc[:, -1], "sets")


def _class_count_serves(results: Results) -> Finding:
    near = _near_lowest(results, "ads")
    classes = _by_count(results, "ads", "n_classes").groupby("dataset").max().max(axis=1)
    closest = {name: np.abs(near.columns - count).argmin() for name, count in classes.items()}
    return in_most(pd.Series([near.loc[name].iloc[at] for name, at in closest.items()]), "sets")


CLAIMS = [
    Claim(
        _SOURCE,
        "With more metrics, the error of ADS first falls and then rises.",
        "On over half of the sets, both ends of the curve are worse than its lowest point.",
        partial(_has_a_turning_point, "ads"),
    ),
    Claim(_SOURCE, "So does that of RGS.", "The same rule.", partial(_has_a_turning_point, "rgs")),
    Claim(
        _SOURCE,
        "About as many metrics as classes serves well.",
        "On over half of the sets, ADS at the count nearest to that of the classes is no worse "
        "than its lowest point.",
        _class_count_serves,
    ),
]
