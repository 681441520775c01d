"""The reasons of a link likelihood as Mahalanobis metrics of the encoded features.

Squared differences, mismatches, the Euclidean distance and a view of numbers are such metrics
already. Any other comparison gives way to its columns' squared differences, with the same weight.
"""

import numpy as np

from um2l.columns.table import TypedTable
from um2l.comparisons.base import BLANK
from um2l.comparisons.views import LearnedView
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.scaling import FeatureSpace
from um2l.kernels.arrays import Array
from um2l.model.metrics import Diagonal, Factored, Metrics
from um2l.model.similarities import SIMILARITIES

#: Beyond so many features, a metric with a low-rank part is given without its diagonal part.
_MOST_AT_FULL_RANK = 512


def mahalanobis_form(model: LinkGeometry, rows: TypedTable) -> MetricGeometry:
    """On the scale of these training `rows`."""
    encoded = rows.encoded()
    space = FeatureSpace.fit(
        encoded, rows.sources, False, model.standardize, rows.sources_of_one_unit
    )
    features = space.for_training(encoded, np.float32, np.random.default_rng(0))
    metrics = as_metrics(model, space, rows.sources)
    return MetricGeometry.fit(space, metrics, SIMILARITIES["ads"], features, len(rows.names))


def as_metrics(model: LinkGeometry, space: FeatureSpace, sources: Array) -> Metrics:
    """On the internal features of `space`. `sources` has the user's column of each encoded one."""
    parts = [_parts(model, k, space, sources) for k in range(len(model.reasons))]
    if not any(rows.any() for _, rows in parts):
        metrics: Metrics = Diagonal.from_weights(np.array([diagonal for diagonal, _ in parts]))
    else:
        factors = [_factor(*part) for part in parts]
        rank = max(map(len, factors))
        metrics = Factored(np.array([np.pad(f, [(0, rank - len(f)), (0, 0)]) for f in factors]))
    return metrics.scaled(np.sqrt(model.reach / model.reaches)[:, None])


def _parts(model: LinkGeometry, k: int, space: FeatureSpace, sources: Array) -> tuple[Array, Array]:
    """Reason k's diagonal, and the rows of its low-rank part."""
    comparisons, parameters = model.comparisons, model.reasons.parameters[k]
    diagonal, rows = np.zeros(len(space.kept)), [np.zeros((model.reasons.rank, len(space.kept)))]
    for at in np.flatnonzero(model.sizes[k]):
        comparison, comparer = (
            comparisons.comparisons[at],
            comparisons.comparers[comparisons.owners[at]],
        )
        own, weight = np.isin(space.sources, comparer.columns), parameters[0, at] ** 2
        if comparison == BLANK or not own.any():
            continue
        encoded = np.isin(sources, comparer.columns)
        is_kept = np.isin(np.flatnonzero(encoded), space.kept)

        def internal(factors: Array | float, own: Array = own, is_kept: Array = is_kept) -> Array:
            factors = np.broadcast_to(factors, (*np.shape(factors)[:-1], len(is_kept)))
            return np.asarray(factors[..., is_kept] / space.factors[own])

        if type(comparer) is LearnedView and (scales := comparer.source.scales("")) is not None:
            if comparison.name != "view":
                weight *= model.moments[0, at] / (
                    2
                    * ((internal(comparer.directions.T * scales) ** 2) @ space.variances[own]).sum()
                )
            rows.append(np.zeros((comparer.directions.shape[1], len(own))))
            rows[-1][:, own] = np.sqrt(weight) * internal(comparer.directions.T * scales)
        elif comparison.is_signed or comparer.scales(comparison.name) is not None:
            factors = internal(
                comparer.scales("squared" if comparison.is_signed else comparison.name)
            )
            diagonal[own] += weight * factors**2
            rows[0][:, own] += parameters[1:, [at]] * factors
        else:
            shares = np.bincount(comparer.columns, comparer.shares(), sources.max() + 1)
            totals = np.bincount(space.sources, space.variances)
            diagonal[own] += (
                model.sizes[k, at] * shares[space.sources[own]] / totals[space.sources[own]]
            )
    return diagonal, np.vstack(rows)


def _factor(diagonal: Array, rows: Array) -> Array:
    used = (diagonal > 0) | rows.any(axis=0)
    if used.sum() > _MOST_AT_FULL_RANK and rows.any():
        return rows
    matrix = rows[:, used].T @ rows[:, used] + np.diag(diagonal[used])
    factor = np.zeros((used.sum(), len(used)))
    factor[:, used] = Factored.from_matrices(matrix[None]).parameters[0]
    return factor
