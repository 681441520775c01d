"""Dense features of text: TF-IDF, and its truncated SVD."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from um2l.columns.base import FEWEST_HOLDERS
from um2l.kernels.arrays import Array

_MOST_TOKENS = 20_000


@dataclass(frozen=True)
class Topics:
    """`hashes` are the sorted tokens that count, `rarities` their inverse document frequencies,
    and `directions` is (len(hashes), width).
    """

    hashes: Array
    rarities: Array
    directions: Array

    @classmethod
    def fit(cls, counts: sparse.csr_array, width: int) -> Self:
        hashes, holders = np.unique(counts.indices, return_counts=True)
        commonest = np.argsort(-holders, kind="stable")[:_MOST_TOKENS]
        kept = np.sort(commonest[holders[commonest] >= FEWEST_HOLDERS])
        rarities = 1 + np.log(counts.shape[0] / holders[kept], dtype=np.float32)
        directions = np.zeros((len(kept), width), np.float32)
        if len(kept):
            weighted = _tf_idf(counts, hashes[kept], rarities)
            _, strengths, found = randomized_svd(weighted, min(width, len(kept)), random_state=0)
            # Beyond the rank there is only rounding error.
            directions[:, : len(found)] = found.T * (strengths > 1e-4 * strengths[0])
        return cls(hashes[kept], rarities, directions)

    def embed(self, counts: sparse.csr_array) -> Array:
        """Rows of length one. Texts with no known token are blank, since they share nothing."""
        if not len(self.hashes) or not counts.shape[0]:
            return np.full((counts.shape[0], self.directions.shape[1]), np.nan)
        points = _tf_idf(counts, self.hashes, self.rarities) @ self.directions
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return points / np.where(lengths > 1e-6, lengths, np.nan)


def _tf_idf(counts: sparse.csr_array, hashes: Array, rarities: Array) -> sparse.csr_array:
    # Indexing the columns would allocate a number for every possible hash.
    places = np.searchsorted(hashes, counts.indices).clip(max=len(hashes) - 1)
    weights = (1 + np.log(counts.data)) * rarities[places] * (hashes[places] == counts.indices)
    weighted = sparse.csr_array(
        (weights, places, counts.indptr.copy()), shape=(counts.shape[0], len(hashes))
    )
    weighted.eliminate_zeros()
    return normalize(weighted)
