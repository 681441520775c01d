"""Learning from pairs or triplets, all at once: by the link likelihood or the margin objective."""

from dataclasses import replace

import numpy as np
import pandas as pd

from um2l.columns.reading import type_frame
from um2l.columns.table import TypedTable
from um2l.fitting.finishing import finish, warn_if_cut_short, warn_of
from um2l.fitting.fitted import Fitted, Progress
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.links.learning import LinkFit, learn_links
from um2l.fitting.links.positions import by_distance, learn_positions
from um2l.fitting.margin.problems import AUTOMATIC_RANK
from um2l.fitting.margin.tuning import Outcome, fit_margins
from um2l.fitting.non_links import with_non_links
from um2l.fitting.preparing import learn_columns, prepare, warm_start
from um2l.fitting.restarts import solve
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective
from um2l.solvers.base import Stream


def fit_judgements(
    table: TypedTable, judgements: Judgements, settings: Settings, last: Fitted | None
) -> Fitted:
    """Go on from `last`, if given. Where all pairs are links, the table's other pairs are not."""
    links_only = judgements.links is not None and bool(judgements.links.all())
    if settings.is_likelihood:
        fitted, stream = _by_likelihood(table, judgements, links_only, settings, last), None
    else:
        fitted, stream = _by_margins(table, judgements, links_only, settings, last)
    # Later batches are weighed against these judgements, by the weights that the user gave.
    total = float(judgements.weights.sum())
    usage, recent = total * fitted.reason_shares, np.empty((0, 3))
    return replace(
        fitted, progress=Progress(stream, len(judgements), total, usage, recent, links_only)
    )


def fit_without_features(ids: pd.Index, triplets: Judgements, settings: Settings) -> Fitted:
    """The learned positions become the items' table."""
    positions, (_, history, _) = learn_positions(len(ids), triplets, settings)
    names = [f"axis {at + 1}" for at in range(positions.shape[1])]
    table = type_frame(pd.DataFrame(positions, ids, names)).learn()
    geometry = by_distance(positions)
    figures = 0.0, geometry.reach, history[-1], np.array(history), np.ones(1)
    return Fitted(geometry, table, *figures, judgements=triplets)


def _by_likelihood(
    table: TypedTable,
    judgements: Judgements,
    links_only: bool,
    settings: Settings,
    last: Fitted | None,
) -> Fitted:
    """Unless only links are given, items that no judgement names have no say, even in scaling."""
    judgements = judgements.normalised()
    used, local = (np.arange(len(table)), judgements) if links_only else judgements.renumbered()
    table, rows = learn_columns(table, used)
    if last is not None and last.table.names != table.names:
        raise ValueError("warm_start=True needs the features to be as in the last fit.")
    if last is not None and isinstance(last.geometry, LinkGeometry):
        learned = learn_links(rows, local, settings, last.geometry, last.alpha)
    else:
        learned = learn_links(rows, local, settings)
    if links_only:
        pairs, n_links, weights, _ = learned.sample
        judgements = Judgements(pairs, np.arange(len(pairs)) < n_links, weights)
    return _kept(_on_all_rows(learned, used, len(table)), table, judgements, settings)


def _on_all_rows(learned: LinkFit, used: Array, n_rows: int) -> LinkFit:
    if (terms := learned.geometry.terms).own is None:
        return learned
    own = np.full(n_rows, np.nan)
    own[used] = terms.own
    return learned._replace(geometry=replace(learned.geometry, terms=terms._replace(own=own)))


def _kept(
    learned: LinkFit, table: TypedTable, judgements: Judgements, settings: Settings
) -> Fitted:
    geometry = learned.geometry
    warn_if_cut_short(learned.converged, settings)
    figures = learned.alpha, geometry.reach, learned.objective, learned.history, learned.shares
    return Fitted(geometry, table, *figures, judgements=judgements)


def _by_margins(
    table: TypedTable,
    judgements: Judgements,
    links_only: bool,
    settings: Settings,
    last: Fitted | None,
) -> tuple[Fitted, Stream | None]:
    if links_only:
        judgements = with_non_links(judgements, judgements.rows, len(table), settings.rng)
    used, local = judgements.normalised().renumbered()
    training = prepare(table, used, settings, AUTOMATIC_RANK)
    if last is None:
        outcome = fit_margins(training, local, settings)
    else:
        start = warm_start(last.metric, last.margin_threshold, training.space, settings)
        alpha = last.alpha if settings.alpha is None else settings.alpha
        objective = Objective.build(training.features, local.constraints, settings.parts_at(alpha))
        outcome = Outcome(
            objective, solve(objective, start, settings, warm=True), alpha, local.weights
        )
    fitted = finish(training, outcome.objective, outcome.solution, outcome.alpha)
    warn_of(outcome.solution, settings)
    weighted = replace(judgements, weights=outcome.weights)
    return replace(fitted, judgements=weighted), outcome.solution.stream
