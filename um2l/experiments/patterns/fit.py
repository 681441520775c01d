"""Fit to labelled pairs, told how many reasons there are, and judge the unseen pairs."""

import numpy as np

from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    model = method.build(items=given["items"], n_metrics=given["K"])
    seconds = cpu_seconds(model.fit, given["pairs"], given["y"])
    unseen = given["unseen"]
    explains = hasattr(model, "explain")
    reasons = model.explain(unseen)["reason"] if explains else model.deciding_reason(unseen)
    return {
        "fit_seconds": seconds,
        "support": model.support_,
        "link_scores": model.decision_function(unseen),
        "reasons": np.asarray(reasons),
        "model": learned_by(model),
    }
