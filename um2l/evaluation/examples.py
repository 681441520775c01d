"""What shows a reason at work: a map of the items, and typical pairs with their values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from um2l.columns.table import TypedTable
from um2l.estimators.review.review import sample_links
from um2l.evaluation.pictures import ItemMap, item_map
from um2l.evaluation.summary import Reason

_COLUMNS_SHOWN, _CONTRASTS_SHOWN = 4, 2


@dataclass(frozen=True)
class Examples:
    """An item is shown as its id and then its values, all as text."""

    view: ItemMap
    columns: list[str]
    mapped: list[list[str]]  # the items of the map, in `columns`
    contrasts: list[str]  # leading columns of the other reasons
    pairs: list[list[list[str]]]  # two items each, in `columns` and `contrasts`


def examples_of(model: Any, reasons: list[Reason]) -> list[Examples]:
    """For each metric of a model that holds its items."""
    links, table, found = sample_links(model.fitted_), model.table_, []
    for index, reason in enumerate(reasons[: model.n_metrics_]):
        view, columns = item_map(model, index, links), reason.main[:_COLUMNS_SHOWN]
        leading = (name for other in reasons for name in other.main[:1] if name not in reason.main)
        contrasts = list(dict.fromkeys(leading))[:_CONTRASTS_SHOWN]
        typical = _typical_pairs(links[links["metric"] == index])
        pairs = [_shown(table, pair, columns + contrasts) for pair in typical]
        mapped = _shown(table, view.positions, columns)
        found.append(Examples(view, columns, mapped, contrasts, pairs))
    return found


def _typical_pairs(links: pd.DataFrame) -> np.ndarray:
    """The links at the quartiles of distance, since the closest ones would flatter the model."""
    ordered = links.sort_values("distance")[["first", "second"]].to_numpy()
    return ordered[np.unique(len(ordered) * np.array([1, 2, 3]) // 4)] if len(ordered) else ordered


def _shown(table: TypedTable, rows: np.ndarray, columns: list[str]) -> list[list[str]]:
    cells = [table.item_names[rows], *(table.describe(rows, name) for name in columns)]
    return [[str(cell) or "(blank)" for cell in row] for row in zip(*cells, strict=True)]
