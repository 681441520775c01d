"""Fit to the kept labels, and score every other label of every picture."""

import numpy as np

from um2l.discovery.labels import propose_labels
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    model = method.build()
    seconds = cpu_seconds(model.fit, given["X"], given["y"])
    if hasattr(model, "label_scores_"):
        scores = model.label_scores_
    else:
        proposals = propose_labels(model)
        scores = np.zeros((len(given["y"]), len(given["classes"])))
        scores[proposals["item"], proposals["proposed"]] = proposals["score"]
    return {"fit_seconds": seconds, "label_scores": scores, "model": learned_by(model)}
