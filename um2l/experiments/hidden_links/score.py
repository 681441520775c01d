"""How many of an item's hidden links are suggested for it, or how well test pairs are ranked."""

import numpy as np
import pandas as pd

from um2l.experiments.records import Case, Tree
from um2l.scores.links import link_auc


def score(learned: Tree, case: Case) -> dict[str, float]:
    if "test_pairs" in case.given:
        return {"auc": link_auc(case.truth["linked"], learned["decisions"])}
    wanted = np.vstack([case.truth["hidden"], case.truth["hidden"][:, ::-1]])
    found = pd.MultiIndex.from_arrays(wanted.T).isin(learned["suggested"].tolist())
    return {"recall": pd.Series(found).groupby(wanted[:, 0]).mean().mean()}
