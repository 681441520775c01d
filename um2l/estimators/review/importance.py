"""What the held-out likelihood loses without a column, found by shuffling it among the items."""

from collections.abc import Callable

import numpy as np

from um2l.columns.table import TypedTable
from um2l.estimators.review.folds import Fold
from um2l.fitting.calibration import rescaling
from um2l.fitting.geometry.link import LinkGeometry
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_MOST_COLUMNS, _MOST_ROWS = 40, 600
#: The weight of a likely non-link. Random ones alone are too easy for a strict rule.
_NEAR_MISS = 0.1
#: A classifier's votes are mixed with the classes' shares, in the best of these proportions.
_DOUBTS = np.geomspace(0.003, 1, 12)[:, None]


def importances_of(folds: list[Fold]) -> Array:
    """(reasons, columns), in nats for each link, triplet or labelled row.

    Only the weightiest columns are tried. A column's loss is shared among the reasons that use it.
    """
    whole = folds[0].whole
    names = whole.table.names
    weights = whole.geometry.column_weights(len(names))
    shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
    tried = np.argsort(-shares.max(axis=0), kind="stable")[:_MOST_COLUMNS]
    tried = tried[shares[:, tried].any(axis=0) & whole.context.has_features]
    totals, by_reason = np.zeros(len(names)), np.zeros((whole.n_reasons, len(names)))
    for fold in folds:
        table, losses, reasons = (_of_rows if fold.unseen is None else _of_judgements)(fold)
        before, order = losses(table), np.random.default_rng(0).permutation(len(table))
        for side in range(2 * (table.is_other is not None)):  # within each table
            order[table.side(side)] = np.random.default_rng(0).permutation(table.side(side))
        for at in tried:
            lost = (losses(table.shuffled(names[at], order)) - before) / np.sum(reasons >= 0)
            totals[at] += lost.sum() / len(folds)
            by_reason[:, at] += np.bincount(reasons + 1, lost, whole.n_reasons + 1)[1:]
    if whole.labels is not None:
        by_reason[:] = whole.reason_shares[:, None]
    by_reason = by_reason.clip(0)
    by_reason[: len(weights)] += 1e-12
    by_reason[: len(weights)] *= weights / weights.max(axis=0).clip(1e-300)
    return np.asarray(totals.clip(0) * by_reason / by_reason.sum(axis=0).clip(1e-300))


Losses = tuple[TypedTable, Callable[[TypedTable], Array], Array]


def _of_rows(fold: Fold) -> Losses:
    rows = np.random.default_rng(0).permutation(fold.held)[:_MOST_ROWS]
    labels, model = np.asarray(fold.whole.labels), fold.model
    truth = (
        model.classes_ == labels[rows, None]
        if model.fitted_ is not fold.whole
        else (np.arange(len(model.classes_)) == labels[rows, None])
    )
    priors = np.bincount(labels)[labels[rows]] / len(labels)

    def losses(table: TypedTable) -> Array:
        votes = (model.predict_proba(table) * truth).sum(axis=1)
        each = -np.log((1 - _DOUBTS) * votes + _DOUBTS * priors)
        return np.asarray(each[each.sum(axis=1).argmin()])

    return fold.table.take(rows), losses, np.zeros(len(rows), int)


def _of_judgements(fold: Fold) -> Losses:
    """Popularity stays as it was, since it is no part of a reason. A non-link has the reason -1."""
    asked, geometry = fold.asked.as_pairs(), fold.model.fitted_.geometry
    if fold.whole.is_links_only:
        misses = fold.listed[fold.links[fold.listed[:, 0], fold.listed[:, 1]] == 0]
        asked = Judgements(
            np.vstack([asked.rows, misses]),
            np.append(np.asarray(asked.links), np.zeros(len(misses), bool)),
            np.append(asked.weights, np.full(len(misses), _NEAR_MISS)),
        )
    links, weights = np.asarray(asked.links), asked.weights / asked.weights[asked.links].mean()
    reasons = np.full(len(links), -1)
    reasons[links] = fold.whole.deciding(fold.whole.table, asked.rows[links])[2]
    table, pairs = fold.table.named_by(asked.rows)
    is_likelihood = isinstance(geometry, LinkGeometry)
    popularity = geometry.prepare(table).popularity[pairs].sum(axis=1) if is_likelihood else 0

    def losses(table: TypedTable) -> Array:
        if is_likelihood:
            scores = geometry.prepare(table).log_sums(pairs) + popularity
        else:
            scores = -geometry.closest(table, pairs)[0]
        if fold.asked.links is None:
            scores = scores - np.roll(scores, len(fold.asked))
        scores = np.arcsinh(scores - np.median(scores[links]) * (fold.asked.links is not None))
        slope, shift = rescaling(scores, links, weights)
        return np.asarray(
            weights * np.logaddexp(0, np.where(links, -1, 1) * (slope * scores + shift))
        )

    return table, losses, reasons
