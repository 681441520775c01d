"""What tells text from codes, which are only ever the same or different."""

import pandas as pd

_SAMPLE = 2_000
_MOST_PATTERNS = 3
_NEARLY_ALL = 0.9
# A word beside another token, an e-mail or web address, or letters of another script.
_WORDY = r"(?:^|\s)[A-Za-z]{3,}[,.]?\s|\s[A-Za-z]{3,}[,.]?$|@|://|[^\x00-\x7f]"


def is_text(filled: pd.Series) -> bool:
    """Whether these cells are too varied for categories, and neither codes nor row ids."""
    distinct = filled.drop_duplicates()
    sample = distinct.iloc[:: len(distinct) // _SAMPLE + 1]
    if are_all_different(len(distinct), len(filled)):
        return not _are_row_ids(sample)
    is_varied = len(distinct) > max(20, min(len(filled) / 2, max(100, len(filled) / 10)))
    return is_varied and not _are_codes(sample)


def are_all_different(n_distinct: int, n_filled: int) -> bool:
    return n_distinct == n_filled > 3


def are_phrases(cells: pd.Series) -> bool:
    return bool(cells.str.contains(_WORDY).mean() > 0.5)


def patterns(cells: pd.Series) -> pd.Series:
    """The form of each cell: "KX-108" and "b-7" both have "a-0"."""
    letters = cells.str.replace("[A-Za-z]+", "a", regex=True)
    return letters.str.replace("[0-9]+", "0", regex=True)


def _are_row_ids(cells: pd.Series) -> bool:
    """Serial numbers after a common prefix, as in C001; single letters; or hashes."""
    if cells.str.fullmatch("[A-Za-z]|[-0-9a-fA-F]{20,}").all():
        return True
    prefixes = cells.str.replace("[0-9]+$", "", regex=True)
    return prefixes.nunique() <= _MOST_PATTERNS


def _are_codes(cells: pd.Series) -> bool:
    """Codes have no words in them, and one length or a few patterns with digits."""
    if are_phrases(cells):
        return False
    forms = patterns(cells[cells.str.contains("[0-9]")])
    n_usual = max(
        cells.str.len().value_counts().max(), forms.value_counts().head(_MOST_PATTERNS).sum()
    )
    return bool(n_usual >= _NEARLY_ALL * len(cells))
