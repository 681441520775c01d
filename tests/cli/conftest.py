import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from um2l.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype=str, keep_default_na=False)

    @property
    def error(self):
        """The message of a failure, which must be one line and no accident."""
        assert self.status != 0
        assert self.out == ""
        (line,) = self.err.splitlines()
        assert line.startswith("um2l: error: ")
        assert "unexpected" not in line
        return line


@pytest.fixture
def um2l(tmp_path, monkeypatch, capsys):
    """Run the command in a scratch folder: words, then any arguments that hold spaces."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UM2L_DEBUG", raising=False)

    def run(words, *more):
        try:
            status = main([*words.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def fit(um2l):
    """Write `items` and `links`, and fit model.h5 quickly; by the column `kind` if no links."""

    def fit(items, links=None, options=""):
        items.to_csv("items.csv")
        source = "--label kind"
        if links is not None:
            links.to_csv("links.csv", index=False)
            source = f"--{'triplets' if 'anchor' in links else 'pairs'} links.csv"
        quick = "--n-metrics 1 --alpha 0.01 --folds 0"
        return um2l(f"fit items.csv --id id {source} -o model.h5 {quick} {options}")

    return fit


@pytest.fixture
def items():
    """Sixty items whose `kind` shows in `size` and `shade`, and not in `noise`."""
    rng = np.random.default_rng(100)
    large = np.arange(60) % 2 == 1
    columns = {
        "size": (5.0 * large + rng.normal(size=60)).round(2),
        "shade": np.where(large ^ (rng.random(60) < 0.1), "dark", "pale"),
        "noise": rng.normal(size=60).round(2),
        "kind": np.where(large, "large", "small"),
    }
    return pd.DataFrame(columns, index=pd.Index([f"i{n}" for n in range(60)], name="id"))


@pytest.fixture
def features(items):
    return items.drop(columns="kind")


@pytest.fixture
def pairs(items):
    """Linked if of one kind."""
    first, second = np.random.default_rng(101).integers(60, size=(2, 300))
    frame = pd.DataFrame({"a": items.index[first], "b": items.index[second]})
    return frame.assign(linked=np.where(first % 2 == second % 2, "yes", "no"))[first != second]
