"""Fit to the training triplets, judge the unseen ones, and list each reason's words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from um2l.discovery.features import top_features
from um2l.experiments.methods import Method, cpu_seconds, learned_by
from um2l.experiments.records import Tree

_WORDS_KEPT = 30


def fit(given: Tree, method: Method) -> Tree:
    """Two options are not the estimator's.

    It `reads` the case's `tf_idf` or the raw `texts`, and `learns_from` the `triplets` or from
    `pairs`: each triplet's close one as a link, and its far one as a non-link.
    """
    options = dict(method.options)
    reads, source = options.pop("reads", "tf_idf"), options.pop("learns_from", "triplets")
    items, unseen_items = {
        "tf_idf": [given["items"], given["unseen_items"]],
        "texts": [pd.DataFrame({"text": given[part]}) for part in ("texts", "unseen_texts")],
    }[reads]
    model = replace(method, options=options).build(items=items)
    triplets, unseen = given["triplets"], given["unseen"]
    if source == "pairs":
        seconds = cpu_seconds(model.fit, _pairs(triplets), np.repeat([True, False], len(triplets)))
        close, far = model.decision_function(_pairs(unseen), items=unseen_items).reshape(2, -1)
        margins = close - far
    else:
        seconds = cpu_seconds(model.fit, triplets)
        margins = model.decision_function(unseen, items=unseen_items)
    learned: Tree = {"fit_seconds": seconds, "margins": margins, "words": {}}
    if reads == "texts":  # such a model has no weight for each word
        learned["words"]["shared"] = _topics(_WithWords(model, given), "shared", given)
    elif hasattr(model, "feature_weights_"):
        learned["words"] = {by: _topics(model, by, given) for by in ("weight", "shared")}
    return learned | {"model": learned_by(model)}


def _pairs(triplets: np.ndarray) -> np.ndarray:
    return np.vstack([triplets[:, :2], triplets[:, ::2]])


def _topics(model: Any, by: str, given: Tree) -> list[dict[str, float]]:
    top = top_features(model, _WORDS_KEPT, by=by, names=given["words"])
    top = top[top["feature"].isin(given["words"])]  # a group finds its own words
    return [
        dict(zip(words["feature"], words["score"], strict=True))
        for _, words in top.groupby("reason")
        if len(words) > 1
    ]


class _WithWords:
    """A model of raw texts, whose own features are not words, shown over the case's TF-IDF.

    The model still decides each pair's reason, and its words come from everyone's vocabulary.
    """

    def __init__(self, model: Any, given: Tree) -> None:
        self._model, self.items_ = model, given["items"]
        self.encoded_feature_names_ = given["words"]
        self.feature_scales_ = np.ones(len(given["words"]))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
