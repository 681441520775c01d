"""Generated files of the kinds that users bring, for the jobs that are timed from file to file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from um2l.kernels.arrays import Array

_GROUPS, _PAIRS_PER_ITEM, _TESTED = 40, 3, 2000
_DIMENSIONS, _TELLING_DIMENSIONS = 384, 32
_VOCABULARY, _TOPICAL_SHARE = 20_000, 0.2


def _mixed(groups: Array, rng: np.random.Generator) -> pd.DataFrame:
    size = len(groups)
    return pd.DataFrame(
        {
            "school": _coded("School ", groups // 4),
            "age": np.round(20 + 12 * (groups % 4) + rng.normal(0, 3, size)),
            "town": _coded("Town ", rng.integers(30, size=size)),
            "income": rng.lognormal(10, 0.5, size).round(),
            "joined": np.datetime64("2015-01-01") + rng.integers(3650, size=size),
            "member": rng.choice(["yes", "no"], size),
            "hobbies": [";".join(rng.choice(_coded("hobby", np.arange(20)), 3)) for _ in groups],
        }
    ).mask(rng.random((size, 7)) < 0.03)


def _text(groups: Array, rng: np.random.Generator) -> pd.DataFrame:
    """Zipf's words, of which each group ranks a share in its own order."""
    chances = 1 / np.arange(1, _VOCABULARY + 1)
    spelled = np.array(
        ["".join(each) for each in rng.choice([*"abdeiklmnorstu"], (_VOCABULARY, 6))]
    )
    shifts, columns = rng.integers(_VOCABULARY, size=_GROUPS)[groups, None], {}
    for name, length in {"title": 8, "abstract": 100}.items():
        words = rng.choice(_VOCABULARY, (len(groups), length), p=chances / chances.sum())
        words = (words + shifts * (rng.random(words.shape) < _TOPICAL_SHARE)) % _VOCABULARY
        columns[name] = list(map(" ".join, spelled[words].tolist()))
    return pd.DataFrame(columns)


def _codes(groups: Array, rng: np.random.Generator) -> pd.DataFrame:
    """A group shows only in which postcodes go together."""
    size = len(groups)
    postcodes = groups + _GROUPS * rng.integers(size // (10 * _GROUPS) + 1, size=size)
    others = {name: rng.integers(size // 10, size=size) for name in ("employer", "product")}
    codes = {"postcode": postcodes} | others
    return pd.DataFrame({name: _coded(name[0].upper(), each) for name, each in codes.items()})


def _embeddings(groups: Array, rng: np.random.Generator) -> pd.DataFrame:
    centres = rng.normal(size=(_GROUPS, _TELLING_DIMENSIONS))
    rows = rng.normal(size=(len(groups), _DIMENSIONS))
    rows[:, :_TELLING_DIMENSIONS] += centres[groups]
    rows = rows @ np.linalg.qr(rng.normal(size=(_DIMENSIONS, _DIMENSIONS)))[0]
    return pd.DataFrame(rows / np.linalg.norm(rows, axis=1, keepdims=True)).round(6).add_prefix("e")


KINDS: dict[str, Callable[[Array, np.random.Generator], pd.DataFrame]] = {
    make.__name__[1:]: make for make in (_mixed, _text, _codes, _embeddings)
}


def write_inputs(folder: Path, kind: str, n_items: int, seed: int) -> None:
    """`items.csv`; three pairs an item, as `links.csv` and half linked as `pairs.csv`; `test.csv`.

    Items are linked if they are in the same one of 40 groups.
    """
    rng = np.random.default_rng(seed)
    groups, ids = np.arange(n_items) % _GROUPS, _coded("N", np.arange(n_items))
    KINDS[kind](groups, rng).set_axis(ids).to_csv(folder / "items.csv", index_label="id")

    def pairs(count: int, share_linked: float) -> pd.DataFrame:
        first, linked = rng.integers(n_items, size=count), rng.random(count) < share_linked
        rounds = n_items // _GROUPS
        steps = _GROUPS * rng.integers(1, rounds, count) + ~linked * rng.integers(1, _GROUPS, count)
        ends = {"first": ids[first], "second": ids[(first + steps) % (_GROUPS * rounds)]}
        return pd.DataFrame(ends).assign(linked=linked.astype(int))

    count = _PAIRS_PER_ITEM * n_items
    pairs(count, 1).drop(columns="linked").to_csv(folder / "links.csv", index=False)
    pairs(count, 0.5).to_csv(folder / "pairs.csv", index=False)
    pairs(_TESTED, 0.5).to_csv(folder / "test.csv", index=False)


def _coded(prefix: str, numbers: Array) -> Array:
    return np.strings.add(prefix, numbers.astype(str))
