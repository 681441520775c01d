import numpy as np
import pandas as pd
import pytest

from um2l.experiments.speed import peers
from um2l.experiments.speed.targets import Measured, _against_peers


@pytest.fixture
def split(tmp_path):
    y = np.arange(1500) % 2
    X = np.random.default_rng(100).normal(3 * y[:, None], size=(1500, 4))
    np.savez(tmp_path / "split.npz", X=X[:1400], y=y[:1400], X_test=X[1400:], y_test=y[1400:])
    return tmp_path / "split.npz"


def time_nca(split, seconds):
    path = split.with_name("nca.csv")
    peers.run(split, path, "blobs", "nca", seed=100, seconds=seconds, gigabytes=6)
    return pd.read_csv(path).set_index("measure")["value"].to_dict()


def test_a_peer_that_finishes_has_an_error(split):
    assert time_nca(split, 600)["error"] < 0.05


def test_a_stopped_peer_counts_as_the_cap(split):
    assert time_nca(split, 0.001) == {"seconds": 0.001}


def test_verdicts_take_the_fastest_peer_and_only_the_sets_that_it_finished():
    cells = {
        "a": {"one_metric": (0.1, 0.1), "defaults": (1, 0.1), "nca": (1, 0.2), "mlpack": (2, 0.05)},
        "b": {"one_metric": (0.1, 0.9), "defaults": (4, 0.9), "nca": (9,), "mlpack": (9,)},
    }
    values = pd.Series(
        {
            (dataset, method, measure): value
            for dataset, methods in cells.items()
            for method, found in methods.items()
            for measure, value in zip(("seconds", "error"), found, strict=False)
        }
    ).rename_axis(["group", "subject", "measure"])

    verdicts = [row[2:] for row in _against_peers(Measured(values, ["a", "b"]))]

    assert verdicts == [
        ("30x", True),
        ("10.00% against 20.00%, on 1 of 2 sets", True),
        ("1.5x", False),
        ("10.00% against 20.00%, on 1 of 2 sets", True),
        ("10.00% against 5.00%, on 1 of 2 sets", False),
    ]
