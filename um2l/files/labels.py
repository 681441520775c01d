"""A column of labels, whose cells may hold several."""

import pandas as pd

from um2l.files.cells import as_text, fold, usual_spellings


def separator_of(labels: pd.Series) -> str:
    """; | or , if the parts that it leaves recur in other cells, and else nothing."""
    distinct = labels[labels != ""].drop_duplicates().reset_index(drop=True)
    return next((separator for separator in ";|," if _parts_recur(distinct, separator)), "")


def split_labels(labels: pd.Series, separator: str) -> pd.Series:
    """One row for each label of each item, in the label's usual letter case."""
    labels = labels[labels != ""]
    if separator:
        labels = _parts(labels, separator)
    usual = usual_spellings(labels)
    by_fold = dict(zip(usual.map(fold), usual, strict=True))
    labels = labels.where(labels.isin(usual), labels.map(lambda x: by_fold.get(fold(x))))
    return labels[~pd.MultiIndex.from_arrays([labels.index, labels]).duplicated()]


def _parts(cells: pd.Series, separator: str) -> pd.Series:
    parts = as_text(cells.str.split(separator, regex=False).explode())
    return parts[parts != ""]


def _parts_recur(distinct: pd.Series, separator: str) -> bool:
    parts = _parts(distinct, separator)
    if separator != ",":
        return bool(parts.duplicated().any())
    is_decimal = distinct.str.fullmatch("-?[0-9]+(,[0-9]+)?").all()
    in_amounts = distinct.str.contains("[^0-9,]").any() and not (
        distinct.str.replace(r",[0-9]{3}\b", "", regex=True).str.contains(",").any()
    )
    # A tag may stand alone or in any place, and the TX of "Austin, TX" always in the same.
    places = parts.groupby(level=0).cumcount().where(parts.index.duplicated(keep=False), -1)
    moves = (places.groupby(parts.to_numpy()).nunique() > 1).any()
    return bool(moves) and not (is_decimal or in_amounts)
