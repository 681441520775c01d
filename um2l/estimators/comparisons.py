"""What the pair and triplet estimators share."""

from typing import Any

import numpy as np
import pandas as pd

from um2l.estimators.items import as_constraint_array, distinct_items, locate
from um2l.estimators.streaming import LearnsInBatches
from um2l.fitting.margin.problems import AUTOMATIC_RANK
from um2l.fitting.margin.tuning import Outcome, find_reasons
from um2l.fitting.restarts import solve
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective


class LearnsFromComparisons(LearnsInBatches):
    def __init__(
        self,
        items: Any = None,
        *,
        n_metrics: int | str = "auto",
        similarity: str = "ads",
        penalty: str = "auto",
        alpha: float | str = "auto",
        rank: int | str = "auto",
        loss: str = "smooth_hinge",
        standardize: bool | str = "auto",
        solver: str = "annealed",
        solver_options: dict[str, Any] | None = None,
        n_init: int = 1,
        warm_start: bool = False,
        max_iter: int = 1000,
        tol: float = 1e-5,
        max_time: float | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.items = items
        self.n_metrics = n_metrics
        self.similarity = similarity
        self.penalty = penalty
        self.alpha = alpha
        self.rank = rank
        self.loss = loss
        self.standardize = standardize
        self.solver = solver
        self.solver_options = solver_options
        self.n_init = n_init
        self.warm_start = warm_start
        self.max_iter = max_iter
        self.tol = tol
        self.max_time = max_time
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fit to the constraints `X`, and embed the items: a row an item, not a constraint."""
        return self.fit(X, y, **fit_params).transform(None)

    def _training_table(self, constraints: Any, width: int, items: Any) -> tuple[Any, Array]:
        """The items to learn from, and `constraints` as positions among them."""
        named = as_constraint_array(constraints, width)
        table = self.items if items is None else items
        if isinstance(getattr(table, "index", None), pd.MultiIndex):
            raise ValueError("Each item needs one id: join the levels of the MultiIndex into one.")
        if named.ndim == 3:
            return distinct_items(named)
        if table is None:
            raise ValueError(
                "The constraints hold ids or positions, but there are no items to look them up in: "
                f"pass items=, or give the features themselves with shape (n, {width}, d)."
            )
        ids = table.index if isinstance(table, pd.DataFrame) else None
        return table, locate(named, ids, np.shape(table)[0])

    def _batch_table(self, constraints: Any, width: int, items: Any) -> tuple[Any, Array]:
        """As `_training_table`, but once fitted, the items come encoded as the first were."""
        read = self._resolve if self.__sklearn_is_fitted__() else self._training_table
        return read(constraints, width, items)

    def _learn(self, table: Any, judgements: Judgements, settings: Settings) -> Outcome:
        """Fit and keep the metrics. Items that no judgement names have no say, even in scaling."""
        used, local = judgements.renumbered()
        training = self._prepare(table, used, settings)
        settings.check_size(training.features, AUTOMATIC_RANK)
        start = self._warm_solution(training, settings)
        if start is None:
            outcome = find_reasons(training.features, training.space, local, settings)
        else:
            alpha = self.alpha_ if settings.alpha is None else settings.alpha
            objective = Objective.build(
                training.features, local.constraints, settings.parts_at(alpha)
            )
            solution = solve(objective, start, settings, warm=True)
            outcome = Outcome(objective, solution, alpha, local.weights)
        self._keep(
            table,
            training,
            outcome.objective,
            outcome.solution,
            outcome.alpha,
            constraints=judgements.rows,
            labels=judgements.links,
            weights=outcome.weights,
        )
        return outcome


def read_weights(sample_weight: Any, count: int) -> Array:
    if sample_weight is None:
        return np.ones(count)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise ValueError("sample_weight must be finite, never negative, and not all zero.")
    return weights / weights.max()
