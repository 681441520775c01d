"""The search as the estimators see it: from judgements, to metrics on all the features."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from um2l.fitting.search.evidence import Evidence, odds_of
from um2l.fitting.search.reasons import Reasons
from um2l.fitting.search.rounds import ReasonSearch
from um2l.fitting.search.steps import Steps
from um2l.kernels.arrays import Array, Features, dense, spans
from um2l.kernels.packed import QUARTET
from um2l.kernels.threads import in_parallel
from um2l.model.constraints import PAIRS_PER_BLOCK
from um2l.model.graph import PairGraph
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.solvers.base import Budget, Solution

LOW_RANK = QUARTET
_MOST_LINKS, _MOST_PAIRS = 16_000, 48_000
_MOST_FEATURES = 512
_PAIRS_PER_SCREENING = 2048


@dataclass(frozen=True)
class FoundReasons:
    """Reasons on the features `chosen`, which were multiplied by `scale`.

    `groups` names the column of the reasons that each of those features belongs to.
    """

    search: ReasonSearch
    reasons: Reasons
    chosen: Array
    groups: Array
    scale: Array
    n_features: int

    @classmethod
    def of(
        cls,
        features: Features,
        sources: Array,
        variances: Array,
        judgements: Judgements,
        rank: int | None,
        budget: Budget,
        rng: np.random.Generator,
    ) -> "FoundReasons":
        """Search a sample of the pairs, on the most telling features if there are very many.

        `rank` is that of each reason's low-rank part. With None, nothing is looked for.
        """
        used, pairs = _sample(judgements.as_pairs(), rng).renumbered()
        sampled = features[used]
        chosen = np.arange(1) if rank is None else _screened(sampled, variances, pairs)
        points = dense(sampled[:, chosen])
        scale = 1 / _typical_differences(points, pairs, float(np.sqrt(variances.max())))
        groups = np.unique(sources[chosen], return_inverse=True)[1]
        evidence = _evidence(points * scale, pairs, groups)
        search = ReasonSearch(evidence, len(np.unique(sources)), budget, rng)
        reasons = search.nothing(0) if rank is None else search.run(rank)
        return cls(search, reasons, chosen, groups, scale, len(sources))

    def extended(self, features: Features, judgements: Judgements) -> "FoundReasons":
        """Go on searching, with more judgements to go by, unless nothing was found at all."""
        if not len(self):
            return self
        used, pairs = _sample(judgements.as_pairs(), self.search.rng).renumbered()
        points = dense(features[used][:, self.chosen]) * self.scale
        search = replace(self.search, evidence=_evidence(points, pairs, self.groups))
        return replace(self, search=search, reasons=search.continued(self.reasons))

    def __len__(self) -> int:
        return len(self.reasons)

    @property
    def by_feature(self) -> Reasons:
        """The reasons with a column for each chosen feature."""
        return replace(self.reasons, parameters=self.reasons.parameters[..., self.groups])

    @property
    def most_columns(self) -> int:
        """In any one reason."""
        return int(np.count_nonzero(self.reasons.weights, axis=1).max())

    @property
    def squeeze(self) -> float:
        """How much larger outliers make the weights, and so the penalty, than they would be."""
        weights = self.by_feature.weights
        return float((weights * (self.scale / self.scale.min()) ** 2).sum() / weights.sum())

    def resized(self, count: int) -> "FoundReasons":
        return replace(
            self, reasons=self.search.completed(self.search.resized(self.reasons, count))
        )

    def start(self, rank: int | None) -> Solution:
        """The reasons as metrics with one threshold: diagonal ones if `rank` is None."""
        reasons = self.by_feature
        # A reason's reach is where it makes a link likely; one that never does gets a short one.
        reaches = np.logaddexp(0, reasons.biases).clip(0.3)
        threshold = float(np.median(reaches))
        roots = np.zeros((len(reasons), rank or 1, self.n_features))
        for k, weights in enumerate(reasons.weights):
            used = weights > 0
            own = replace(reasons, parameters=(reasons.parameters[[k]] * self.scale)[..., used])
            if rank is None:
                rows = np.sqrt(own.weights)
            else:
                # A little of the diagonal keeps every direction alive.
                matrix = own.matrices() + 1e-3 * np.diag(own.weights[0])
                rows = Factored.from_matrices(matrix).parameters[0, :rank]
            roots[k][: len(rows), self.chosen[used]] = rows
        metrics: Metrics = Diagonal(roots) if rank is None else Factored(roots)
        return Solution(metrics.scaled(np.sqrt(threshold / reaches)[:, None]), threshold)

    def trust(self, features: Features, judgements: Judgements) -> Array:
        """The chance that each judgement is due to these reasons, and is not a stray label."""
        reasons, pairs = self.reasons, judgements.as_pairs()
        columns = reasons.weights.sum(axis=0) > 0
        used = columns[self.groups]
        points = (dense(features[:, self.chosen[used]]) * self.scale[used]).astype(np.float32, "C")
        groups = np.unique(self.groups[used], return_inverse=True)[1]
        narrow = replace(reasons, parameters=reasons.parameters[..., columns])
        by_block = in_parallel(
            lambda block: Steps.between(points, pairs.rows[block], groups).odds(narrow).sum(axis=0),
            spans(len(pairs), PAIRS_PER_BLOCK),
        )
        odds = np.concatenate(by_block, dtype=float)
        stray = odds_of(reasons.leak)
        trust = np.where(
            np.asarray(pairs.links), odds / (odds + stray), 1 / (1 + expit(reasons.miss) * odds)
        )
        return trust.reshape(-1, len(judgements)).prod(axis=0).clip(1e-6)


def _evidence(points: Array, pairs: Judgements, groups: Array) -> Evidence:
    # Weights say which pairs matter more, not that there are more of them.
    weights = pairs.weights * pairs.weights.sum() / (pairs.weights @ pairs.weights)
    return Evidence(
        Steps.between(points, pairs.rows, groups),
        pairs.rows,
        int(np.asarray(pairs.links).sum()),
        weights.astype(np.float32),
        settled=np.zeros(len(pairs), np.float32),
        variances=np.bincount(groups, points.var(axis=0)),
    )


def _typical_differences(points: Array, pairs: Judgements, deviation: float) -> Array:
    """`deviation`, or less where outliers inflated it and squeezed the other items together."""
    first, second = pairs.rows[:: len(pairs) // _PAIRS_PER_SCREENING + 1].T
    gaps = np.sort(np.abs(points[first] - points[second]), axis=0)
    ties = (gaps == 0).sum(axis=0)
    medians = gaps[np.minimum((len(gaps) + ties) // 2, len(gaps) - 1), np.arange(gaps.shape[1])]
    return np.where(medians > 0, medians.clip(1e-3 * deviation, deviation), deviation)


def _sample(pairs: Judgements, rng: np.random.Generator) -> Judgements:
    """Links first. Where they are rare, all are kept at the expense of non-links."""
    order = rng.permutation(len(pairs))
    is_link = np.asarray(pairs.links)[order]
    links, others = order[is_link], order[~is_link]
    links = links[: max(_MOST_LINKS, _MOST_PAIRS - len(others))]
    return pairs.take(np.concatenate([np.sort(links), np.sort(others[: _MOST_PAIRS - len(links)])]))


def _screened(features: Features, variances: Array, pairs: Judgements) -> Array:
    """The features in which links differ least, compared with non-links."""
    if features.shape[1] <= _MOST_FEATURES:
        return np.arange(features.shape[1])
    links = np.asarray(pairs.links)
    contrast = pairs.weights / np.where(links, -pairs.weights @ links, pairs.weights @ ~links)
    graph = PairGraph(features, pairs.rows, reused=False)
    blocks = spans(len(pairs), _PAIRS_PER_SCREENING)
    gaps = sum(contrast[block] @ graph.squared_differences(block) for block in blocks)
    return np.sort(np.argsort(-gaps / np.sqrt(variances))[:_MOST_FEATURES])
