"""Fit to one task's training triplets, and judge its test triplets."""

from dataclasses import replace

import numpy as np

from um2l.datasets.item_tables import unpack_items
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    """The option `task` is not the estimator's: it is `no_features` or `unseen_items`."""
    options = dict(method.options)
    task = given[options.pop("task")]
    training, test = (
        {"items": unpack_items(task[key])} if key in task else {} for key in ("items", "test_items")
    )
    model = replace(method, options=options).build(**training)
    seconds = cpu_seconds(model.fit, task["triplets"])
    margins = model.decision_function(task["test_triplets"], **test).astype(np.float32)
    return {"fit_seconds": seconds, "margins": margins, "model": learned_by(model)}
