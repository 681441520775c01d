"""Learning from pairs or triplets, all at once: by the link likelihood or the margin objective."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from um2l.columns.reading import type_frame
from um2l.columns.table import TypedTable
from um2l.fitting.context.context import Context
from um2l.fitting.context.learning import FirstStage, learn_context
from um2l.fitting.context.rivals import SortedRivals
from um2l.fitting.finishing import finish, warn_if_cut_short, warn_of
from um2l.fitting.fitted import Fitted, Progress
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.links.learning import LinkFit, learn_links
from um2l.fitting.links.positions import by_distance, learn_positions, positions_in_network
from um2l.fitting.links.rows import rows_to_read
from um2l.fitting.links.sampling import Sampler, labelled
from um2l.fitting.links.views import link_graph
from um2l.fitting.margin.problems import AUTOMATIC_RANK
from um2l.fitting.margin.tuning import Outcome, fit_margins
from um2l.fitting.non_links import with_non_links
from um2l.fitting.preparing import learn_columns, prepare, warm_start
from um2l.fitting.restarts import solve
from um2l.fitting.scene import Scene
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array, renumbered
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective
from um2l.solvers.base import Stream

_PAIRS_FOR_TOTAL = 20_000
#: So few pairs of two tables are all measured in a moment.
_FEW_PAIRS = 2**18


def fit_judgements(
    table: TypedTable, judgements: Judgements, settings: Settings, last: Fitted | None
) -> Fitted:
    """Go on from `last`, if given. Where all pairs are links, the table's other pairs are not."""
    links_only = judgements.links is not None and bool(judgements.links.all())
    if table.is_other is not None and not settings.is_likelihood:
        raise ValueError(
            "Two tables need the link likelihood: leave loss, similarity, penalty, rank, solver "
            "and threshold at their defaults."
        )
    if settings.is_likelihood:
        fitted, stream = _by_likelihood(table, judgements, links_only, settings, last), None
    else:
        fitted, stream = _by_margins(table, judgements, links_only, settings, last)
    return _with_progress(fitted, judgements, links_only, stream)


def _with_progress(
    fitted: Fitted, judgements: Judgements, links_only: bool, stream: Stream | None = None
) -> Fitted:
    # Later batches are weighed against these judgements, by the weights that the user gave.
    total = float(judgements.weights.sum())
    usage, recent = total * fitted.reason_shares, np.empty((0, 3))
    return replace(
        fitted, progress=Progress(stream, len(judgements), total, usage, recent, links_only)
    )


def fit_without_features(bare: TypedTable, judgements: Judgements, settings: Settings) -> Fitted:
    """Positions are learned for the items of a `bare` table, and become its columns."""
    if judgements.links is None:
        positions, (_, history, _) = learn_positions(len(bare), judgements, settings)
        fitted = _placed(bare, positions, np.array(history), judgements)
        return replace(fitted, context=Context(has_features=False))
    if not settings.is_likelihood:
        raise ValueError(
            "There are no items with features, which the margin objective needs: pass items=."
        )
    links, rng = judgements.take(judgements.links), settings.rng
    everyone = Sampler([], np.arange(len(bare)), bare.is_other)
    sampler = everyone if len(links) == len(judgements) else None
    sample = sampler.around(links.rows, links.weights, rng) if sampler else labelled(judgements)
    first_stage = FirstStage(None, sample, sampler, None)
    context = learn_context(first_stage, everyone.among, np.ones(len(bare)), None, rng)
    positions = positions_in_network(link_graph(links.rows, links.weights, len(bare)), rng)
    fitted = _placed(bare, positions, np.empty(0), sample.as_judgements())
    context = replace(context, chances=np.full(sample.n_links, 1 / everyone.n_pairs))
    fitted = replace(fitted, context=context, n_groups=settings.n_groups)
    return _with_progress(fitted, judgements, sampler is not None)


def _placed(bare: TypedTable, positions: Array, history: Array, judgements: Judgements) -> Fitted:
    names = [f"axis {at + 1}" for at in range(positions.shape[1])]
    table = type_frame(pd.DataFrame(positions, bare.ids, names)).learn()
    geometry, objective = by_distance(positions), history[-1] if len(history) else np.nan
    figures = 0.0, geometry.reach, objective, history, np.ones(1)
    return Fitted(geometry, replace(table, is_other=bare.is_other), *figures, judgements=judgements)


def _by_likelihood(
    table: TypedTable,
    judgements: Judgements,
    links_only: bool,
    settings: Settings,
    last: Fitted | None,
) -> Fitted:
    """Unless only links are given, items that no judgement names have no say, even in scaling."""
    judgements = judgements.normalised()
    if links_only:
        used, chances = rows_to_read(judgements.rows, len(table), settings.rng)
    else:
        used, chances = renumbered(judgements.rows)[0], np.ones(len(table))
    places = np.zeros(len(table), int)
    places[used] = np.arange(len(used))
    local = replace(judgements, rows=places[judgements.rows])
    table, rows = learn_columns(table, used)
    if last is not None and last.table.names != table.names:
        raise ValueError("warm_start=True needs the features to be as in the last fit.")
    if last is not None and isinstance(last.geometry, LinkGeometry):
        learned = learn_links(rows, local, settings, chances[used], last.geometry, last.alpha)
    else:
        learned = learn_links(rows, local, settings, chances[used])
    if links_only:
        sample = learned.first_stage.sample
        judgements = sample._replace(pairs=used[sample.pairs]).as_judgements()
    fitted = _kept(_on_all_rows(learned, used, len(table)), table, judgements, settings)
    if judgements.links is None:
        return fitted
    settings.progress.set_description("weighing the known links")
    sorted_up_to = _sorted_up_to(fitted.scene(table), judgements.rows[judgements.links])
    rivals = replace(fitted, context=Context(sorted_up_to=sorted_up_to)).scene(table).rivals
    context = learn_context(learned.first_stage, used, chances, rivals, settings.rng)
    context = replace(context, sorted_up_to=sorted_up_to)
    if settings.n_groups or (settings.n_groups is None and context.network):
        context = _with_chances(context, learned, rows, settings.rng)
    return replace(fitted, context=context, n_groups=settings.n_groups)


def _sorted_up_to(scene: Scene, links: Array) -> int:
    """The larger the tables, the more matches sorting misses, so its test holds only so far."""
    table = scene.table
    if table.is_other is None or len(table.side(0)) * len(table.side(1)) <= _FEW_PAIRS:
        return 0
    return 2 * len(table) * scene.rivals_by(SortedRivals).serve(links)


def _with_chances(
    context: Context, learned: LinkFit, rows: TypedTable, rng: np.random.Generator
) -> Context:
    by_columns, sample, sampler, _ = learned.first_stage
    sampler = sampler or Sampler([], np.arange(len(rows)), rows.is_other)
    random = sampler.among[sampler.at_random(_PAIRS_FOR_TOTAL, rng)]
    pairs, own = np.vstack([sample.pairs[: sample.n_links], random]), learned.geometry.terms.own
    assert by_columns is not None
    terms = np.full(pairs.shape, np.nan) if own is None else own[pairs]
    chances = expit(learned.geometry.log_odds(by_columns(pairs), terms))
    of_links = chances[: sample.n_links].astype(np.float32).clip(1e-30)
    # A few pairs may hold most of the total, and the links are those that chance would miss.
    times = 1 if sampler.chances is None else (1 / sampler.chances[random]).prod(axis=1)
    total = max(np.mean(chances[sample.n_links :] * times) * sampler.n_pairs, of_links.sum())
    return replace(context, chances=of_links, total=float(total))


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
