"""Finding a good optimum of SCA's likelihood, and its settings, with held-out pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice
from typing import NamedTuple

import numpy as np

from um2l.baselines.sca_likelihood import Components, NoisyOr
from um2l.model.metrics import Diagonal, Factored

DIAGONAL = 0

_FIRST_ALPHAS = (1e-3, 3e-4, 1e-4, 3e-5)
_FIRST_RANK = 4
_WORTH_ANOTHER_REPAIR = 0.98
_CUTS = (1e-4, 0.003, 0.01, 0.03, 0.1, 0.2)


class Fit(NamedTuple):
    held_out_loss: float
    alpha: float
    model: Components


@dataclass(frozen=True)
class Search:
    """`maximise` fits a model to a problem. `alphas` descend; `ranks` may include DIAGONAL."""

    training: NoisyOr
    validation: NoisyOr
    maximise: Callable[[NoisyOr, Components], Components]
    alphas: Sequence[float]
    ranks: Sequence[int]
    rng: np.random.Generator

    def run(self, n_components: int, n_init: int) -> Fit:
        diagonals = self._diagonal_starts(n_components, n_init)
        ranks = [rank for rank in self.ranks if rank != DIAGONAL]
        diagonal = self._develop(diagonals, DIAGONAL)
        finalists = [diagonal] if DIAGONAL in self.ranks else []
        if ranks:
            first_rank = min(ranks, key=lambda rank: abs(rank - _FIRST_RANK))
            fit = self._develop([diagonal, diagonal, *diagonals[:-2]], first_rank)
            finalists += [fit] + [
                self._tune_alpha(self._fit(self._resized(fit.model, rank), fit.alpha))
                for rank in ranks
                if rank != first_rank
            ]
        return self._tune_alpha(self._prune(_best(finalists)))

    @property
    def _first_alphas(self) -> Sequence[float]:
        return _FIRST_ALPHAS if len(self.alphas) > 1 else self.alphas

    def _diagonal_starts(self, n_components: int, count: int) -> list[Fit]:
        """Diagonal metrics have too few parameters to memorise the pairs, so they go first."""
        alphas = islice(cycle(self._first_alphas), count)
        return [self._fit(self._random_diagonals(n_components), alpha) for alpha in alphas]

    def _raised(self, diagonals: list[Fit], rank: int) -> list[Fit]:
        if rank == DIAGONAL:
            return diagonals
        return [
            self._fit(self._factored(fit.model, rank, room), self._first_alphas[0])
            for fit, room in zip(diagonals, cycle((0.02, 0.0)))
        ]

    def _develop(self, diagonals: list[Fit], rank: int) -> Fit:
        starts = self._raised(diagonals, rank)
        fit = self._recombine(_best(starts), starts)
        for _ in range(len(fit.model.biases) - 1):
            rest = self._without_explained_links(fit.model)
            before = fit.held_out_loss
            fit = self._recombine(fit, rest._raised(rest._diagonal_starts(2, len(starts)), rank))
            if fit.held_out_loss > _WORTH_ANOTHER_REPAIR * before:
                break
        # Features that are dropped for good no longer need a strong penalty to hold them down.
        return self._tune_alpha(self._prune(self._tune_alpha(fit)))

    def _without_explained_links(self, model: Components) -> Search:
        """The search for a replacement of the model's least useful component."""
        kept = min(
            map(list, combinations(range(len(model.biases)), len(model.biases) - 1)),
            key=lambda chosen: self.validation.loss(model.select(chosen)),
        )
        explained = self.training.links * np.exp(-self.training.losses(model.select(kept)))
        weights = self.training.weights * (1 - explained)
        return replace(self, training=replace(self.training, weights=weights / weights.sum()))

    def _fit(self, start: Components, alpha: float) -> Fit:
        model = self.maximise(replace(self.training, alpha=alpha), start)
        return Fit(self.validation.loss(model), alpha, model)

    def _tune_alpha(self, fit: Fit) -> Fit:
        """Walk the grid in either direction, warm-started, for as long as that helps."""
        weaker = [alpha for alpha in self.alphas if alpha < fit.alpha]
        stronger = [alpha for alpha in reversed(self.alphas) if alpha > fit.alpha]
        best = fit
        for path in weaker, stronger:
            for alpha in path:
                step = self._fit(best.model, alpha)
                if step.held_out_loss >= best.held_out_loss:
                    break
                best = step
            if best is not fit:
                break
        return best

    def _recombine(self, best: Fit, others: list[Fit]) -> Fit:
        """Improve a fit by swapping in components that other starts found."""
        pool = Components.joined([fit.model for fit in [best, *others]])
        linking = pool.linking(pool.metrics.squared_distances(self.validation.graph))

        def loss(chosen: list[int]) -> float:
            return float(self.validation.weights @ self.validation.pair_losses(linking[:, chosen]))

        chosen = list(range(len(best.model.biases)))
        for slot in chosen * 2:
            swaps = [[*chosen[:slot], k, *chosen[slot + 1 :]] for k in range(len(pool.biases))]
            chosen = min(swaps, key=loss)
        return _best([best, self._fit(pool.select(chosen), best.alpha)])

    def _prune(self, fit: Fit) -> Fit:
        """Drop each metric's light features: as many as leave the held-out loss, after a refit,
        within one standard error of its best, plus one unit of log-likelihood a feature."""
        weights = fit.model.metrics.diagonals
        heaviest = weights.max(axis=1, keepdims=True)
        supports = {(weights > cut * heaviest).sum(): weights > cut * heaviest for cut in _CUTS}
        fits = [
            self._fit(replace(fit.model, metrics=fit.model.metrics.scaled(support)), fit.alpha)
            for support in supports.values()
        ]
        best, shares = _best(fits).model, self.validation.weights
        least, size = self.validation.losses(best), np.count_nonzero(best.metrics.diagonals)

        def as_good(fit: Fit) -> bool:
            excess = self.validation.losses(fit.model) - least
            error = np.linalg.norm(shares * (excess - shares @ excess))
            dropped = max(0, int(size - np.count_nonzero(fit.model.metrics.diagonals)))
            return bool(shares @ excess <= error + dropped / len(shares))

        return next(filter(as_good, reversed(fits)))

    def _random_diagonals(self, count: int) -> Components:
        weights = self.rng.lognormal(size=(count, self.training.graph.features.shape[1]))
        weights *= 2 / weights.sum(axis=1, keepdims=True)
        return Components(Diagonal.from_weights(weights), np.zeros(count), np.full(count, -2.0))

    def _factored(self, diagonal: Components, rank: int, room: float) -> Components:
        """Random rows of about the same diagonal. With no `room`, light features are left out,
        which keeps a metric from memorising; with some, a missed feature can come back."""
        weights = diagonal.metrics.diagonals
        weights = weights * (weights > 0.03 * weights.max(axis=1, keepdims=True))
        weights += room * weights.mean(axis=1, keepdims=True)
        rows = self.rng.normal(size=(len(weights), rank, weights.shape[1]))
        return replace(diagonal, metrics=Factored(rows * np.sqrt(weights / rank)[:, None, :]))

    def _resized(self, model: Components, rank: int) -> Components:
        kept = Factored(model.metrics.parameters).principal().parameters[:, :rank]
        noise = self.rng.normal(0, 0.1, (len(kept), rank - kept.shape[1], kept.shape[2]))
        added = noise * np.sqrt(model.metrics.diagonals)[:, None, :]
        return replace(model, metrics=Factored(np.concatenate([kept, added], axis=1)))


def _best(fits: list[Fit]) -> Fit:
    return min(fits, key=lambda fit: fit.held_out_loss)
