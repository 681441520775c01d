"""A fit of the link likelihood, from a typed table and judgements to a `LinkGeometry`."""

import warnings
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from um2l.columns.table import TypedTable
from um2l.comparisons.base import BLANK, Comparer
from um2l.comparisons.categories import CategoryComparer
from um2l.comparisons.cells import Cells
from um2l.comparisons.choosing import comparers_for
from um2l.comparisons.chosen import ComparisonList
from um2l.fitting.context.learning import FirstStage
from um2l.fitting.finishing import warn_of_strong_alpha
from um2l.fitting.geometry.link import ItemTerms, LinkGeometry
from um2l.fitting.geometry.link_costs import usual_costs
from um2l.fitting.geometry.link_items import LinkItems
from um2l.fitting.links.blanks import with_blank_costs
from um2l.fitting.links.coverage import covered_items
from um2l.fitting.links.design import Design, Trait, traits_for
from um2l.fitting.links.learned import learned_comparers
from um2l.fitting.links.new_items import curves_for_new_items
from um2l.fitting.links.popularity import Popularity
from um2l.fitting.links.pruning import NEGLIGIBLE
from um2l.fitting.links.sampling import Sample, Sampler, labelled
from um2l.fitting.links.search import ReasonSearch, trimmed
from um2l.fitting.links.views import link_graph
from um2l.fitting.scaling import is_normalised
from um2l.fitting.settings import Settings
from um2l.kernels.arrays import Array
from um2l.kernels.sharing import for_each
from um2l.model.judgements import Judgements
from um2l.model.likelihood import PairLikelihood, TripletLikelihood
from um2l.model.reasons import Reasons
from um2l.solvers.base import Budget
from um2l.solvers.lbfgs import Minimum

#: The search reads at most so many pairs, and five for each link where it drew the non-links.
_MOST_SEARCHED, _SEARCHED_PER_LINK = 48_000, 5
#: So many pairs are enough to measure a comparison's scale.
_PROBED = 8_000
_TRIAL_ITERATIONS = 60
_PROFILE_AXES = 64
_NOISE = "Being alike in the columns tells links no better than chance, so the reason is a guess."


class LinkFit(NamedTuple):
    """`objective` and its `history` are means over the sample, to which `alpha` applies."""

    geometry: LinkGeometry
    first_stage: FirstStage
    alpha: float
    objective: float
    history: Array
    converged: bool
    shares: Array


def learn_links(
    table: TypedTable,
    judgements: Judgements,
    settings: Settings,
    chances: Array,
    last: LinkGeometry | None = None,
    last_alpha: float | None = None,
) -> LinkFit:
    """Every row of `table` takes part, and had one of the `chances` to be in it.

    If all pairs are links, all other pairs are non-links.
    """
    cells, rng, pairs = Cells(table), settings.rng, judgements.as_pairs()
    links, weights = pairs.rows[pairs.links], pairs.weights[pairs.links]
    links_only, standardize = len(links) == len(pairs), _standardizes(cells, settings)
    comparers, items, traits = _on_offer(cells, pairs, standardize, settings)
    sampler = None
    if links_only:
        holdings = [each.holdings(own) for each, own in zip(comparers, items, strict=True)]
        covered = covered_items(links, chances, [trait.design for trait in traits])
        held = [each for each in holdings if each is not None]
        sampler = Sampler(held, covered, table.is_other, chances)
    sample = sampler.around(links, weights, rng) if sampler else labelled(pairs)
    probe = sample.thinned(_PROBED, rng)
    design = Design.of(comparers, items, probe)
    if not len(design.comparisons):
        raise ValueError("Every feature is constant, so the items cannot be told apart.")

    settings.progress.set_description("searching for reasons")
    wanted = max(_PROBED, _SEARCHED_PER_LINK * sample.n_links) if links_only else _MOST_SEARCHED
    search = ReasonSearch(
        design.likelihood(sample.thinned(min(wanted, _MOST_SEARCHED), rng)),
        Popularity.none([trait.design for trait in traits], len(table)),
        design.offer(len(table.names)),
        settings.tuning_budget(_TRIAL_ITERATIONS, tol=1e-5),
        rng,
    )
    if last is not None and settings.alpha is not None and settings.alpha < (last_alpha or 0):
        # A weaker penalty lets dropped comparisons return, so only the number of reasons stays.
        settings, last = replace(settings, n_metrics=len(last.reasons)), None
    carried = _carried_over(last, design, settings)
    reasons, is_broad = _searched(search, settings) if carried is None else (carried, False)

    settings.progress.set_description("fitting")
    is_used, offer = reasons.weights.any(axis=0), search.offer
    is_ordinal = judgements.links is None and len(reasons) == 1  # triplets cannot weigh several
    if is_ordinal:  # their own likelihood may prefer a column's plain difference
        is_used |= offer.basic & ~offer.is_blank & np.isin(offer.columns, offer.columns[is_used])
    used = np.flatnonzero(is_used)
    design = design.select(used)
    reasons = replace(reasons, parameters=reasons.parameters[..., used])
    search.likelihood = design.likelihood(sample).with_popularity(search.popularity.values)
    total = float(search.likelihood.weights.sum())
    strength = search.strength(reasons, is_broad)
    alpha = last_alpha if settings.alpha is None else settings.alpha
    alpha = strength / total if alpha is None else alpha
    if settings.alpha is None or alpha * total <= strength * (1 + 1e-9):
        strength = alpha * total
    else:  # a stronger penalty drops comparisons, but must not blunt those that stay
        shrunk = search.finished(reasons, alpha * total, settings.budget).reasons
        if shrunk.weights.max() < NEGLIGIBLE:
            warn_of_strong_alpha(settings)
        reasons = reasons.masked(trimmed(shrunk).weights > 0)
    reasons, _, minimum = search.finished(reasons, strength, settings.budget)
    if is_ordinal:
        reasons, minimum = _as_triplets(search, reasons, minimum, strength, settings.budget)
    objective = (minimum.values or [search.likelihood.loss(reasons)])[-1] / total
    if search.is_noise(reasons):
        warnings.warn(_NOISE, stacklevel=5)
    reasons = _floored(reasons, may_drop=is_broad)
    if settings.n_metrics is None:
        reasons = _without_idle(reasons, search.likelihood)

    has_links = np.isin(np.arange(len(table)), links if links_only else pairs.rows)
    terms = _item_terms(search, reasons, traits, has_links, design.unit)
    geometry, shares = _most_used_first(
        replace(geometry_of(design, reasons, terms, probe), standardize=standardize), table, sample
    )
    history = np.array(minimum.values) / total
    cross_fitted = [items[comparers.index(each)] for each in geometry.comparisons.comparers]
    honest = LinkItems(
        geometry.comparisons, geometry.reasons, geometry.terms.effects, cross_fitted, len(table)
    )
    first_stage = FirstStage(honest.by_columns, sample, sampler, _profiles(comparers, traits))
    return LinkFit(geometry, first_stage, alpha, objective, history, minimum.converged, shares)


def _on_offer(
    cells: Cells, pairs: Judgements, standardize: bool, settings: Settings
) -> tuple[list[Comparer], list[Any], list[Trait]]:
    """The comparers, with the items as each prepared them, and the traits of popularity."""
    rng, n_items, is_link = settings.rng, len(cells.table), np.asarray(pairs.links)
    others = (
        rng.integers(n_items, size=(_MOST_SEARCHED, 2)) if is_link.all() else pairs.rows[~is_link]
    )
    comparers = comparers_for(cells, pairs.rows[is_link], others, standardize)
    items = for_each(lambda comparer: comparer.prepare(cells), comparers, n_items)
    traits = traits_for(comparers, items, n_items, rng)
    if settings.rank != "diagonal":
        graph = link_graph(pairs.rows[is_link], pairs.weights[is_link], n_items)
        for comparer, embedded in list(learned_comparers(comparers, items, traits, graph, rng)):
            comparers.append(comparer)
            items.append(embedded)
    return comparers, items, traits


def _profiles(comparers: list[Comparer], traits: list[Trait]) -> Array | None:
    """The leading components of the widest text or numbers, which no link has shaped."""
    wide = [
        trait.components
        for trait in traits
        if trait.components and not isinstance(comparers[trait.owner], CategoryComparer)
    ]
    if not wide:
        return None
    scores = max(wide, key=lambda each: len(each.axes)).scores[:, :_PROFILE_AXES]
    return scores - scores.mean(axis=0)


def _standardizes(cells: Cells, settings: Settings) -> bool:
    if settings.standardize == "auto" and len(cells.numeric):
        return not is_normalised(cells.numbers(cells.numeric), cells.numeric)
    return bool(settings.standardize)


def _searched(search: ReasonSearch, settings: Settings) -> tuple[Reasons, bool]:
    """Of `n_init` searches, the one whose reasons have the least loss for their price."""
    runs = []
    for _ in range(settings.n_init):
        found = search.run(settings.rank != "diagonal", settings.n_metrics)
        runs.append((search.score(found[0]), found, search.popularity))
    _, found, search.popularity = min(runs, key=lambda run: run[0])
    return found


def _as_triplets(
    search: ReasonSearch, reasons: Reasons, minimum: Minimum, strength: float, budget: Budget
) -> tuple[Reasons, Minimum]:
    """Refit by the triplets' own likelihood, if that gains more than its freedom alone would.

    If it does not, their close pairs are links and their far pairs are not, which says more.
    """
    as_pairs, popularity = search.likelihood, search.popularity
    triplets = TripletLikelihood(*(getattr(as_pairs, each.name) for each in fields(as_pairs)))
    search.likelihood = triplets.with_popularity(popularity.values)
    before = search.likelihood.loss(reasons)
    start = search.revived(reasons, np.ones(reasons.weights.shape[1], bool))
    refitted = search.finished(start, strength, budget)
    if before - search.likelihood.loss(refitted.reasons) > np.count_nonzero(reasons.parameters):
        return refitted.reasons, refitted.minimum
    search.likelihood, search.popularity = as_pairs, popularity
    return reasons, minimum


def _carried_over(last: LinkGeometry | None, design: Design, settings: Settings) -> Reasons | None:
    """The last fit's reasons on this one's comparisons, unless one of them has none left."""
    if last is None:
        return None
    if settings.n_metrics not in (None, len(last.reasons)):
        raise ValueError("warm_start=True needs n_metrics to be as in the last fit.")
    place = {key: at for at, key in enumerate(design.comparisons.keys)}
    parameters = np.zeros((*last.reasons.parameters.shape[:2], len(place)))
    for at, key in enumerate(last.comparisons.keys):
        if key in place:
            parameters[..., place[key]] = last.reasons.parameters[..., at] * (
                last.sizes[:, [at]] > 0
            )
    is_whole = parameters.any(axis=(1, 2)).all()
    return design.inward(replace(last.reasons, parameters=parameters)) if is_whole else None


def _floored(reasons: Reasons, may_drop: bool) -> Reasons:
    """Weights that have all but vanished are dropped, or keep a trace that orders the pairs."""
    if may_drop and (reasons.weights.max(axis=1) > NEGLIGIBLE).all():
        return trimmed(reasons)
    parameters, weights = reasons.parameters.copy(), reasons.weights
    parameters[:, 0][(weights > 0) & (weights < NEGLIGIBLE**2)] = NEGLIGIBLE
    return replace(reasons, parameters=parameters)


def _without_idle(reasons: Reasons, likelihood: PairLikelihood) -> Reasons:
    """A reason that accounts for less than two links is the leak under another name."""
    odds = likelihood.steps.odds(reasons)
    counts = (odds / likelihood.total(odds, reasons))[:, : likelihood.n_links].sum(axis=1)
    return reasons.select(np.flatnonzero(counts >= min(2, counts.max())))


def _most_used_first(
    model: LinkGeometry, table: TypedTable, sample: Sample
) -> tuple[LinkGeometry, Array]:
    if len(model.reasons) == 1:
        return model, np.ones(1)
    deciding = model.closest(table, sample.pairs[: sample.n_links])[1]
    usage = np.bincount(deciding, sample.weights[: sample.n_links], len(model.reasons))
    order = np.argsort(-usage, kind="stable")
    ordered = replace(
        model,
        reasons=model.reasons.select(order),
        sizes=model.sizes[order],
        usual=model.usual[order],
    )
    return ordered, usage[order] / usage.sum()


def _item_terms(
    search: ReasonSearch, reasons: Reasons, traits: list[Trait], is_known: Array, unit: float
) -> ItemTerms:
    """An item without any link may simply not have been asked, so it counts as a new one."""
    popularity = search.popularity
    effects = [traits[at].effect(coefficients) for at, coefficients in popularity.effects.items()]
    if popularity.shape == np.inf:
        return ItemTerms(effects)
    curves = None
    if not isinstance(search.likelihood, TripletLikelihood):
        curves = curves_for_new_items(search.likelihood, reasons, popularity, unit)
    return ItemTerms(effects, np.where(is_known, popularity.own, np.nan), curves)


def geometry_of(design: Design, reasons: Reasons, terms: ItemTerms, probe: Sample) -> LinkGeometry:
    """Keeps only the comparers that are used, each with its comparison for blanks."""
    used = design.comparisons.select(np.flatnonzero(reasons.weights.any(axis=0)))
    offered = ComparisonList.of(design.comparisons.comparers)
    is_blank = np.array([comparison == BLANK for comparison in offered.comparisons])
    firsts = np.searchsorted(offered.owners, design.comparisons.owners)
    places = firsts + design.comparisons.places
    kept = np.union1d(
        places[reasons.weights.any(axis=0)],
        np.flatnonzero(is_blank & np.isin(offered.owners, used.owners)),
    )

    def widened(values: Array) -> Array:
        wide = np.zeros((*values.shape[:-1], len(offered)))
        wide[..., places] = values
        return wide[..., kept]

    comparisons, outward = offered.select(kept), design.outward(reasons)
    steps = comparisons.steps(design.items, probe.pairs)
    weights = probe.weights / np.where(np.arange(len(probe.pairs)) < probe.n_links, 1, probe.rates)
    outward = replace(outward, parameters=widened(outward.parameters))
    outward = with_blank_costs(outward, comparisons, steps, weights)
    means = steps**2 @ weights / weights.sum()
    deviations = np.sqrt((steps**2 - means[:, None]) ** 2 @ weights / weights.sum())
    owners = np.union1d(comparisons.owners, [effect.owner for effect in terms.effects]).astype(int)
    comparers = [offered.comparers[owner] for owner in owners]
    effects = [
        each._replace(owner=int(np.searchsorted(owners, each.owner))) for each in terms.effects
    ]
    return LinkGeometry(
        ComparisonList(comparers, np.searchsorted(owners, comparisons.owners), comparisons.places),
        outward,
        terms._replace(effects=effects),
        widened(reasons.weights),
        np.array([means, deviations]),
        usual_costs(comparisons, outward, steps, weights),
    )
