"""The share of the test triplets that hold."""

import numpy as np

from um2l.experiments.records import Case, Tree


def score(learned: Tree, case: Case) -> dict[str, float]:
    """A tie is half right."""
    margins = learned["margins"]
    return {"accuracy": float(np.mean(1 + np.sign(margins)) / 2), "test_triplets": len(margins)}
