"""The estimators' shared parameters, checked and turned into the model's parts."""

import math
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from tqdm.auto import tqdm

from um2l.checks import check_amount, check_choice, check_count, check_memory
from um2l.kernels.arrays import Features
from um2l.kernels.threads import use_threads
from um2l.model.losses import LOSSES
from um2l.model.objective import Parts
from um2l.model.penalties import PENALTIES
from um2l.model.similarities import SIMILARITIES
from um2l.solvers.base import Budget, Solver
from um2l.solvers.registry import SOLVERS, make_solver

MOST_METRICS = 1000
_MANY_FEATURES = 2000
_MOST_FEATURES_AT_LOW_RANK = 10_000
_MOST_FEATURES_AT_FULL_RANK = 512
_TUNING_SHARE_OF_TIME = 0.7
_BYTES_PER_PARAMETER = 200  # L-BFGS history, gradients and their temporaries


@dataclass(frozen=True)
class Settings:
    """None stands for "auto". One metric stands for `copies` equal ones under `rgs` and `acs`."""

    n_metrics: int | None
    copies: int
    alpha: float | None
    rank: int | str
    parts: Parts
    solver: Solver
    n_init: int
    budget: Budget
    tuning_deadline: float
    rng: np.random.Generator
    progress: tqdm
    standardize: bool | str = "auto"
    is_likelihood: bool = False
    n_groups: int | None = 0

    def parts_at(self, alpha: float) -> Parts:
        penalty, alpha = self.parts.similarity.as_one_metric(self.parts.penalty, alpha, self.copies)
        return replace(self.parts, penalty=penalty, alpha=alpha)

    @property
    def may_tune(self) -> bool:
        return time.monotonic() < self.tuning_deadline

    def tuning_budget(self, max_iter: int, tol: float) -> Budget:
        return replace(self.budget, max_iter=max_iter, tol=tol, deadline=self.tuning_deadline)

    @property
    def precision(self) -> type[np.floating]:
        """float32 resolves an objective to about 1e-7, so a finer `tol` gets float64."""
        return np.float32 if self.budget.tol >= 1e-6 else np.float64

    def diagonal_options(self, n_features: int) -> list[bool]:
        """Whether the metrics are diagonal: the answers that `rank` allows, the likelier first."""
        if self.rank != "auto" or self.solver.needs_full_rank:
            return [self.rank == "diagonal"]
        shrinks = self.parts.penalty.shrinks_to_zero
        if n_features > (_MOST_FEATURES_AT_LOW_RANK if shrinks else _MOST_FEATURES_AT_FULL_RANK):
            return [True]
        return [False, True] if n_features <= _MANY_FEATURES else [True, False]

    def rows(self, n_features: int, automatic: int) -> int:
        """The number of rows of each factor. No low-rank metric is near the identity."""
        if not isinstance(self.rank, str):
            return min(n_features, self.rank)
        bounded = self.parts.penalty.shrinks_to_zero and not self.solver.needs_full_rank
        return min(n_features, automatic) if self.rank == "auto" and bounded else n_features

    def check_size(self, features: Features, automatic_rank: int) -> None:
        n_metrics, (n_items, n_features) = self.n_metrics or 1, features.shape
        rows = (
            1 if all(self.diagonal_options(n_features)) else self.rows(n_features, automatic_rank)
        )
        check_memory(
            n_metrics * rows * (_BYTES_PER_PARAMETER * n_features + 8 * n_items),
            f"Fitting {n_metrics} metric(s) of rank {rows:,} on {n_items:,} items with "
            f"{n_features:,} features",
            "Use a small rank such as rank=16, or rank='diagonal', with solver='annealed'.",
        )


@contextmanager
def fitting(given: Mapping[str, Any], is_sparse: bool) -> Iterator[Settings]:
    """Check an estimator's parameters; hold its threads, clock and progress bar for one fit."""
    _check_parameters(given)
    parts = _parts(given)
    solver = make_solver(given["solver"], given["solver_options"] or {})
    solver.check(parts, given["rank"], is_sparse)
    n_metrics, copies = _unless_auto(given["n_metrics"]), 1
    if parts.similarity.is_convex:
        n_metrics, copies = 1, n_metrics or 1
    if copies > 1:
        warnings.warn(
            f"Under similarity={given['similarity']!r} all {copies} metrics are equal at the "
            "optimum, so one is fitted and kept.",
            stacklevel=4,
        )
    now, allowed = time.monotonic(), given["max_time"] or math.inf
    bar = tqdm(desc="fitting", unit=" steps", disable=not given["verbose"], leave=False)
    with use_threads(given["n_jobs"]), bar:
        yield Settings(
            n_metrics=n_metrics,
            copies=copies,
            alpha=_unless_auto(given["alpha"]),
            rank=given["rank"],
            parts=parts,
            solver=solver,
            n_init=given["n_init"],
            budget=Budget(given["max_iter"], given["tol"], now + allowed, lambda _: bar.update()),
            tuning_deadline=now + _TUNING_SHARE_OF_TIME * allowed,
            rng=generator(given["random_state"]),
            progress=bar,
            standardize=given["standardize"],
            is_likelihood=_is_likelihood(given),
            n_groups=_n_groups(given),
        )


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator | Integral):
        return np.random.default_rng(random_state)  # type: ignore[arg-type]
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def _n_groups(given: Mapping[str, Any]) -> int | None:
    """Whoever fixes the number of reasons expects no others."""
    count = given.get("n_groups", 0)
    if count == "auto":
        return None if given["n_metrics"] == "auto" else 0
    if count != 0:
        check_count("n_groups", count, "auto")
        if not _is_likelihood(given):
            raise ValueError(
                "n_groups needs the link likelihood: leave loss and its like at 'auto'."
            )
    return int(count)


def _unless_auto(value: Any) -> Any:
    return None if value == "auto" else value


def _is_likelihood(given: Mapping[str, Any]) -> bool:
    """Whether the loss is logistic. Any setting that only the margin objective has chooses that."""
    shared: dict[str, list[Any]] = {
        "similarity": ["ads"],
        "penalty": ["auto", "l21"],
        "rank": ["auto", "diagonal"],
        "solver": ["annealed"],
        "solver_options": [None, {}],
        "threshold": ["auto"],
    }
    others = [name for name, values in shared.items() if given.get(name, values[0]) not in values]
    if others and given["loss"] == "logistic":
        raise ValueError(
            f"{others[0]}={given[others[0]]!r} needs a margin objective: use loss='smooth_hinge'."
        )
    return given["loss"] not in LOSSES and not others


def _parts(given: Mapping[str, Any]) -> Parts:
    similarity = SIMILARITIES[given["similarity"]]
    threshold = _unless_auto(given.get("threshold", "auto"))
    return Parts(
        similarity,
        LOSSES.get(given["loss"], LOSSES["smooth_hinge"]),
        PENALTIES[_unless_auto(given["penalty"]) or similarity.default_penalty],
        fixed_threshold=None if threshold is None else float(threshold) ** 2,
    )


def _check_parameters(given: Mapping[str, Any]) -> None:
    check_choice("similarity", given["similarity"], SIMILARITIES)
    check_choice("penalty", given["penalty"], ["auto", *PENALTIES])
    check_choice(
        "loss", given["loss"], [*LOSSES, *(("auto", "logistic") if "items" in given else ())]
    )
    check_choice("solver", given["solver"], SOLVERS)
    if not isinstance(given["standardize"], bool | np.bool_) and given["standardize"] != "auto":
        raise ValueError(
            f"standardize must be True, False or 'auto'; got {given['standardize']!r}."
        )
    check_count("n_metrics", given["n_metrics"], "auto")
    check_count("rank", given["rank"], "auto", "full", "diagonal")
    check_count("n_init", given["n_init"])
    check_count("max_iter", given["max_iter"])
    check_amount("alpha", given["alpha"], "auto", zero=True)
    check_amount("tol", given["tol"], zero=True)
    check_amount("threshold", given.get("threshold", "auto"), "auto")
    if given["max_time"] is not None:
        check_amount("max_time", given["max_time"])
    if given["n_metrics"] != "auto" and given["n_metrics"] > MOST_METRICS:
        raise ValueError(f"n_metrics is at most {MOST_METRICS}; got {given['n_metrics']}.")
    if given["n_jobs"] is not None and not (
        isinstance(given["n_jobs"], Integral) and given["n_jobs"]
    ):
        raise ValueError(f"n_jobs must be None, -1 or a thread count; got {given['n_jobs']!r}.")
    if not isinstance(given["solver_options"], Mapping | None):
        raise ValueError(f"solver_options must be a dict; got {given['solver_options']!r}.")
