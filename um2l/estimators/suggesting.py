"""The likeliest links that are not known yet, as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from tqdm import tqdm

from um2l.columns.table import TypedTable
from um2l.fitting.calibration import Calibration
from um2l.fitting.finding.finder import Partners, ranked
from um2l.fitting.fitted import Fitted
from um2l.kernels.arrays import Array, spans
from um2l.kernels.threads import use_threads

_QUERIES_AT_ONCE = 2000


def suggestions(
    model: Any, table: TypedTable, asked: Array, count: int, one_to_one: bool, linked: bool
) -> Iterator[pd.DataFrame]:
    """For the `asked` rows of `table`, by a fitted `UM2LPairs`."""
    fitted: Fitted = model.fitted_
    scene = fitted.scene(table) if fitted.is_likelihood else None
    is_free, queries = np.ones(len(table), bool), asked
    if one_to_one:  # who gets a partner depends on all who want it
        is_free = ~_have_links(fitted, table)
        queries = table.side(0)[is_free[table.side(0)]]
    slope, shift, *_ = model.calibration_
    least = -np.inf
    if linked:
        least = (logit(model.threshold_) - shift) / slope if scene else -model.threshold_
    if not scene:
        blocks = _nearest(fitted, table, queries, count)
    elif linked:
        blocks = scene.links(queries, count, is_free, least)
    else:
        blocks = scene.likeliest(queries, count, is_free)

    def found() -> Iterator[tuple[Array, Array]]:
        with tqdm(total=len(queries), unit=" items", disable=not model.verbose, leave=False) as bar:
            while True:
                with use_threads(model.n_jobs):  # not across a yield, when the caller has the say
                    if (block := next(blocks, None)) is None:
                        return
                bar.update(len(block.queries))
                scores = block.scores[block.is_found]
                yield block.pairs[scores >= least], scores[scores >= least]

    answers = found()
    if one_to_one:
        pairs, scores = map(np.concatenate, zip(*answers, strict=True))
        chosen = _assigned(pairs, scores, ~is_free)
        chosen &= np.isin(pairs[:, : 1 + (table.is_other is None)], asked).any(axis=1)
        answers = iter([(pairs[chosen], scores[chosen])])
    for pairs, scores in answers:
        names = table.item_names
        answer = {
            "item": np.asarray(names[pairs[:, 0]]),
            "candidate": np.asarray(names[pairs[:, 1]]),
        }
        with use_threads(model.n_jobs):
            if scene:
                answer["probability"] = expit(slope * scores + shift)
                answer["reason"] = scene.reasons(pairs)
            else:
                answer["probability"] = Calibration(*model.calibration_).probability(-scores)
                answer["reason"] = (
                    fitted.geometry.closest(table, pairs)[1] if len(pairs) else pairs[:, 0]
                )
            if scene and fitted.context.network:
                answer["network"] = scene.network_phrases(pairs)
        yield pd.DataFrame(answer)


def likeliest(fitted: Fitted, table: TypedTable, queries: Array, count: int) -> Iterator[Partners]:
    if fitted.is_likelihood:
        return fitted.scene(table).likeliest(queries, count, np.ones(len(table), bool))
    return _nearest(fitted, table, queries, count)


def _nearest(fitted: Fitted, table: TypedTable, queries: Array, count: int) -> Iterator[Partners]:
    """Under the margin objective, the nearest items are the likeliest."""
    training, search = (
        fitted.positions_of(table, may_differ=True),
        fitted.geometry.search_among(table),
    )

    def score(pairs: Array) -> Array:
        distances = fitted.geometry.closest(table, pairs)[0]
        return np.where(fitted.given_pairs.include(training[pairs]), -np.inf, -distances)

    for block in spans(len(queries), _QUERIES_AT_ONCE):
        room = min(
            count + int(fitted.given_pairs.counts[training[queries[block]]].max()), len(table) - 1
        )
        near = search.nearest(queries[block], room, list(range(len(fitted.reason_shares))))[1]
        yield ranked(queries[block], near, count, score)


def _have_links(fitted: Fitted, table: TypedTable) -> Array:
    return np.isin(
        fitted.positions_of(table, may_differ=True), fitted.given.rows[fitted.given.links]
    )


def _assigned(pairs: Array, scores: Array, is_taken: Array) -> Array:
    """Which pairs are taken if the likeliest come first, and no item is in two."""
    chosen, taken = np.zeros(len(pairs), bool), is_taken.tolist()
    order = np.argsort(-scores, kind="stable")
    for block in spans(len(order), 2**16):
        for at, (first, second) in zip(order[block], pairs[order[block]].tolist(), strict=True):
            if not (taken[first] or taken[second]):
                chosen[at] = taken[first] = taken[second] = True
    return chosen
