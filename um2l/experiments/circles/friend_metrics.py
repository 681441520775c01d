"""Metrics on who each friend is, as well as on what their profile says."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from um2l.estimators.pairs import UM2LPairs


class FriendMetrics:
    """`UM2LPairs` with diagonal metrics, on an indicator column for each friend and the profile.

    A metric's weights w on the indicators add w_u + w_v to the distance of friends u and v, so
    it can hold some friends together and keep all the others apart, as a circle does. Profiles
    alone cannot: any two who lack a metric's traits are close under it.

    `strength` is alpha times the number of friends, since the penalty sums over their columns.
    The profiles are weighted by TF-IDF and scaled to the length `profile_length`.
    """

    def __init__(
        self,
        items: np.ndarray,
        n_metrics: int,
        strength: float = 0.03,
        profile_length: float = 0.3,
        max_iter: int = 60,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        profiles = profile_length * TfidfTransformer().fit_transform(items)
        self.model = UM2LPairs(
            sparse.hstack([sparse.eye_array(len(items)), profiles], format="csr"),
            n_metrics=n_metrics,
            loss="smooth_hinge",
            rank="diagonal",
            penalty="identity",
            alpha=strength / len(items),
            standardize=False,
            solver_options={"search": False, "temperatures": (2.0, 0.5, 0.1)},
            max_iter=max_iter,
            tol=1e-4,
            n_jobs=n_jobs,
            random_state=random_state,
        )

    def fit(self, pairs: np.ndarray, y: np.ndarray) -> Self:
        self.model.fit(pairs, y)
        return self

    def metric_distances(self, pairs: np.ndarray) -> np.ndarray:
        return self.model.metric_distances(pairs)
