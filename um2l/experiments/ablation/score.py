"""The share of the test part that got the wrong class."""

import numpy as np

from um2l.experiments.records import Case, Tree


def score(learned: Tree, case: Case) -> dict[str, float]:
    return {"error": float(np.mean(learned["predicted"] != case.truth["y_test"]))}
