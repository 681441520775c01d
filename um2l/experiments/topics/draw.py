"""Split the documents, weigh their words, and draw triplets within each part."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from um2l.experiments.records import Case, Tree


def draw(
    data: Tree,
    rng: np.random.Generator,
    most_per_class: int,
    test_share: float,
    triplets: int,
    test_triplets: int,
) -> Case:
    """The vocabulary and the inverse document frequencies are those of the training part."""
    classes = pd.Series(data["y"]).sample(frac=1, random_state=rng)
    chosen = rng.permutation(classes.groupby(classes).head(most_per_class).index)
    test, train = np.split(chosen, [round(test_share * len(chosen))])
    texts = np.array(data["texts"], dtype=object)
    words = TfidfVectorizer(
        stop_words="english", token_pattern="[a-z]{3,}", min_df=3, sublinear_tf=True
    )
    given = {
        "items": sparse.csr_array(words.fit_transform(texts[train])),
        "triplets": class_triplets(data["y"][train], triplets, rng),
        "unseen_items": sparse.csr_array(words.transform(texts[test])),
        "unseen": class_triplets(data["y"][test], test_triplets, rng),
        "words": words.get_feature_names_out().tolist(),
        "texts": texts[train].tolist(),
        "unseen_texts": texts[test].tolist(),
    }
    return Case(given, {})


def class_triplets(y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """An anchor, another document of its class and one of another class, each at random."""
    order, sizes = np.argsort(y, kind="stable"), np.bincount(y)
    # Places in `order`, where each class is one run.
    anchors = rng.choice(np.flatnonzero(sizes[y[order]] > 1), count)
    classes = y[order[anchors]]
    size, start = sizes[classes], (sizes.cumsum() - sizes)[classes]
    closer = start + (anchors - start + rng.integers(1, size)) % size
    farther = (start + size + rng.integers(len(y) - size)) % len(y)
    return order[np.column_stack([anchors, closer, farther])]
