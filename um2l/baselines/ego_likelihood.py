"""EGO's likelihood and the two steps that raise it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from um2l.kernels.arrays import Array, spans
from um2l.kernels.compiling import compiled
from um2l.kernels.pairs import incidence

_PAIRS_PER_BLOCK = 65_536


@dataclass(frozen=True)
class Circles:
    """`members` is (n, K), `weights` (K, 1 + d) with the constant first, and `outside` (K,).

    A circle's score counts once for a pair of its members, and -`outside` times for any other.
    """

    members: Array
    weights: Array
    outside: Array

    def terms(self, pairs: Array, profiles: sparse.csr_array) -> Array:
        """What each circle adds to each pair's log-odds, (p, K)."""
        inside = self.members[pairs].all(axis=1)
        return np.where(inside, 1, -self.outside) * (profiles @ self.weights.T)


def pair_profiles(features: Array, pairs: Array) -> sparse.csr_array:
    """The rows (1, -|x_u - x_v|), sparse because most profiles agree in being zero."""
    rows = sparse.csr_array(features, dtype=np.float32)
    blocks = [pairs[span] for span in spans(len(pairs), _PAIRS_PER_BLOCK)]
    gaps = sparse.vstack([-abs(rows[block[:, 0]] - rows[block[:, 1]]) for block in blocks])
    return sparse.hstack([sparse.csr_array(np.ones((len(pairs), 1), np.float32)), gaps], "csr")


@dataclass(frozen=True)
class EgoLikelihood:
    features: Array
    pairs: Array
    links: Array

    @cached_property
    def profiles(self) -> sparse.csr_array:
        return pair_profiles(self.features, self.pairs)

    @cached_property
    def _incidence(self) -> tuple[Array, Array]:
        return incidence(self.pairs, len(self.features), 2)

    def evaluate(self, circles: Circles) -> tuple[float, Array, Array, Array]:
        """The negative log-likelihood, its derivatives by `weights` and `outside`, and log-odds."""
        # Every pair gets the weights of a pair in no circle, and then a correction for each
        # circle that it is in. That costs far less than K scores a pair.
        weights, outside = circles.weights, circles.outside[:, None]
        table = np.vstack([(1 + outside) * weights, -(outside * weights).sum(axis=0)])
        members = np.column_stack([circles.members, np.ones(len(circles.members), bool)])
        rows = self.profiles
        value, slopes, log_odds = _logistic_loss(
            rows.data, rows.indices, rows.indptr, self.pairs, self.links, members, table
        )
        by_outside = ((slopes[:-1] - slopes[-1]) * weights).sum(axis=1)
        return value, (1 + outside) * slopes[:-1] - outside * slopes[-1], by_outside, log_odds

    def fit_weights(self, circles: Circles, alpha: float, max_iter: int) -> Circles:
        """Minimise the loss plus alpha |weights|, as a difference of non-negative parts."""
        shape, size = circles.weights.shape, circles.weights.size

        def unpack(point: Array) -> Circles:
            weights = (point[:size] - point[size : 2 * size]).reshape(shape)
            return replace(circles, weights=weights, outside=point[2 * size :])

        def function(point: Array) -> tuple[float, Array]:
            value, by_weight, by_outside, _ = self.evaluate(unpack(point))
            gradient = np.concatenate([alpha + by_weight, alpha - by_weight, by_outside], axis=None)
            return value + alpha * point[: 2 * size].sum(), gradient

        parts = [circles.weights.clip(0), (-circles.weights).clip(0), circles.outside]
        # Without a ceiling, a huge `outside` on tiny weights would escape the penalty.
        ceiling = np.append(np.full(2 * size, np.inf), np.ones(shape[0]))
        found = optimize.minimize(
            function,
            np.concatenate(parts, axis=None),
            method="L-BFGS-B",
            jac=True,
            bounds=optimize.Bounds(0, ceiling),
            options={"maxiter": max_iter, "ftol": 1e-6},
        )
        return unpack(found.x)

    def fit_members(self, circles: Circles, rng: np.random.Generator) -> Circles:
        """Take the circles in random order, and flip memberships while the likelihood rises."""
        log_odds = self.evaluate(circles)[3]
        members = circles.members.T.copy()
        first, second = self.pairs.T
        for k in rng.permutation(len(members)):
            rise = (1 + circles.outside[k]) * (self.profiles @ circles.weights[k].astype("f4"))
            log_odds -= rise * (members[k][first] & members[k][second])
            gains = self.links * rise - _softplus(log_odds + rise) + _softplus(log_odds)
            _flip_greedily(members[k], gains, *self._incidence)
            log_odds += rise * (members[k][first] & members[k][second])
        return replace(circles, members=members.T)


def _softplus(values: Array) -> Array:
    return values.clip(0) - np.log(expit(np.abs(values)))


@compiled
def _logistic_loss(
    values: Array,
    columns: Array,
    starts: Array,
    pairs: Array,
    links: Array,
    members: Array,
    table: Array,
) -> tuple[float, Array, Array]:
    """A pair's log-odds are its profile times the rows of `table` that hold both its items."""
    loss, slopes, log_odds = 0.0, np.zeros_like(table), np.empty(len(pairs))
    shared = np.empty(len(table), np.uint32)
    for p in range(len(pairs)):
        first, last = np.uint64(starts[p]), np.uint64(starts[p + 1])
        n_shared = 0
        for k in range(len(table)):
            shared[n_shared] = k
            n_shared += members[pairs[p, 0], k] & members[pairs[p, 1], k]
        total = 0.0
        for s in range(n_shared):
            for entry in range(first, last):
                total += values[entry] * table[shared[s], np.uint32(columns[entry])]
        log_odds[p] = total
        small = np.exp(-abs(total))
        loss += max(total, 0.0) + np.log(1 + small) - links[p] * total
        residual = (1.0 if total > 0 else small) / (1 + small) - links[p]
        for s in range(n_shared):
            for entry in range(first, last):
                slopes[shared[s], np.uint32(columns[entry])] += residual * values[entry]
    return loss, slopes, log_odds


@compiled
def _flip_greedily(members: Array, gains: Array, entries: Array, starts: Array) -> None:
    """Raise the sum of `gains` over the pairs inside `members`, the best flip first."""
    worth = np.zeros(len(members))
    for item in np.flatnonzero(members):
        for entry in range(starts[item], starts[item + 1]):
            worth[entries[entry, 1]] += gains[entries[entry, 0]]
    while True:
        changes = np.where(members, -worth, worth)
        item = changes.argmax()
        if not changes[item] > 1e-9:
            return
        sign = -1.0 if members[item] else 1.0
        members[item] = not members[item]
        for entry in range(starts[item], starts[item + 1]):
            worth[entries[entry, 1]] += sign * gains[entries[entry, 0]]
