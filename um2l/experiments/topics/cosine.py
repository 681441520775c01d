"""The usual similarity of documents, which learns nothing."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize


class Cosine:
    def fit(self, triplets: np.ndarray) -> Self:
        return self

    def decision_function(self, triplets: np.ndarray, items: sparse.csr_array) -> np.ndarray:
        """The anchor's cosine with the second document, less that with the third."""
        anchors, closer, farther = (normalize(items)[rows] for rows in triplets.T)
        return (anchors * (closer - farther)).sum(axis=1)
