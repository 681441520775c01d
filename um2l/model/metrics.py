"""K Mahalanobis metrics M_k = L_k' L_k, held as their factors so that they are always PSD."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from um2l.kernels.arrays import Array, Features, scale_columns, spans
from um2l.kernels.pairs import pair_distances
from um2l.kernels.threads import in_parallel
from um2l.model.constraints import PAIRS_PER_BLOCK
from um2l.model.graph import PairGraph
from um2l.model.quadratic import quadratic_forms, scatter_matrices, suits_quadratic_forms


class Measurement(NamedTuple):
    """Metrics applied to a graph's pairs.

    `distances(span)` gives a block's squared distances, (p, K). `gradient(slopes, spans)` turns
    the derivatives by all those distances into the derivative by the parameters.
    """

    distances: Callable[[slice], Array]
    gradient: Callable[[Array, Sequence[slice]], Array]


@dataclass(frozen=True)
class Metrics(ABC):
    """`parameters` has a metric on its first axis and a feature on its last."""

    parameters: Array

    @property
    def n_metrics(self) -> int:
        return self.parameters.shape[0]

    @property
    def n_features(self) -> int:
        return self.parameters.shape[2]

    @cached_property
    def diagonals(self) -> Array:
        """The diagonal of each M_k, (K, d)."""
        return np.einsum("krd,krd->kd", self.parameters, self.parameters)

    def select(self, chosen: Array | list[int]) -> Self:
        return type(self)(self.parameters[chosen])

    def scaled(self, factors: Array | float) -> Self:
        """Multiply the features' columns of L by `factors`, which broadcast to (K, d)."""
        return type(self)(self.parameters * np.atleast_2d(factors)[:, None, :])

    def squared_distances(self, graph: PairGraph) -> Array:
        """(p, K), for all of the graph's pairs."""
        blocks = spans(len(graph.pairs), PAIRS_PER_BLOCK)
        once = PairGraph(graph.features, graph.pairs, reused=False)
        return np.vstack(in_parallel(self.measure(once).distances, blocks))

    @abstractmethod
    def measure(self, graph: PairGraph) -> Measurement: ...

    @abstractmethod
    def embed(self, features: Features, k: int) -> Features:
        """Coordinates in which metric k is Euclidean."""

    @abstractmethod
    def apply(self, differences: Features, k: int) -> Features:
        """Each row times M_k."""

    @abstractmethod
    def matrices(self) -> Array:
        """The M_k, (K, d, d)."""

    @abstractmethod
    def squared_row_norms(self) -> Array:
        """The squared length of each row of each M_k, (K, d)."""

    @abstractmethod
    def row_norm_gradient(self, coefficients: Array) -> Array:
        """The derivative of sum(coefficients x squared_row_norms) by the parameters."""


class Factored(Metrics):
    """Full or low-rank metrics; the parameters are the L_k, (K, r, d)."""

    @classmethod
    def from_matrices(cls, matrices: Array) -> Factored:
        """Factors of the PSD part of each matrix, leading direction first; zero rows stay zero."""
        values, vectors = np.linalg.eigh(matrices)
        factors = vectors.transpose(0, 2, 1) * np.sqrt(values.clip(0))[:, :, None]
        return cls(factors[:, ::-1] * matrices.any(axis=1, keepdims=True))

    def principal(self) -> Factored:
        """The same metrics with orthogonal rows, longest first."""
        _, rotations = np.linalg.eigh(self._gram)
        return Factored(rotations[:, :, ::-1].transpose(0, 2, 1) @ self.parameters)

    def measure(self, graph: PairGraph) -> Measurement:
        if self._is_nearly_square and suits_quadratic_forms(graph, self.diagonals):
            return Measurement(
                quadratic_forms(graph, self._matrices),
                lambda slopes, _: 2 * self.parameters @ scatter_matrices(graph, slopes),
            )
        embedded = graph.embed(self.parameters)

        def distances(span: slice) -> Array:
            pairs = graph.pairs[span]
            out = np.empty((len(pairs), self.n_metrics), graph.dtype)
            in_parallel(
                lambda part: pair_distances(embedded, pairs[part], out[part]),
                spans(len(pairs), PAIRS_PER_BLOCK),
            )
            return out

        return Measurement(distances, lambda slopes, _: 2 * graph.pull_back(embedded, slopes))

    def embed(self, features: Features, k: int) -> Features:
        return features @ self.parameters[k].T.astype(features.dtype, copy=False)

    def apply(self, differences: Features, k: int) -> Features:
        return self.embed(differences, k) @ self.parameters[k]

    def matrices(self) -> Array:
        return self._matrices.copy()

    @cached_property
    def _matrices(self) -> Array:
        return self.parameters.transpose(0, 2, 1) @ self.parameters

    @property
    def _is_nearly_square(self) -> bool:
        """Whether the M_k cost about as little to work with as the L_k."""
        return 3 * self.parameters.shape[1] > 2 * self.n_features

    @cached_property
    def _gram(self) -> Array:
        return self.parameters @ self.parameters.transpose(0, 2, 1)

    @cached_property
    def _gram_times_factors(self) -> Array:
        return self._gram @ self.parameters

    def squared_row_norms(self) -> Array:
        if self._is_nearly_square:
            return np.einsum("kij,kij->ki", self._matrices, self._matrices)
        # ||m_i||^2 = l_i' (L L') l_i needs no d x d matrix.
        return np.einsum("krd,krd->kd", self.parameters, self._gram_times_factors).clip(0)

    def row_norm_gradient(self, coefficients: Array) -> Array:
        doubled = 2 * coefficients[:, None, :]
        if self._is_nearly_square:
            return self.parameters @ (self._matrices * (doubled + doubled.transpose(0, 2, 1)))
        weighted_gram = (self.parameters * doubled) @ self.parameters.transpose(0, 2, 1)
        return self._gram_times_factors * doubled + weighted_gram @ self.parameters


class Diagonal(Metrics):
    """Feature weightings; the parameters are the square roots of the weights, (K, 1, d)."""

    @classmethod
    def from_weights(cls, weights: Array) -> Diagonal:
        return cls(np.sqrt(weights.clip(0))[:, None, :])

    def measure(self, graph: PairGraph) -> Measurement:
        # Weights on their way to zero would turn subnormal, which slows products a hundredfold.
        weights = np.where(self.diagonals > 1e-24, self.diagonals, 0).T.astype(graph.dtype, "C")

        def gradient(slopes: Array, blocks: Sequence[slice]) -> Array:
            return 2 * self.parameters * graph.weigh_back(slopes, blocks)[:, None, :]

        return Measurement(graph.weigh(weights), gradient)

    def embed(self, features: Features, k: int) -> Features:
        return scale_columns(features, np.abs(self.parameters[k, 0]).astype(features.dtype))

    def apply(self, differences: Features, k: int) -> Features:
        return scale_columns(differences, self.diagonals[k])

    def matrices(self) -> Array:
        return self.diagonals[:, :, None] * np.eye(self.n_features)

    def squared_row_norms(self) -> Array:
        return self.diagonals**2

    def row_norm_gradient(self, coefficients: Array) -> Array:
        return 4 * self.parameters * (coefficients * self.diagonals)[:, None, :]
