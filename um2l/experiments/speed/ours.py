"""Time our classifier on the split that the peers get."""

from functools import partial
from pathlib import Path

import numpy as np

from um2l.estimators.classifier import UM2LClassifier
from um2l.experiments.speed.peer_fit import neighbor_error
from um2l.experiments.speed.timing import in_turns, write_measures


def run(split: Path, measures: Path, dataset: str, seed: int, alpha: float) -> None:
    rows = dict(np.load(split))
    models = {
        "one_metric": UM2LClassifier(n_metrics=1, alpha=alpha, n_jobs=1, random_state=seed),
        "defaults": UM2LClassifier(n_jobs=1, random_state=seed),
    }
    fits = [partial(model.fit, rows["X"], rows["y"]) for model in models.values()]
    found = {
        name: {"seconds": seconds, "error": 1 - model.score(rows["X_test"], rows["y_test"])}
        for (name, model), seconds in zip(models.items(), in_turns(*fits, repeats=3), strict=True)
    }
    found["one_metric"]["error_3nn"] = neighbor_error(rows, models["one_metric"].transform)
    found["split"] = dict(zip(("rows", "features"), rows["X"].shape, strict=True))
    write_measures(measures, dataset, found)
