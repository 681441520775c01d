"""Two tasks: the data set's own test triplets with no features, and triplets of unseen items."""

import numpy as np
import pandas as pd

from um2l.datasets.item_tables import pack_items
from um2l.experiments.records import Case, Tree


def draw(data: Tree, rng: np.random.Generator, test_share: float) -> Case:
    """The second task pools both lists of triplets, and drops those that span its two parts."""
    items = pd.DataFrame(data["X"]).add_prefix("feature_")
    unseen = rng.permutation(len(items)) < round(test_share * len(items))
    triplets = np.vstack([data["training"], data["test"]])
    unseen_items = {
        "items": pack_items(items[~unseen]),
        "triplets": triplets[~unseen[triplets].any(axis=1)],
        "test_items": pack_items(items[unseen]),
        "test_triplets": triplets[unseen[triplets].all(axis=1)],
    }
    no_features = {"triplets": data["training"], "test_triplets": data["test"]}
    return Case({"no_features": no_features, "unseen_items": unseen_items}, {})
