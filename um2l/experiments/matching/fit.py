"""Fit to the two raw tables and the training pairs, and answer for the test pairs."""

import numpy as np
import pandas as pd

from um2l.datasets.item_tables import unpack_items
from um2l.experiments.matching.draw import SIDES
from um2l.experiments.methods import Method, cpu_seconds
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    tables = tables_in(given)
    model = method.build(**tables)
    if "linked" not in given and getattr(model, "needs_labels", False):
        return {"fit_seconds": np.nan}
    learned: Tree = {"fit_seconds": cpu_seconds(model.fit, given["pairs"], given.get("linked"))}
    if "unseen" in given:
        unseen = tables_in(given["unseen"])
        decisions = model.decision_function(cross_pairs(unseen), **unseen)
        return learned | {"decisions": decisions.astype(np.float32)}
    # Under ids that the fit never saw, a record's known matches are no evidence.
    shift = 1 + max(table.index.max() for table in tables.values())
    renamed = {side: table.set_axis(table.index + shift) for side, table in tables.items()}
    return learned | {
        "yes": model.predict(given["test_pairs"], **tables) > 0,
        "yes_as_new": model.predict(given["test_pairs"] + shift, **renamed) > 0,
    }


def tables_in(packed: Tree) -> dict[str, pd.DataFrame]:
    return {side: unpack_items(packed[side]) for side in SIDES}


def cross_pairs(tables: dict[str, pd.DataFrame]) -> np.ndarray:
    """Each id of the first table with each of the other, in the order of the case's truth."""
    grids = np.meshgrid(*(table.index for table in tables.values()), indexing="ij")
    return np.column_stack([grid.ravel() for grid in grids])
