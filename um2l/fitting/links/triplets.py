"""Triplets that a dense embedding suits better than any few columns do."""

import numpy as np
from scipy import sparse

from um2l.columns.table import TypedTable
from um2l.comparisons.base import Comparer
from um2l.comparisons.cells import Cells
from um2l.comparisons.chosen import ComparisonList
from um2l.comparisons.points import EuclideanComparer
from um2l.comparisons.views import LearnedView
from um2l.fitting.geometry.link import ItemTerms, LinkGeometry
from um2l.fitting.holdout import Holdout
from um2l.fitting.links.embedding import best_shape, learn_directions, triplet_margins
from um2l.fitting.links.learning import Learned, comparers_of, learn_links
from um2l.fitting.links.sampling import labelled
from um2l.fitting.links.views import Components
from um2l.fitting.selection import clearly_lower
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements
from um2l.model.reasons import Reasons
from um2l.solvers.lbfgs import Minimum

_ITERATIONS = 150


def learn_positions(n_items: int, triplets: Judgements, settings: Settings) -> Array:
    """Points for items without features, on their principal axes.

    A fifth of the triplets choose the rank and the ridge.
    """
    features = sparse.eye_array(n_items, format="csr", dtype=np.float32)
    budget, rng = settings.tuning_budget(_ITERATIONS, tol=1e-5), settings.rng
    is_held = rng.permutation(len(triplets)) < len(triplets) // 5
    shape, _ = best_shape(features, triplets.take(~is_held), triplets.take(is_held), budget, rng)
    points = learn_directions(features, triplets, shape, budget, rng)
    axes, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return np.asarray((axes * sizes)[:, sizes > 1e-3 * sizes[0]])


def by_distance(points: TypedTable, triplets: Judgements) -> Learned:
    """The model of a table of learned positions."""
    size = len(points.names)
    return _alone(
        EuclideanComparer(np.arange(size), np.zeros(size), np.ones(size)), points, triplets
    )


def or_embedding(
    found: Learned, table: TypedTable, triplets: Judgements, settings: Settings
) -> Learned:
    """`found`, unless an embedding of the widest features does clearly better on unseen items."""
    cells, rng = Cells(table), settings.rng
    comparers = comparers_of(cells, triplets, settings)
    sources = [
        (each, points)
        for each in comparers
        if (points := each.points(each.prepare(cells))) is not None
    ]
    holdout = Holdout.split(triplets, len(table), rng)
    if not sources or holdout is None or not settings.may_tune:
        return found
    source, points = max(sources, key=lambda each: each[1].shape[1])
    axes, scores = Components.of(points, rng)
    size, budget = np.sqrt(scores.var(axis=0).sum()), settings.tuning_budget(_ITERATIONS, tol=1e-5)
    train, test = triplets.take(holdout.train), triplets.take(holdout.test)
    shape, directions = best_shape(scores / size, train, test, budget, rng)
    embedded = holdout.losses(-triplet_margins(scores / size @ directions, test.rows))
    # What was found has seen these items, so if it loses even so there is no need to try it anew.
    if not clearly_lower(
        embedded, holdout.losses(-found.geometry.triplet_margins(table, test.rows))
    ):
        used, local = train.renumbered()
        trial = learn_links(table.take(used), local, settings).geometry
        if not clearly_lower(embedded, holdout.losses(-trial.triplet_margins(table, test.rows))):
            return found
    directions = axes / size @ learn_directions(scores / size, triplets, shape, budget, rng)
    view = LearnedView(source.columns, source, directions, np.zeros(directions.shape[1]))
    return _alone(view, table, triplets, place=2)


def _alone(comparer: Comparer, table: TypedTable, triplets: Judgements, place: int = 0) -> Learned:
    """A model whose one reason is one comparison."""
    comparisons, sample = (
        ComparisonList([comparer], np.zeros(1, int), np.array([place])),
        labelled(triplets.as_pairs()),
    )
    squared = comparisons.steps(comparisons.prepare(Cells(table)), sample.pairs) ** 2
    reasons = Reasons(np.ones((1, 1, 1)), squared.mean(axis=1), leak=-np.inf, miss=-np.inf)
    moments = np.array([squared.mean(axis=1), squared.std(axis=1)])
    geometry = LinkGeometry(comparisons, reasons, ItemTerms([]), np.ones((1, 1)), moments)
    loss = float(np.logaddexp(0, np.subtract(*squared.reshape(2, -1))).mean())
    return Learned(geometry, sample, 0.0, Minimum(np.empty(0), [loss], True), np.ones(1))
