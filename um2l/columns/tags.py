"""Several tags in a cell, which are compared by those that two items both have."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from um2l.columns.base import FEWEST_HOLDERS, Column, Rows, Untyped, is_list
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.strings import StringColumn
from um2l.columns.tokens import folded
from um2l.files.cells import TEXT, fold, is_blank, name_cell, spell
from um2l.kernels.arrays import Array

MAX_TAGS = 10_000

_SEPARATORS = ";|\n,"
_WRITTEN_LIST = r"""(?s)\[\s*(['"].*['"]|[-0-9,\s]*)\s*\]"""
_LISTED = re.compile(r"""'([^']*)'|"([^"]*)"|(-?[0-9]+)""")
_SAMPLE = 20_000
_LONGEST_USUAL_TAG = 60
_MOST_INDICATORS = 200


def _tags(cell: str) -> list[str]:
    return list(dict.fromkeys(map(fold, folded(cell).splitlines())))


@dataclass(frozen=True, eq=False)
class TagsColumn(StringColumn):
    """A cell has a line for each tag. `separator` parts the tags of a cell that comes as text.
    The `known` tags, the commonest in training, have an indicator each.
    """

    kind = "tags"
    reads_lists = True
    cuts: ClassVar = {"words": _tags}

    separator: str = ""
    known: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        columns = []
        for name in names:
            cells, separator = source.frame[name], ""
            if name not in source.nested:
                cells = source.text(name)
                cells = cells.mask(is_blank(cells), "")
                distinct = cells[cells != ""].drop_duplicates().head(_SAMPLE)
                are_lists = len(distinct) > 0 and distinct.str.fullmatch(_WRITTEN_LIST).all()
                separator = source.earlier[name].separator if source.earlier else ""
                separator = separator or _separator_of(distinct, name in source.declared)
                if not (separator or are_lists or name in source.declared):
                    continue
            lists = [_split(cell, separator) for cell in cells.tolist()]
            if (crowded := np.array([len(tags) > MAX_TAGS for tags in lists])).any():
                raise ValueError(
                    f"{name_cell(cells, crowded)}, and the limit is {MAX_TAGS:,} tags in a cell."
                )
            columns.append(cls([name], pd.array(list(map(_lines, lists)), dtype=TEXT), separator))
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        if (held := self.take(rows)._held()).empty:
            return LeftOutColumn.instead_of(self, held, notes)
        holders = held.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        notes.append(
            f"Column {self.names[0]!r} holds {len(holders):,} different tags; items are compared "
            "by those that they share."
        )
        common = holders[holders >= FEWEST_HOLDERS].head(_MOST_INDICATORS)
        return replace(self, known=sorted(common.index))

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]}={tag}" for tag in self.known]

    def encode(self) -> Array:
        held = self._held()
        places = pd.Index(self.known, dtype=object).get_indexer(held)
        indicators = np.zeros((len(self), len(self.known)))
        indicators[held.index[places >= 0], places[places >= 0]] = 1
        indicators[~indicators.any(axis=1)] = np.nan  # two items with only rare tags are not alike
        return indicators

    def _held(self) -> pd.Series:
        """A row for each tag of each item, indexed by the item's position."""
        return pd.Series(map(_tags, self.cells.tolist()), dtype=object).explode().dropna()

    def _shown(self, cell: str) -> str:
        return super()._shown(cell.replace("\n", "; "))


def _split(cell: Any, separator: str) -> Any:
    if is_list(cell):
        return sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
    if not isinstance(cell, str):
        return [cell]
    if re.fullmatch(_WRITTEN_LIST, cell):
        return ["".join(groups) for groups in _LISTED.findall(cell)]
    return cell.split(separator) if separator else [cell]


def _lines(tags: Any) -> str:
    spelled = (" ".join(spell(tag).split()) for tag in tags if is_list(tag) or not pd.isna(tag))
    return "\n".join(filter(None, spelled))


def _separator_of(distinct: pd.Series, is_declared: bool) -> str:
    distinct = distinct.reset_index(drop=True)
    present = [mark for mark in _SEPARATORS if distinct.str.contains(mark, regex=False).any()]
    fitting = (mark for mark in present if _parts_are_tags(distinct, mark))
    return next(fitting, present[0] if present and is_declared else "")


def _parts_are_tags(distinct: pd.Series, mark: str) -> bool:
    """Tags are short and recur. Commas and line ends also part names and addresses, so there the
    tags must recur more, and in any place: the TX of "Austin, TX" always comes last.
    """
    n_parts = distinct.str.count(re.escape(mark)).sum() + len(distinct)
    if distinct.str.len().sum() > _LONGEST_USUAL_TAG * n_parts:
        return False
    parts = distinct.str.split(mark, regex=False).explode().astype(TEXT).str.strip()
    parts = parts[parts != ""]
    if mark in ";|":
        return bool(parts.duplicated().mean() >= 0.2)
    if parts.nunique() > max(20, len(parts) / 4):
        return False
    places = parts.groupby(level=0).cumcount().where(parts.index.duplicated(keep=False), -1)
    first_share = (places <= 0).groupby(parts.to_numpy()).transform("mean")
    stands_alone = (places < 0).groupby(parts.to_numpy()).transform("any")
    moves = first_share.between(0.05, 0.95) | (stands_alone & parts.duplicated(keep=False))
    return bool(moves.mean() > 0.5)
