"""Fit to the raw table and the known links; then suggest links, or rank the test pairs."""

from um2l.datasets.item_tables import unpack_items
from um2l.experiments.methods import Method, cpu_seconds
from um2l.experiments.records import Tree


def fit(given: Tree, method: Method) -> Tree:
    model = method.build(items=unpack_items(given["items"]))
    learned = {"fit_seconds": cpu_seconds(model.fit, given["links"])}
    if "test_pairs" in given:
        return learned | {"decisions": model.decision_function(given["test_pairs"])}
    suggested = model.suggest(n_links=given["n_suggestions"])
    return learned | {"suggested": suggested[["item", "candidate"]].to_numpy()}
