"""What shows a reason at work: a metric's map and typical pairs, and a group's leading members."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from um2l.estimators.review.review import sample_links
from um2l.evaluation.maps import ItemMap, item_map
from um2l.evaluation.summary import Reason

_COLUMNS_SHOWN, _CONTRASTS_SHOWN, _MEMBERS_SHOWN = 4, 2, 3


@dataclass(frozen=True)
class Examples:
    view: ItemMap | None
    columns: list[str]
    contrasts: list[str]  # leading columns of the other metrics
    pairs: list[dict[int, list[str]]]  # by each item's position, its `columns` and `contrasts`


def examples_of(model: Any, reasons: list[Reason]) -> list[Examples]:
    """For each metric of a model that holds its items."""
    links, table, found = sample_links(model.fitted_), model.table_, []
    metrics = reasons[: model.n_metrics_]
    for index, reason in enumerate(metrics):
        columns = reason.main[:_COLUMNS_SHOWN]
        leading = (name for other in metrics for name in other.main[:1] if name not in reason.main)
        contrasts = list(dict.fromkeys(leading))[:_CONTRASTS_SHOWN]
        pairs = [
            {
                row: [str(table.describe(np.array([row]), name)[0]) for name in columns + contrasts]
                for row in pair
            }
            for pair in _typical_pairs(links[links["reason"] == index]).tolist()
        ]
        found.append(Examples(item_map(model, index, links), columns, contrasts, pairs))
    return found


def leading_members(model: Any) -> list[list[int]]:
    """For each group, the positions of its strongest members; none if the items were not saved."""
    if (groups := model.fitted_.groups) is None:
        return []
    # A hub is strong in every group, and so stands for none.
    strengths = groups.strengths**2 / groups.strengths.sum(axis=1, keepdims=True).clip(1e-30)
    return np.argsort(-strengths, axis=0, kind="stable")[:_MEMBERS_SHOWN].T.tolist()


def _typical_pairs(links: pd.DataFrame) -> np.ndarray:
    """The links at the quartiles of distance, since the closest ones would flatter the model."""
    ordered = links.sort_values("distance")[["first", "second"]].to_numpy()
    return ordered[np.unique(len(ordered) * np.array([1, 2, 3]) // 4)] if len(ordered) else ordered
