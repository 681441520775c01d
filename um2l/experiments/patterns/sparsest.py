"""The margin objective with the fewest features that its links allow.

At any alpha its optimum leaves most useless features a little weight, so the features that are not
exactly zero say little. As for SCA, light ones are dropped where held-out pairs do not miss them.
"""

from copy import deepcopy
from typing import Any, Self

import numpy as np

from um2l.comparing import compare
from um2l.estimators.pairs import UM2LPairs
from um2l.fitting.margin.holdout import Holdout
from um2l.model.judgements import Judgements

# From just below where every metric vanishes.
_ALPHAS = (0.1, 0.03, 0.01, 0.003, 0.001)
# Shares of the weight of a metric's heaviest feature.
_CUTS = (0.0, 0.01, 0.03, 0.1, 0.3, 0.5)
_TRIAL_TOLERANCE = 1e-3  # as for alpha="auto"


class Sparsest:
    """`UM2LPairs`, with an alpha and a cut for its `support_` that are chosen on training items.

    With `from_search`, each fit starts from the reasons that the link likelihood finds.
    """

    def __init__(
        self,
        items: np.ndarray,
        n_metrics: int,
        random_state: int,
        n_jobs: int = 1,
        from_search: bool = False,
        **options: Any,
    ) -> None:
        self._model = UM2LPairs(
            items=items, n_metrics=n_metrics, random_state=random_state, n_jobs=n_jobs
        )
        self._from_search, self._options = from_search, options

    def fit(self, pairs: np.ndarray, y: np.ndarray) -> Self:
        start = self._model
        if self._from_search:
            start.fit(pairs, y).set_params(warm_start=True, n_metrics="auto")
        start.set_params(**self._options)
        alpha, self.cut_ = _choose(start, pairs, y)
        self._model = start.set_params(alpha=alpha).fit(pairs, y)
        self.support_ = _heavy(self._model, self.cut_)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)


def _heavy(model: UM2LPairs, cut: float) -> np.ndarray:
    return model.feature_weights_ > cut * model.feature_weights_.max(axis=1, keepdims=True)


def _choose(start: UM2LPairs, pairs: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The alpha and cut with the fewest features, of those whose AUC is no worse than the best."""
    rng = np.random.default_rng(start.random_state)
    split = Holdout.split(Judgements(pairs, y > 0, np.ones(len(y))), len(start.items), rng)
    if split is None:
        raise ValueError("There are too few links to choose alpha on some of them.")
    gaps = np.subtract(*start.items[pairs[split.test].T])
    losses, sizes, lowest = {}, {}, np.inf
    for alpha in _ALPHAS:
        trial = deepcopy(start).set_params(alpha=alpha, tol=_TRIAL_TOLERANCE)
        try:
            trial.fit(pairs[split.train], y[split.train])
        except ValueError:
            if alpha == _ALPHAS[-1]:
                raise
            continue  # every metric vanished
        for cut in _CUTS:
            kept = _heavy(trial, cut)
            distances = np.linalg.norm(trial.components_ * kept[:, None] @ gaps.T, axis=1)
            losses[alpha, cut] = split.losses(distances.min(axis=0))
            sizes[alpha, cut] = kept.mean()
        if losses[alpha, 0].mean() > lowest:
            break
        lowest = losses[alpha, 0].mean()
    best = min(losses.values(), key=np.mean)
    as_good = [key for key in losses if compare(-losses[key], -best) != "worse"]
    # Of equals the larger cut, as the final fit's finer tolerance leaves more light features.
    return min(as_good, key=lambda key: (sizes[key], -key[1]))
