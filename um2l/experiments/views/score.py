"""How well the two views show colour and shape."""

import numpy as np

from um2l.experiments.records import Case, Tree
from um2l.scores.views import distinct_views, leading_views, psnmi

# A mean squared distance, where the margin is 1. A fit warns of a collapse at the same size.
_VANISHED = 0.01


def score(learned: Tree, case: Case) -> dict[str, float]:
    views = views_of(learned, case)
    by_attribute = psnmi(views, case.truth["attributes"])
    return {
        "psnmi": by_attribute.mean(),
        "psnmi_weaker": by_attribute.min(),
        "psnmi_colour": by_attribute[0],
        "psnmi_shape": by_attribute[1],
        "view_count": len(distinct_views(views)),
    }


def views_of(learned: Tree, case: Case) -> np.ndarray:
    """The items in each map, or in the two leading directions of each metric."""
    if "maps" in learned:
        return learned["maps"]
    views = leading_views(case.given["items"], learned["components"])
    mean_squared_distances = 2 * views.var(axis=1).sum(axis=1)
    return views * (mean_squared_distances >= _VANISHED)[:, None, None]
