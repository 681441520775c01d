"""Time a default link fit beside boosting, on one split of a real network."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from um2l.baselines.link_rivals import BoostedLinks
from um2l.datasets.item_tables import unpack_items
from um2l.estimators.pairs import UM2LPairs
from um2l.experiments.links.fit import asked_pairs
from um2l.experiments.methods import cpu_seconds
from um2l.experiments.records import read_cases
from um2l.experiments.speed.timing import write_measures


def run(cases: Path, measures: Path, dataset: str, seed: int) -> None:
    """Our first fit only loads the compiled code."""
    (case,) = read_cases([cases]).values()
    items, links = unpack_items(case.given["items"]), np.asarray(case.given["links"])
    pairs, unseen = asked_pairs(case.given)
    models: dict[str, Any] = {
        "um2l": UM2LPairs(items, n_jobs=1, random_state=seed).fit(links),
        "boosting": BoostedLinks(items, random_state=seed),
    }
    found = {}
    for name, model in models.items():
        seconds = cpu_seconds(model.fit, links)
        decisions = model.decision_function(pairs, items=unseen)
        precision = average_precision_score(case.truth["linked"], decisions)
        found[name] = {"seconds": seconds, "average_precision": precision}
    write_measures(measures, f"links {dataset}", found)
