"""Accuracy on unseen triplets, and how coherent and distinct the metrics' words are."""

import numpy as np
import pandas as pd
from scipy import sparse

from um2l.experiments.records import Case, Tree
from um2l.scores.words import npmi

TOP_WORDS = 10


def score(learned: Tree, case: Case) -> dict[str, float]:
    # Documents that share no word tie under the cosine, and a tie is half right.
    scores = {"accuracy": float(np.mean(1 + np.sign(learned["margins"])) / 2)}
    if "topics" in learned:
        documents = sparse.vstack([case.given["items"], case.given["unseen_items"]], format="csr")
        vocabulary = pd.Index(case.given["words"])
        tops = [vocabulary.get_indexer(list(topic)[:TOP_WORDS]) for topic in learned["topics"]]
        scores["coherence"] = float(np.mean([npmi(documents[:, top]) for top in tops]))
        scores["distinct_words"] = len(np.unique(np.concatenate(tops)))
    return scores
