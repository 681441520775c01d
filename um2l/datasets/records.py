"""Two lists of generated people, typed by different hands, and which of their rows match."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_SYLLABLES = np.array(
    [a + b for a in [*"bdfghklmnprstvz", "ch", "st"] for b in [*"aeiou", "an", "el", "or"]]
)
_LETTERS = list("abcdefghiklmnoprstuv")
_TYPO, _BLANK, _MOVED = 0.15, 0.05, 0.1


class Records(NamedTuple):
    """`matches` has a row for each person in both lists: their id in `first`, and in `second`."""

    first: pd.DataFrame
    second: pd.DataFrame
    matches: np.ndarray


def make_records(
    n_records: int = 1000, overlap: float = 0.6, random_state: int | None = None
) -> Records:
    """`n_records` rows in all, of a name, an address, a town and a date of birth.

    The share `overlap` of each list is also in the other, with typing errors, blanks and moves.
    Names, streets and towns are as unevenly common as real ones.
    """
    rng, size = np.random.default_rng(random_state), n_records // 2
    n_shared = round(overlap * size)
    n_people = 2 * size - n_shared
    homes = _homes(2 * n_people, rng)
    days = np.datetime64("1940-01-01") + rng.integers(65 * 365, size=n_people)
    names = _words(n_people, 2, 2000, rng) + " " + _words(n_people, 3, n_people // 4 + 50, rng)
    people = homes[:n_people].assign(name=names, born=days)[["name", "address", "town", "born"]]
    first, second = people[:size], people[size - n_shared :].copy()
    has_moved = rng.random(size) < _MOVED
    second.loc[has_moved, ["address", "town"]] = homes[-size:][has_moved].to_numpy()
    for name in ("name", "address"):
        second[name] = [_mistyped(c, rng) if rng.random() < _TYPO else c for c in second[name]]
    slips = rng.choice([-365, -30, -1, 1, 30, 365], size) * (rng.random(size) < _TYPO)
    second["born"] += slips.astype("timedelta64[D]")
    second = second.mask((rng.random(second.shape) < _BLANK) & (second.columns != "name"))
    first, second = (table.iloc[rng.permutation(size)] for table in (first, second))
    shared = np.arange(size - n_shared, size)
    matches = np.column_stack([table.index.get_indexer(shared) + 1 for table in (first, second)])
    ids = pd.RangeIndex(1, size + 1, name="id")
    return Records(first.set_axis(ids), second.set_axis(ids), matches[matches[:, 0].argsort()])


def _homes(count: int, rng: np.random.Generator) -> pd.DataFrame:
    numbers = pd.Series(rng.geometric(0.02, count)).astype(str)
    kinds = rng.choice([" Road", " Street", " Lane", " Way"], count)
    streets = numbers + " " + _words(count, 3, count // 20 + 20, rng) + kinds
    return pd.DataFrame({"address": streets, "town": _words(count, 3, count // 400 + 10, rng)})


def _words(count: int, length: int, n_distinct: int, rng: np.random.Generator) -> pd.Series:
    words = pd.Series(map("".join, rng.choice(_SYLLABLES, (n_distinct, length)).tolist()))
    chances = 1 / (10 + np.arange(n_distinct))
    chosen = rng.choice(n_distinct, count, p=chances / chances.sum())
    return words.str.title()[chosen].reset_index(drop=True)


def _mistyped(text: str, rng: np.random.Generator) -> str:
    at = int(rng.integers(len(text)))
    return text[:at] + rng.choice(["", text[at] * 2, rng.choice(_LETTERS)]) + text[at + 1 :]
