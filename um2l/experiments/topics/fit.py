"""Fit to the training triplets, judge the unseen ones, and list each metric's words."""

from dataclasses import replace

from um2l.discovery.features import top_features
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree

_WORDS_KEPT = 30


def fit(given: Tree, method: Method) -> Tree:
    """The option `words_by` is not the estimator's, but the `by` of `top_features`."""
    options = dict(method.options)
    by = options.pop("words_by", None)
    model = replace(method, options=options).build(items=given["items"])
    learned: Tree = {"fit_seconds": cpu_seconds(model.fit, given["triplets"])}
    learned["margins"] = model.decision_function(given["unseen"], items=given["unseen_items"])
    if by is not None:
        top = top_features(model, _WORDS_KEPT, by=by, names=given["words"])
        learned["topics"] = [
            dict(zip(words["feature"], words["score"], strict=True))
            for _, words in top.groupby("reason")
        ]
    return learned | {"model": learned_by(model)}
