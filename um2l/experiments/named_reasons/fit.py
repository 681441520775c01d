"""Fit to the training papers and their links, and name a reason for each link that is asked."""

import time

from um2l.datasets.item_tables import unpack_items
from um2l.experiments.methods import Method
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    """The answers are timed too, since that is when groups and clusters are found."""
    start = time.process_time()
    model = method.build(items=unpack_items(given["known"]["items"])).fit(given["links"])
    learned: Tree = {}
    for name in ("known", "unseen"):
        part, items = given[name], unpack_items(given[name]["items"])
        if hasattr(model, "explain"):
            learned[name] = model.explain(part["asked"], items=items)["reason"].to_numpy()
        else:
            learned[name] = model.clusters(part["asked"], items, part["n_subjects"])
    groups = model.fitted_.groups if hasattr(model, "fitted_") else None
    learned["words"] = (
        [""] * model.n_metrics_ + list(map(", ".join, groups.names)) if groups else []
    )
    return learned | {"fit_seconds": time.process_time() - start}
