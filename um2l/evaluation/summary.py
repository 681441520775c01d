"""What a fitted model found, in plain words. The terminal summary and the report share them."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from um2l.estimators.review.review import POPULARITY_DRIVES, main_columns, review_of
from um2l.estimators.review.sentences import listed
from um2l.evaluation.pictures import column_shares, held_out_of, held_out_rows
from um2l.fitting.geometry.link import LinkGeometry

# The threshold is half of the likeliest pairs' chance.
_PLAINLY_A_SAMPLE = 0.25
_MEANINGS = {
    "ten likeliest": "Of the ten likeliest links for a new item, how many are known to be right",
    "likeliest match": "How often the likeliest match for a new item is the right one",
    "likeliest pairs": "Of ten top-rated pairs with a new item, how many are links",
    "balanced accuracy": "How often a new item gets its right class, all classes counting alike",
    "accuracy": "How often an item is given its right class",
    "link AUC": "How often a linked pair comes out likelier than an unlinked one",
    "triplets right": "How often a triplet with a new item comes out right",
}
_OUT_OF_TEN = ("ten likeliest", "likeliest pairs")


@dataclass(frozen=True)
class Reason:
    """A row of `reasons_`. `columns` has its main columns' shares of its importance."""

    number: int  # from 1
    kind: str
    share: float
    confirmed: bool
    sentence: str
    columns: dict[str, float]

    @property
    def main(self) -> list[str]:
        return list(self.columns)


@dataclass(frozen=True)
class Score:
    """One method's held-out score, from 0 to 1: the mean, each fold's, and the mean in words."""

    method: str
    value: float
    folds: list[float]
    text: str


@dataclass(frozen=True)
class Summary:
    """Everything that is said about a model in words."""

    headline: str
    learned_from: str
    reasons: list[Reason]
    important: dict[str, float]  # each main column's share of all the importance
    unused: list[str]
    measure: str
    meaning: str
    scores: list[Score]
    n_tested: int
    verdict: str
    is_trusted: bool
    method: str
    notes: list[str]


def summary_of(model: Any) -> Summary:
    """Put a fitted model into words."""
    review, held_out = review_of(model), held_out_of(model)
    reasons, measure = list(_reasons(model)), held_out["measure"] if held_out else ""
    importances = pd.Series(np.nansum(review.importances, axis=0), model.table_.names)
    used = {name for reason in reasons for name in reason.columns}
    has_features = model.fitted_.context.has_features
    meaning = _MEANINGS.get(measure, "")
    scores = [
        Score(
            method,
            mean := fmean(folds),
            folds,
            f"{10 * mean:.1f}" if measure in _OUT_OF_TEN else f"{mean:.1%}",
        )
        for method, folds in held_out_rows(model).items()
    ]
    return Summary(
        headline=_headline(reasons, bool(held_out)),
        learned_from=model.metadata_.get("learned_from", f"{len(importances):,} columns"),
        reasons=reasons,
        important={
            name: importances[name] / importances.sum() for name in main_columns(importances)
        },
        unused=[name for name in importances.index if has_features and name not in used],
        measure=measure,
        meaning=meaning if has_features else meaning.replace("a new item", "an item"),
        scores=scores,
        n_tested=held_out["n_tested"] if held_out else 0,
        verdict=_verdict(held_out, review.popularity),
        is_trusted=bool(held_out and held_out["model_is"]["chance"] == "better"),
        method="link likelihood"
        if model.fitted_.is_likelihood
        else f"{model.similarity} similarity, {model.solver} solver",
        notes=[
            *_notes_on_links(model),
            *model.metadata_.get("notes", []),
            *review.notes,
            *model.encoding_notes_,
        ],
    )


def _reasons(model: Any) -> Iterator[Reason]:
    of_groups = model.importances_.iloc[model.n_metrics_ :].fillna(0)
    shares = pd.concat([column_shares(model), of_groups.div(of_groups.sum(axis=1), axis=0)])
    for number, kind, share, confirmed, sentence in model.reasons_.itertuples():
        columns = shares.iloc[number]
        main = main_columns(columns) if model.fitted_.context.has_features else []
        yield Reason(number + 1, kind, share, confirmed, sentence, columns[main].to_dict())


def _headline(reasons: list[Reason], is_tested: bool) -> str:
    count, n_confirmed = len(reasons), sum(reason.confirmed for reason in reasons)
    found = "One reason for being alike" if count == 1 else f"{count} reasons for being alike"
    if not is_tested or n_confirmed == count:
        return found
    return f"{found}, {f'{n_confirmed} of them confirmed' if n_confirmed else 'unconfirmed'}"


def _notes_on_links(model: Any) -> Iterator[str]:
    """What the link likelihood found besides the reasons."""
    fitted, names = model.fitted_, model.table_.names
    if not isinstance(fitted.geometry, LinkGeometry):
        return
    if fitted.geometry.terms.is_used:
        weights = pd.Series(fitted.geometry.popularity_weights(len(names)), names)
        columns = main_columns(weights / (weights.sum() or 1))
        follows = f". That goes with {listed(columns, 4)}" if columns else ""
        yield f"Popularity counts too: some items are linked more, whatever the reason{follows}."
    if getattr(model, "threshold_", 1) < _PLAINLY_A_SAMPLE and fitted.is_links_only:
        yield (
            f"Even the likeliest pairs are listed only about {2 * model.threshold_:.2g} of the "
            "time, so the links look like a sample. A probability is that of being listed, and a "
            f"pair is called linked from {model.threshold_:.2g}."
        )


def _verdict(held_out: dict[str, Any] | None, popularity: float) -> str:
    if not held_out:
        return "This model was not tested on unseen items, so treat what it found as a guess."
    model_is = held_out["model_is"]
    if model_is["chance"] != "better":
        return (
            "Do not rely on this model: on unseen items it is not clearly better than guessing. "
            "Other columns, or more examples, may help."
        )
    verdict = "The model is clearly better than guessing."
    if "euclidean" in model_is:
        than = {"better": "and than", "unclear": "but not than", "worse": "but worse than"}
        verdict = (
            f"The model is clearly better than guessing, {than[model_is['euclidean']]} plain "
            "likeness, which needs no learning and counts all columns alike."
        )
    if popularity > POPULARITY_DRIVES:
        verdict += (
            " Popularity drives these links: who is linked a lot counts more than who is alike."
        )
    return verdict
