"""Fit to the training triplets, judge the unseen ones, and list each metric's words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.discovery.features import top_features
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree

_WORDS_KEPT = 30


def fit(given: Tree, method: Method) -> Tree:
    """One option is not the estimator's: it `reads` the case's `tf_idf`, or the raw `texts`."""
    options = dict(method.options)
    reads = options.pop("reads", "tf_idf")
    items, unseen_items = {
        "tf_idf": [given["items"], given["unseen_items"]],
        "texts": [pd.DataFrame({"text": given[part]}) for part in ("texts", "unseen_texts")],
    }[reads]
    model = replace(method, options=options).build(items=items)
    learned: Tree = {"fit_seconds": cpu_seconds(model.fit, given["triplets"]), "words": {}}
    learned["margins"] = model.decision_function(given["unseen"], items=unseen_items)
    if reads == "texts":  # such a model has no weight for each word
        learned["words"]["shared"] = _topics(_WithWords(model, given["items"]), "shared", given)
    elif hasattr(model, "feature_weights_"):
        learned["words"] = {by: _topics(model, by, given) for by in ("weight", "shared")}
    return learned | {"model": learned_by(model)}


def _topics(model: Any, by: str, given: Tree) -> list[dict[str, float]]:
    top = top_features(model, _WORDS_KEPT, by=by, names=given["words"])
    return [
        dict(zip(words["feature"], words["score"], strict=True))
        for _, words in top.groupby("reason")
    ]


class _WithWords:
    """A model of raw texts, whose own features are not words, shown over the case's TF-IDF.

    The model still decides each pair's reason, and its words come from everyone's vocabulary.
    """

    def __init__(self, model: Any, tf_idf: sparse.csr_array) -> None:
        self._model, self.items_, self.feature_scales_ = model, tf_idf, np.ones(tf_idf.shape[1])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
