"""Plant links, and sample labelled pairs to learn from and others to test on."""

import numpy as np

from um2l.datasets.linkage import link_views
from um2l.datasets.linked_items import LinkedItems
from um2l.experiments.records import Case, Tree


def draw(
    data: LinkedItems | Tree,
    rng: np.random.Generator,
    max_items: int,
    view_size: int,
    pairs_per_reason: int,
    test_pairs: int,
) -> Case:
    """`max_items` and `view_size` cut real views down. Generated items come with their links."""
    if not isinstance(data, LinkedItems):
        views = list(data["views"].values())
        data = link_views(views, view_size=view_size, max_items=max_items, random_state=rng)
    n_reasons = len(data.support)
    pairs, y, unseen, unseen_y = data.train_test_pairs(
        n_reasons * pairs_per_reason, test_pairs, random_state=rng
    )
    return Case(
        given={"items": data.items, "pairs": pairs, "y": y, "unseen": unseen, "K": n_reasons},
        truth={"support": data.support, "y": unseen_y, "reasons": data.reasons(unseen)},
    )
