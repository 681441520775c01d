"""Accuracy on unseen triplets, and how coherent and distinct the metrics' words are."""

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.experiments.records import Case, Tree
from um2l.scores.words import npmi

TOP_WORDS = 10
#: The two ways to read words off a metric, by the `by` of `top_features`.
READ_OUTS = {"weight": "weights", "shared": "shared words"}


def score(learned: Tree, case: Case) -> dict[str, float]:
    # Documents that share no word tie under the cosine, and a tie is half right.
    scores = {"accuracy": float(np.mean(1 + np.sign(learned["margins"])) / 2)}
    documents = sparse.vstack([case.given["items"], case.given["unseen_items"]], format="csr")
    vocabulary = pd.Index(case.given["words"])
    for by, topics in learned["words"].items():
        tops = [vocabulary.get_indexer(list(topic)[:TOP_WORDS]) for topic in topics]
        scores[f"coherence_{by}"] = float(np.mean([npmi(documents[:, top]) for top in tops]))
        scores[f"distinct_words_{by}"] = len(np.unique(np.concatenate(tops)))
    return scores
