"""Fit two metrics, or two maps, to the triplets."""

from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    model = method.build(items=given["items"], n_metrics=2)
    seconds = cpu_seconds(model.fit, given["triplets"])
    if hasattr(model, "embeddings_"):
        return {"fit_seconds": seconds, "maps": model.embeddings_}
    return {"fit_seconds": seconds, "components": model.components_, "model": learned_by(model)}
