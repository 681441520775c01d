"""Fit to the raw table and its links, and answer for the test pairs."""

from typing import Any

import numpy as np

from um2l.datasets.item_tables import ids_of, unpack_items
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    model = method.build(items=unpack_items(given["items"]))
    learned: Tree = {"fit_seconds": cpu_seconds(model.fit, given["links"])}
    pairs, items = asked_pairs(given)
    # Ranked by this and not by the probabilities, which round to ties near 0 and 1.
    learned["decisions"] = model.decision_function(pairs, items=items).astype(np.float32)
    if hasattr(model, "predict_proba"):
        learned["probabilities"] = model.predict_proba(pairs, items=items)[:, 1].astype(np.float32)
        learned["yes"] = model.predict(pairs, items=items) > 0
    return learned | {"model": learned_by(model)}


def asked_pairs(given: Tree) -> tuple[np.ndarray, Any]:
    """The test pairs, in the order of the case's truth, and the table whose ids they hold."""
    items = unpack_items(given["test_items"])
    if "test_pairs" in given:
        return given["test_pairs"], items
    return ids_of(items)[np.column_stack(np.triu_indices(items.shape[0], 1))], items
