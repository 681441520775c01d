"""SCA's noisy-OR likelihood, and two ways to raise it: directly, and by EM."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from um2l.kernels.arrays import Array
from um2l.kernels.compiling import compiled
from um2l.model.graph import PairGraph
from um2l.model.metrics import Metrics
from um2l.model.penalties import Penalty
from um2l.solvers.lbfgs import Slope, minimize

_ROW_SMOOTHING = 1e-6
_TINY = 1e-10
_STEPS_PER_M_STEP = 5


@dataclass(frozen=True)
class Components:
    """K metrics, each with a bias and the logit of its chance to fire without making a link."""

    metrics: Metrics
    biases: Array
    failure_logits: Array

    @classmethod
    def joined(cls, models: list[Components]) -> Components:
        factors = np.concatenate([model.metrics.parameters for model in models])
        return cls(
            type(models[0].metrics)(factors),
            np.concatenate([model.biases for model in models]),
            np.concatenate([model.failure_logits for model in models]),
        )

    def select(self, chosen: list[int]) -> Components:
        return Components(
            self.metrics.select(chosen), self.biases[chosen], self.failure_logits[chosen]
        )

    def firing(self, distances: Array) -> Array:
        """The chance that each component fires at squared `distances`, (p, K); 1 at zero."""
        return np.minimum(expit(self.biases - distances) / expit(self.biases), 1)

    def linking(self, distances: Array) -> Array:
        """The chance that each component fires and makes a link."""
        return self.firing(distances) * expit(-self.failure_logits)


def log_no_link(linking: Array) -> Array:
    """The log-probability that none of the components makes a link."""
    return np.log1p(-linking.clip(max=1 - _TINY)).sum(axis=1)


# From components and their squared distances: a loss, and its derivatives by those distances,
# by the biases and by the failure logits.
Loss = Callable[[Components, Array], tuple[float, Array, Array, Array]]


@dataclass(frozen=True)
class NoisyOr:
    """Labelled pairs, whose `weights` sum to one, and the penalty on the metrics."""

    graph: PairGraph
    links: Array
    weights: Array
    penalty: Penalty
    alpha: float = 0.0

    def pair_losses(self, linking: Array) -> Array:
        """Each pair's negative log-likelihood, from each component's chance to link it."""
        log_none = log_no_link(linking)
        return -np.where(self.links, np.log(np.maximum(-np.expm1(log_none), 1e-300)), log_none)

    def losses(self, model: Components) -> Array:
        return self.pair_losses(model.linking(model.metrics.squared_distances(self.graph)))

    def loss(self, model: Components) -> float:
        return float(self.weights @ self.losses(model))

    def objective(self, model: Components) -> float:
        return self.loss(model) + self.alpha * self.penalty.evaluate(model.metrics).value

    def posteriors(self, model: Components) -> tuple[Array, Array]:
        """Given the labels, the chances that each component fired, and that it made a link."""
        firing = model.firing(model.metrics.squared_distances(self.graph))
        failure = expit(model.failure_logits)
        no_link_from = np.maximum(1 - (1 - failure) * firing, _TINY)
        failed = failure * firing / no_link_from
        some_link = -np.expm1(log_no_link((1 - failure) * firing))[:, None]
        made = self.links[:, None] * (1 - failure) * firing / np.maximum(some_link, 1e-300)
        made = np.minimum(made, 1)
        return made + (1 - made) * failed, made

    def maximise(self, start: Components, max_iter: int, tol: float) -> Components:
        """Quasi-Newton steps on the likelihood itself. Features at zero stay at zero."""
        return self._descend(self.loss_and_slopes, start, max_iter, tol)

    def maximise_by_em(self, start: Components, max_iter: int, tol: float) -> Components:
        """Generalised EM: an exact step on the failure rates, and a few on the rest."""
        model, value = start, self.objective(start)
        for _ in range(max_iter):
            fired, made = self.posteriors(model)
            failure = 1 - (self.weights @ made) / np.maximum(self.weights @ fired, 1e-300)
            model = replace(model, failure_logits=logit(failure.clip(_TINY, 1 - _TINY)))
            model = self._descend(self.expected_loss(fired), model, _STEPS_PER_M_STEP, 0.0)
            before, value = value, self.objective(model)
            if before - value <= tol * value:
                break
        return model

    def loss_and_slopes(
        self, model: Components, distances: Array
    ) -> tuple[float, Array, Array, Array]:
        # NumPy's exponential is vectorised and Numba's is not.
        exponents = (distances - model.biases.astype(distances.dtype)).clip(-80, 80)
        return _noisy_or(
            np.exp(exponents), self.links, self.weights, model.biases, expit(model.failure_logits)
        )

    def expected_loss(self, fired: Array) -> Loss:
        """What the M step lowers: the loss if components were seen to fire with these chances."""
        weights, quiet = self.weights[:, None], 1 - fired

        def loss(model: Components, distances: Array) -> tuple[float, Array, Array, Array]:
            distances = np.maximum(distances.astype(float), _TINY)
            biases, beyond = model.biases, distances - model.biases
            log_firing = np.logaddexp(0, -biases) - np.logaddexp(0, beyond)
            log_quiet = np.log(-np.expm1(-distances)) - np.logaddexp(0, -beyond)
            value = -(weights * (fired * log_firing + quiet * log_quiet)).sum()
            by_distance = weights * (expit(beyond) + quiet / np.expm1(-distances))
            by_bias = self.weights @ (fired * expit(-biases) + quiet - expit(beyond))
            return value, by_distance.astype(self.graph.dtype), by_bias, np.zeros_like(by_bias)

        return loss

    def evaluate(self, loss: Loss, model: Components) -> Slope:
        """The penalised `loss`, as a function of factors, biases and failure logits in a row."""
        metrics, everything = model.metrics, slice(0, len(self.links))
        measurement = metrics.measure(self.graph)
        value, slopes, by_bias, by_failure = loss(model, measurement.distances(everything))
        penalty = self.penalty.evaluate(metrics, _ROW_SMOOTHING)
        by_factor = measurement.gradient(slopes, [everything]) + self.alpha * penalty.gradient
        ease = (metrics.diagonals > 0) / (1 + 10 * self.alpha * penalty.stiffness)
        mobility = np.broadcast_to(ease[:, None, :], by_factor.shape)
        return Slope(
            value + self.alpha * penalty.value,
            np.concatenate([by_factor, by_bias, by_failure], axis=None),
            np.append(mobility, np.full(2 * metrics.n_metrics, 30.0)),
        )

    def _descend(self, loss: Loss, start: Components, max_iter: int, tol: float) -> Components:
        kind, factors = type(start.metrics), start.metrics.parameters

        def unpack(point: Array) -> Components:
            biases, failure_logits = point[factors.size :].reshape(2, -1)
            metrics = kind(point[: factors.size].reshape(factors.shape))
            return Components(metrics, biases.clip(-30), failure_logits)

        first = np.concatenate([factors, start.biases, start.failure_logits], axis=None)
        found = minimize(lambda point: self.evaluate(loss, unpack(point)), first, max_iter, tol)
        return unpack(found.point)


@compiled
def _noisy_or(
    odds_against: Array, links: Array, weights: Array, biases: Array, failure: Array
) -> tuple[float, Array, Array, Array]:
    """The `Loss` of the labels, from exp(distance - bias)."""
    n_pairs, n_components = odds_against.shape
    slopes = np.empty_like(odds_against)
    peak = (1 + np.exp(-biases)) * (1 - failure)
    near, linking = np.empty((2, n_components))
    by_distance, by_log_linking = np.zeros((2, n_components))
    loss = 0.0
    for p in range(n_pairs):
        none, some = 1.0, 0.0
        for k in range(n_components):
            near[k] = 1 / (1 + np.float64(odds_against[p, k]))
            linking[k] = min(peak[k] * near[k], 1 - _TINY)
            # Summed on its own, since 1 - none would lose a small chance to rounding.
            some += none * linking[k]
            none *= 1 - linking[k]
        some = max(some, 1e-300)
        loss -= weights[p] * np.log(some if links[p] else max(none, 1e-300))
        force = weights[p] * (-none / some if links[p] else 1.0)
        for k in range(n_components):
            pull = force * linking[k] / (1 - linking[k])
            slope = pull * (near[k] - 1)
            # Subnormal slopes would slow the products that follow a hundredfold.
            slopes[p, k] = slope if abs(slope) > 1e-20 else 0.0
            by_distance[k] += slope
            by_log_linking[k] += pull
    by_bias = -by_distance - by_log_linking / (1 + np.exp(biases))
    return loss, slopes, by_bias, -by_log_linking * failure
