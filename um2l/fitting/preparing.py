"""Before a fit: the features to learn from, and the start that an earlier fit gives."""

import warnings
from dataclasses import dataclass

from um2l.columns.left_out import LEFT_OUT
from um2l.columns.table import TypedTable
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.scaling import FeatureSpace, is_normalised
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, Features
from um2l.model.metrics import Diagonal
from um2l.solvers.base import Solution
from um2l.solvers.starts import jittered


@dataclass(frozen=True)
class Training:
    """All the items of a fit, and those that it learns from: as `rows`, encoded, and scaled."""

    table: TypedTable
    rows: TypedTable
    encoded: Features
    space: FeatureSpace
    features: Features


def learn_columns(table: TypedTable, used: Array | None) -> tuple[TypedTable, TypedTable]:
    """The table with the categories of the `used` rows alone, or of all; and those rows."""
    if used is None or len(used) == len(table):
        rows = table = table.learn()
    else:
        table = table.learn(used)
        rows = table.take(used)
    for note in table.notes:
        if note.endswith(LEFT_OUT):
            warnings.warn(note, stacklevel=5)
    return table, rows


def prepare(
    table: TypedTable, used: Array | None, settings: Settings, automatic_rank: int
) -> Training:
    """Learn the categories and the scale from the `used` rows alone, or from all."""
    table, rows = learn_columns(table, used)
    encoded, sources, standardize = rows.encoded(), table.sources, settings.standardize
    if standardize == "auto":
        standardize = not is_normalised(encoded, sources)
    compact = not settings.parts.penalty.shrinks_to_zero
    space = FeatureSpace.fit(
        encoded, sources, compact, bool(standardize), table.sources_of_one_unit
    )
    features = space.for_training(encoded, settings.precision, settings.rng)
    settings.check_size(features, automatic_rank)
    return Training(table, rows, encoded, space, features)


def warm_start(
    old: MetricGeometry, threshold: float, space: FeatureSpace, settings: Settings
) -> Solution:
    """The last fit on the new scale."""
    rank = old.metrics.parameters.shape[1]
    is_diagonal = isinstance(old.metrics, Diagonal)
    same_rank = is_diagonal == (settings.rank == "diagonal") and (
        is_diagonal or settings.rows(len(space.kept), rank) == min(len(space.kept), rank)
    )
    for name, same in (
        ("the features", old.space.n_encoded == space.n_encoded),
        ("n_metrics", settings.n_metrics in (None, old.metrics.n_metrics)),
        ("rank", settings.rank == "auto" or same_rank),
    ):
        if not same:
            raise ValueError(f"warm_start=True needs {name} to be as in the last fit.")
    metrics = type(old.metrics)(old.in_user_units().parameters[..., space.kept] / space.factors)
    # A parameter at zero has no gradient, so it could not return under a weaker alpha.
    metrics = jittered(metrics, 0.01, settings.rng)
    return Solution(metrics, settings.parts.fixed_threshold or threshold)
