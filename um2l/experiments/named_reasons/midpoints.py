"""The usual way to sort links into kinds: cluster the points halfway between their ends."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer


@dataclass
class Midpoints:
    """K-means on TF-IDF, whose vocabulary is that of the training `items`."""

    items: pd.DataFrame
    random_state: int

    def fit(self, links: np.ndarray) -> Self:
        self.words_ = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True)
        self.words_.fit(_texts(self.items))
        return self

    def clusters(self, links: np.ndarray, items: pd.DataFrame, count: int) -> np.ndarray:
        rows = self.words_.transform(_texts(items))
        first, second = (rows[items.index.get_indexer(ends)] for ends in links.T)
        k_means = KMeans(count, n_init=10, random_state=self.random_state)
        return k_means.fit_predict((first + second) / 2)


def _texts(items: pd.DataFrame) -> pd.Series:
    return items.fillna("").agg(" ".join, axis=1)
