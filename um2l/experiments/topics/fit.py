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
    """Two options are not the estimator's.

    It `reads` the `tf_idf` of the case, or the raw `texts`. `words_by` is the `by` of
    `top_features`.
    """
    options = dict(method.options)
    reads, by = options.pop("reads", "tf_idf"), options.pop("words_by", None)
    items, unseen_items = {
        "tf_idf": [given["items"], given["unseen_items"]],
        "texts": [pd.DataFrame({"text": given[part]}) for part in ("texts", "unseen_texts")],
    }[reads]
    if reads == "texts" and by == "weight":
        raise ValueError("A model of raw texts has no weight for each word: use words_by: shared.")
    model = replace(method, options=options).build(items=items)
    learned: Tree = {"fit_seconds": cpu_seconds(model.fit, given["triplets"])}
    learned["margins"] = model.decision_function(given["unseen"], items=unseen_items)
    if by is not None:
        with_words = _WithWords(model, given["items"]) if reads == "texts" else model
        top = top_features(with_words, _WORDS_KEPT, by=by, names=given["words"])
        learned["topics"] = [
            dict(zip(words["feature"], words["score"], strict=True))
            for _, words in top.groupby("reason")
        ]
    return learned | {"model": learned_by(model)}


class _WithWords:
    """A model of raw texts, whose own features are not words, shown over the case's TF-IDF.

    The model still decides each pair's reason, and its words come from everyone's vocabulary.
    """

    def __init__(self, model: Any, tf_idf: sparse.csr_array) -> None:
        self._model, self.items_, self.feature_scales_ = model, tf_idf, np.ones(tf_idf.shape[1])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
