"""For some stored items: who is most like each, its known and its suggested links, and why."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from um2l.estimators.evidence import evidence_of
from um2l.estimators.inputs import locate
from um2l.fitting.context.network import adjacency
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import use_threads
from um2l.model.judgements import Judgements

LISTED = 5
#: The items share so many known links, within these limits for each.
_KNOWN, _FEWEST_KNOWN, _MOST_KNOWN = 40_000, 5, 300
_CANDIDATES, _PAIRS_AT_ONCE = 30, 10_000
_MOST_BARS, _LEAST_BAR, _DECIMALS = 6, 0.05, 2
_REST = "everything else"
_PARTS = {
    "popularity": "how much each is linked in general",
    "rival matches": "their other possible matches",
    "known links": "their other links",
    "calibration": "how sure the model can be",
}


class Why(NamedTuple):
    """`bars` are the parts of the log odds, which count from those of a typical pair."""

    reason: int
    alike_in: str
    apart_in: str
    network: str
    probability: float | None
    bars: list[tuple[str, float]]


@dataclass
class Listing:
    """The others of one item, by position and the best first. `known` may hold only some."""

    n_known: int
    alike: dict[int, Why] = field(default_factory=dict)
    suggested: dict[int, Why] = field(default_factory=dict)
    known: dict[int, Why] = field(default_factory=dict)


def listings_of(model: Any, asked: Array) -> dict[int, Listing]:
    """For the items at these positions, of either table."""
    with use_threads(model.n_jobs):
        lists = {"alike": _nearest(model, asked, LISTED)}
        counts = np.zeros(len(asked), int)
        if has_links(model):
            lists["suggested"] = _suggested(model, asked)
            lists["known"], counts = _known(model, asked)
        pairs = _in_order(model, np.vstack(list(lists.values())))
        distinct, places = np.unique(pairs, axis=0, return_inverse=True)
        whys = _whys(model, distinct) if len(distinct) else []
    listings = {item: Listing(n) for item, n in zip(asked.tolist(), counts.tolist(), strict=True)}
    answers = (whys[at] for at in places)
    for name, listed in lists.items():
        found = [(item, other, next(answers)) for item, other in listed.tolist()]
        if name == "known":
            found.sort(key=lambda each: -(each[2].probability or 0))
        for item, other, why in found:
            getattr(listings[item], name)[other] = why
    return listings


def has_links(model: Any) -> bool:
    return hasattr(model, "suggest")


def typical_log_odds(model: Any) -> float | None:
    """Where the bars start; None if the model has none."""
    if not (has_links(model) and model.fitted_.is_likelihood):
        return None
    return float(_evidence(model, np.array([[0, len(model.table_) - 1]]))["start", ""].iloc[0])


def _in_order(model: Any, pairs: Array) -> Array:
    """The first table's item first, as the model wants it."""
    is_other = model.table_.is_other
    if is_other is None:
        return np.sort(pairs, axis=1)
    return np.where(is_other[pairs[:, :1]], pairs[:, ::-1], pairs)


def _nearest(model: Any, asked: Array, count: int) -> Array:
    fitted, table, found = model.fitted_, model.table_, [np.empty((0, 2), int)]
    is_two = table.is_other is not None
    for side in range(1 + is_two):
        queries = asked[np.isin(asked, table.side(side))]
        room = min(count, len(table.side(1 - side)) - (not is_two))
        if len(queries) and room:
            search = (
                fitted.geometry.search_among(replace(table, is_other=~table.is_other))
                if side
                else fitted.item_search
            )
            near = search.nearest(queries, room, list(range(model.n_metrics_)))[1]
            found.append(np.column_stack([queries.repeat(room), near.ravel()]))
    return np.vstack(found)


def _suggested(model: Any, asked: Array) -> Array:
    table = model.table_
    is_first = np.isin(asked, table.side(0))
    named = model.suggest(table.item_names[asked[is_first]], LISTED)[["item", "candidate"]]
    pairs = locate(named.to_numpy(), table) if len(named) else np.empty((0, 2), int)
    if is_first.all():
        return pairs
    # The model suggests for the first table. The other's items choose among those that it
    # suggested them to, and their nearest.
    back = pairs[np.isin(pairs[:, 1], asked), ::-1]
    back = np.unique(np.vstack([back, _nearest(model, asked[~is_first], _CANDIDATES)]), axis=0)
    back = back[~model.fitted_.given_pairs.include(back)]
    if len(back):
        back = back[np.argsort(-_probabilities(model, back[:, ::-1]), kind="stable")]
    return np.vstack([pairs, _first_of_each(back, LISTED)])


def _known(model: Any, asked: Array) -> tuple[Array, Array]:
    given = model.fitted_.judgements
    links = np.empty((0, 2), int) if given is None else given.rows[given.links]
    graph = adjacency(links, len(model.table_))[asked]
    rows, others = graph.nonzero()
    counts, limits = np.diff(graph.indptr), range(_FEWEST_KNOWN, _MOST_KNOWN + 1)
    most = max((n for n in limits if counts.clip(max=n).sum() <= _KNOWN), default=_FEWEST_KNOWN)
    return _first_of_each(np.column_stack([asked[rows], others]), most), counts


def _first_of_each(pairs: Array, count: int) -> Array:
    return np.asarray(pd.DataFrame(pairs).groupby(0).head(count))


def _probabilities(model: Any, pairs: Array) -> Array:
    return np.asarray(model.predict_proba(Judgements.of(pairs))[:, 1])


def _whys(model: Any, pairs: Array) -> list[Why]:
    told = model.explain(Judgements.of(pairs))
    told = told.reindex(columns=["reason", "alike_in", "apart_in", "network"], fill_value="")
    told["probability"] = _probabilities(model, pairs) if has_links(model) else None
    bars: list[list[tuple[str, float]]] = [[]] * len(pairs)
    if has_links(model) and model.fitted_.is_likelihood:
        blocks = spans(len(pairs), _PAIRS_AT_ONCE)
        bars = [each for block in blocks for each in _bars(_evidence(model, pairs[block]))]
    return list(map(Why._make, told.assign(bars=bars).itertuples(index=False)))


def _evidence(model: Any, pairs: Array) -> pd.DataFrame:
    return evidence_of(model.fitted_.scene(model.table_), pairs, model.calibration_)


def _bars(evidence: pd.DataFrame) -> list[list[tuple[str, float]]]:
    """A column's parts in all reasons as one. The small parts, and the rounding, are the rest."""
    evidence = evidence.drop(columns="start", level="part")
    labels = [columns or _PARTS[part] for part, columns in evidence.columns]
    parts = evidence.T.groupby(np.array(labels, object), sort=False).sum().T
    values, names = parts.to_numpy(), parts.columns.tolist()
    largest = np.sort(np.argsort(-np.abs(values), axis=1)[:, :_MOST_BARS], axis=1)
    sizes = np.take_along_axis(values, largest, axis=1).round(_DECIMALS)
    sizes[np.abs(sizes) < _LEAST_BAR] = 0
    rests = (values.sum(axis=1) - sizes.sum(axis=1)).round(_DECIMALS)
    found = []
    for places, own, rest in zip(largest.tolist(), sizes.tolist(), rests.tolist(), strict=True):
        bars = sorted(zip((names[at] for at in places), own, strict=True), key=lambda bar: -bar[1])
        found.append([bar for bar in [*bars, (_REST, rest)] if bar[1]])
    return found
