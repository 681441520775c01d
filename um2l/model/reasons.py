"""The reasons of the link likelihood: their metrics and biases, the leak and the miss."""

from dataclasses import dataclass, replace

import numpy as np

from um2l.kernels.arrays import Array
from um2l.model.metrics import Diagonal, Factored, Metrics


@dataclass(frozen=True)
class Reasons:
    """Before popularity, a pair's odds are u = exp(leak) + sum_k exp(bias_k - d_k).

    Some links go unlisted, so the odds of a listed one are u / (1 + exp(miss) u). Each d_k is a
    weighted sum of the comparisons (row 0 of `parameters`, (K, 1 + r, C), has the weights' roots)
    plus a low-rank metric of the signed steps (the other rows).
    """

    parameters: Array
    biases: Array
    leak: float
    miss: float

    def __len__(self) -> int:
        return len(self.biases)

    @property
    def rank(self) -> int:
        return self.parameters.shape[1] - 1

    @property
    def parts(self) -> list[Metrics]:
        diagonal, low_rank = Diagonal(self.parameters[:, :1]), Factored(self.parameters[:, 1:])
        return [diagonal, low_rank] if self.rank else [diagonal]

    @property
    def weights(self) -> Array:
        """The diagonal of each metric, (K, d)."""
        return Factored(self.parameters).diagonals

    def matrices(self) -> Array:
        return np.sum([part.matrices() for part in self.parts], axis=0)

    def squared_distances(self, steps: Array) -> Array:
        """The d_k, (p, K), from `steps`, (C, p)."""
        distances = self.parameters[:, 0] ** 2 @ steps**2
        if self.rank:
            distances += ((self.parameters[:, 1:] @ steps) ** 2).sum(axis=1)
        return distances.T

    def select(self, chosen: Array | list[int]) -> Reasons:
        return replace(self, parameters=self.parameters[chosen], biases=self.biases[chosen])

    def without(self, k: int) -> Reasons:
        return self.select(np.arange(len(self)) != k)

    def joined(self, fresh: Reasons) -> Reasons:
        """These and `fresh`, whose leak was fitted with these in place."""
        parameters = np.concatenate([self.parameters, fresh.parameters])
        return Reasons(parameters, np.append(self.biases, fresh.biases), fresh.leak, self.miss)

    def masked(self, support: Array) -> Reasons:
        return replace(self, parameters=self.parameters * support[:, None, :])

    def uncombined(self, columns: Array) -> Reasons:
        """The same weights, with all of those of the marked columns on the diagonal."""
        parameters = self.parameters * ~columns
        parameters[:, 0, columns] = np.sqrt(self.weights[:, columns])
        return replace(self, parameters=parameters)

    def shaken(self, added: Array, rng: np.random.Generator) -> Reasons:
        """Add about the weights `added`, (K, d), as noise: a parameter at zero cannot move."""
        size = np.sqrt(added / self.parameters.shape[1])[:, None, :]
        noise = size * rng.standard_normal(self.parameters.shape)
        return replace(self, parameters=self.parameters + noise)
