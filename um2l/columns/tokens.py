"""Text as counts of hashed tokens, which need no vocabulary: an unseen word still matches."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, strip_accents_unicode

from um2l.kernels.arrays import spans
from um2l.kernels.threads import in_parallel

N_HASHES = 2**30
_TEXTS_AT_ONCE = 2**15

# Thai, Lao, Burmese, Khmer, kana and Han, which put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
# To `\w`, the vowel signs of Indic scripts are not letters.
_WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u0dff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")
_DIGIT = re.compile(r"\d")


def folded(text: str) -> str:
    return (text if text.isascii() else strip_accents_unicode(text)).casefold()


def _spaced(text: str) -> list[str]:
    return _WORD.findall(text.replace("_", " "))


def words(text: str) -> list[str]:
    """Where a script shows no words, every two neighbouring characters stand for one."""
    text = folded(text)
    parts = [text] if text.isascii() else _UNSPACED_RUN.split(text)
    pairs = [run[at : at + 2] for run in parts[1::2] for at in range(max(1, len(run) - 1))]
    return _spaced(" ".join(parts[::2])) + pairs


def pieces(text: str) -> list[str]:
    padded = [f" {word} " for word in _spaced(folded(text))]
    return [word[at : at + n] for word in padded for n in (3, 4) for at in range(len(word) - n + 1)]


def digits(text: str) -> list[str]:
    if text.isascii() and not _DIGIT.search(text):
        return []
    tokens = _UNSPACED_RUN.sub(" ", folded(text)).split()
    return ["".join(_spaced(token)) for token in filter(_DIGIT.search, tokens)]


def hashed(texts: Sequence[str], cut: Callable[[str], list[str]]) -> sparse.csr_array:
    """How often each text holds each token, (n, N_HASHES)."""
    if not len(texts):
        return sparse.csr_array((0, N_HASHES), dtype=np.float32)
    vectorizer = HashingVectorizer(
        analyzer=cut, n_features=N_HASHES, alternate_sign=False, norm=None, dtype=np.float32
    )
    return sparse.csr_array(vectorizer.transform(texts))


def hashed_by_word(texts: Any, cut: Callable[[str], list[str]]) -> sparse.csr_array:
    """`hashed`, for a `cut` that never looks across a space. Each distinct word is cut once."""
    split = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    split = split.combine_chunks() if isinstance(split, pa.ChunkedArray) else split
    coded, ends = split.flatten().dictionary_encode(), split.offsets.to_numpy()
    by_word, codes = hashed(coded.dictionary.to_pylist(), cut), coded.indices.to_numpy()

    def summed(block: slice) -> sparse.csr_array:
        own = ends[block.start : block.stop + 1]
        each = by_word[codes[own[0] : own[-1]]]
        stored = each.data, each.indices, each.indptr[own - own[0]]
        rows = sparse.csr_array(stored, (len(own) - 1, N_HASHES))
        rows.sum_duplicates()
        return rows

    blocks = in_parallel(summed, spans(len(texts), _TEXTS_AT_ONCE))
    return sparse.csr_array(sparse.vstack(blocks, "csr"))
