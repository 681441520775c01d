"""Names, titles, addresses and prose, which are compared by the tokens that they share."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.checks import check_choice
from um2l.columns.base import Column, Rows, Untyped
from um2l.columns.codes import is_text
from um2l.columns.left_out import LeftOutColumn
from um2l.columns.strings import StringColumn
from um2l.columns.tokens import digits, hashed_by_word, pieces, words
from um2l.columns.topics import Topics
from um2l.files.cells import is_blank
from um2l.kernels.arrays import Array

_LONGEST_SHORT = 150  # characters, in the median cell
_MOST_TOPICS = 64
_MOST_TEXTS_FOR_TOPICS = 20_000


@dataclass
class _Corpus:
    """Training texts, until features are first asked for, and from then on their topics."""

    texts: Any = ()
    topics: Topics | None = None


@dataclass(frozen=True, eq=False)
class TextColumn(StringColumn):
    """`is_short` says that spelling matters, as in a name, and not only the words."""

    kind = "text"
    has_one_unit = True
    cuts: ClassVar = {"words": words, "pieces": pieces, "digits": digits}

    is_short: bool = True
    n_topics: int = 0
    corpus: _Corpus = field(default_factory=_Corpus, repr=False)

    @classmethod
    def read(cls, source: Untyped, names: list[str]) -> list[Self]:
        columns = []
        for name in names:
            text = source.text(name)
            text = text.mask(is_blank(text), "")
            if name in source.declared or is_text(text[text != ""]):
                columns.append(cls([name], text.array))
        return columns

    def learn(self, rows: Rows, notes: list[str]) -> Column:
        filled = self.take(rows)
        filled = filled.take(filled.lengths > 0)
        if not len(filled):
            return LeftOutColumn.instead_of(self, pd.Series(filled.cells), notes)
        is_short = bool(np.median(filled.lengths) <= _LONGEST_SHORT)
        by = "words and spelling" if is_short else "words"
        notes.append(f"Column {self.names[0]!r} holds text, which is compared by its {by}.")
        corpus = _Corpus(filled.cells[:: len(filled) // _MOST_TEXTS_FOR_TOPICS + 1])
        n_topics = min(_MOST_TOPICS, len(filled))
        return replace(self, is_short=is_short, n_topics=n_topics, corpus=corpus)

    def tokens(self, cut: str) -> sparse.csr_array:
        check_choice("cut", cut, self.cuts)
        return hashed_by_word(self.cells, self.cuts[cut])

    def without_rows(self) -> Self:
        return replace(super().without_rows(), corpus=_Corpus(topics=self.corpus.topics))

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.names[0]} topic {at + 1}" for at in range(self.n_topics)]

    def encode(self) -> Array:
        corpus = self.corpus
        if corpus.topics is None:
            corpus.topics, corpus.texts = Topics.fit(self._counts(corpus.texts), self.n_topics), ()
        return corpus.topics.embed(self._counts(self.cells))

    def _counts(self, texts: Any) -> sparse.csr_array:
        return hashed_by_word(texts, _words_and_pieces if self.is_short else words)

    def to_tree(self) -> dict[str, Any]:
        tree = super().to_tree()
        topics = tree["state"][0].pop("corpus").topics
        return tree | {"topics": topics and vars(topics)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        column = super().from_tree(tree)
        if tree["topics"]:
            return replace(column, corpus=_Corpus(topics=Topics(**tree["topics"])))
        # The model never used topics, so any will do.
        return replace(column, corpus=_Corpus(column.cells[:_MOST_TEXTS_FOR_TOPICS]))


def _words_and_pieces(text: str) -> list[str]:
    return words(text) + pieces(text)
