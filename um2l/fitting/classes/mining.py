"""Fitting to class labels: mine neighbours, fit, and mine again under what was learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from um2l.fitting.selection import has_collapsed
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.constraints import Constraints
from um2l.model.graph import PairGraph
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.model.objective import Objective, Smoothing
from um2l.neighbors.mining import mine_neighbors
from um2l.neighbors.search import views_of
from um2l.neighbors.voters import typical_labels
from um2l.solvers import starts
from um2l.solvers.annealed import ROW_SMOOTHING, descend, with_exact_zeros
from um2l.solvers.base import Solution

AUTOMATIC_RANK = 64
_AUTOMATIC_RANK_OF_SEVERAL = 24
#: Mining costs anchors x items, so past this many anchors it grows linearly.
MOST_ANCHORS = 15_000
_MOST_ANCHORS_FOR_WEIGHTS = 2500
_WEIGHTING_ROUNDS = 2
_ROUND_ITERATIONS, _ROUND_TOL = 15, 1e-3
_SPLIT_NOISE = 1.0
_HALF_WEIGHT_AT = 2.0


class Hyperparameters(NamedTuple):
    """What tuning chooses. `strength` is alpha x n_metrics, the alpha of equal copies."""

    strength: float
    n_targets: int
    n_metrics: int
    diagonal: bool
    mine_again: bool = False

    @property
    def alpha(self) -> float:
        return self.strength / self.n_metrics


@dataclass
class LabelledRows:
    """Training rows. Stages that several candidates share are fitted once."""

    features: Features
    labels: Array
    settings: Settings
    as_pairs: bool
    n_impostors: int
    rng: np.random.Generator
    most_anchors: int = MOST_ANCHORS
    _mined: dict[tuple[int, int, int], tuple[Metrics, Constraints]] = field(default_factory=dict)
    _weightings: dict[tuple[float, int], Diagonal] = field(default_factory=dict)
    _fits: dict[Hyperparameters, tuple[Constraints, Solution]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        count = len(self.labels)
        self._anchors = self.rng.permutation(count)[: self.most_anchors]
        self.euclidean = starts.euclidean(self.features)
        self._typical_labels = typical_labels(self.features, self.labels, self.n_impostors)

    def guide_and_start(self, candidate: Hyperparameters) -> tuple[Metrics, Metrics]:
        """What the candidate's last stage mines under, and where it starts."""
        start: Metrics
        if candidate.mine_again:
            fitted = self._quick_fit(candidate._replace(mine_again=False))[1].metrics
            guide = self.settings.parts.similarity.surviving(fitted)
            start = starts.jittered(fitted, 0.01, self.rng)
        elif candidate.n_metrics > 1:
            guide = self._quick_fit(candidate._replace(n_metrics=1))[1].metrics
            start = self._split(guide, candidate.n_metrics)
        else:
            guide = start = self._weighting(candidate)
            if not candidate.diagonal:
                rank = self.settings.rows(self.features.shape[1], AUTOMATIC_RANK)
                start = starts.as_factors(guide, rank, self.features, self.rng)
        return guide, start

    def objective(
        self,
        guide: Metrics,
        n_targets: int,
        alpha: float,
        most_anchors: int | None = None,
        worse_fits: Sequence[Metrics] = (),
    ) -> Objective:
        """The problem that is mined under `guide`; `worse_fits` add their impostors."""
        anchors = np.sort(self._anchors[:most_anchors])
        if worse_fits:
            constraints = self._constraints(guide, anchors, n_targets, worse_fits)
        else:
            key = (id(guide), n_targets, len(anchors))
            if key not in self._mined:  # holding the guide keeps its id from being reused
                self._mined[key] = guide, self._constraints(guide, anchors, n_targets)
            constraints = self._mined[key][1]
        return Objective.build(self.features, constraints, self.settings.parts_at(alpha))

    def _constraints(
        self, guide: Metrics, anchors: Array, n_targets: int, worse_fits: Sequence[Metrics] = ()
    ) -> Constraints:
        def mine(metrics: Metrics) -> tuple[Array, Array]:
            views = views_of(self.features, metrics)
            return mine_neighbors(views, self._typical_labels, anchors, n_targets, self.n_impostors)

        targets, impostors = mine(guide)
        impostors = np.hstack([impostors, *(mine(worse)[1] for worse in worse_fits)])
        constraints = Constraints.from_neighbors(anchors, targets, impostors, self.as_pairs)
        if len(constraints) and not self.as_pairs:
            return _tempered(constraints, guide, self)
        return constraints

    def trial_fit(self, candidate: Hyperparameters) -> Metrics:
        """The candidate's metrics, near enough to the final fit's to rank candidates by."""
        objective, solution = self._quick_fit(candidate)
        if len(objective.constraints):
            solution = with_exact_zeros(objective, solution, _ROUND_TOL)
        return self.settings.parts.similarity.surviving(solution.metrics)

    def _quick_fit(self, candidate: Hyperparameters) -> tuple[Objective, Solution]:
        if candidate not in self._fits:
            guide, metrics = self.guide_and_start(candidate)
            objective = self.objective(guide, candidate.n_targets, candidate.alpha)
            start = starts.with_threshold(objective, metrics)
            iterations = _ROUND_ITERATIONS * min(candidate.n_metrics, 2)
            self._fits[candidate] = objective.constraints, self._round(objective, start, iterations)
        constraints, solution = self._fits[candidate]
        return Objective.build(
            self.features, constraints, self.settings.parts_at(candidate.alpha)
        ), solution

    def _weighting(self, candidate: Hyperparameters) -> Diagonal:
        """Feature weights to mine under: Euclidean neighbours are poor among noisy features."""
        key = (candidate.strength, candidate.n_targets)
        if key not in self._weightings:
            weights = self.euclidean
            for _ in range(_WEIGHTING_ROUNDS if self.settings.parts.penalty.shrinks_to_zero else 0):
                objective = self.objective(
                    weights, candidate.n_targets, candidate.strength / 2, _MOST_ANCHORS_FOR_WEIGHTS
                )
                fitted = self._round(objective, starts.with_threshold(objective, weights)).metrics
                if not has_collapsed(fitted):
                    weights = starts.revived(fitted)
            self._weightings[key] = weights
        return self._weightings[key]

    def _split(self, single: Metrics, n_metrics: int) -> Metrics:
        if isinstance(single, Factored):
            rank = self.settings.rows(single.n_features, _AUTOMATIC_RANK_OF_SEVERAL)
            if self.settings.parts.penalty.shrinks_to_zero:
                single = Factored(single.principal().parameters[:, :rank])
        return starts.jittered(single.select([0] * n_metrics), _SPLIT_NOISE, self.rng)

    def _round(
        self, objective: Objective, start: Solution, iterations: int = _ROUND_ITERATIONS
    ) -> Solution:
        if not len(objective.constraints):
            return start
        budget = replace(self.settings.budget, max_iter=iterations, tol=_ROUND_TOL)
        return descend(objective, start, Smoothing(0.5, 0.5, ROW_SMOOTHING), budget)


def _tempered(constraints: Constraints, guide: Metrics, rows: LabelledRows) -> Constraints:
    """Weigh down triplets with a distant target, or a few outliers would own the linear loss."""
    targets = [constraints.pairs[block.span][block.close] for block in constraints.blocks]
    squared = guide.squared_distances(PairGraph(rows.features, np.vstack(targets)))
    distances = rows.settings.parts.similarity.distance(squared)
    usual = distances[distances > 0]
    reach = _HALF_WEIGHT_AT * float(np.median(usual)) if len(usual) else 1.0
    by_fan = reach / (reach + distances.astype(float))
    total = by_fan @ np.concatenate([block.widths for block in constraints.blocks])
    weights = np.split(by_fan, np.cumsum([len(pairs) for pairs in targets[:-1]], dtype=int))
    blocks = zip(constraints.blocks, weights, strict=True)
    return replace(constraints, blocks=tuple(replace(b, weights=w / total) for b, w in blocks))
