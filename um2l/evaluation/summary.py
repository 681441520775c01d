"""What a fitted model found, in plain words. The terminal summary and the report share them."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import pandas as pd

from um2l.evaluation.pictures import column_shares, held_out_rows, main_columns
from um2l.fitting.geometry.link import LinkGeometry

# The threshold is half of the likeliest pairs' chance.
_PLAINLY_A_SAMPLE = 0.25
_MEANINGS = {
    "accuracy": "How often an item is given its right class",
    "link AUC": "How often a linked pair comes out likelier than an unlinked one",
    "triplets right": "How often the closer item of a triplet does come out closer",
}


@dataclass(frozen=True)
class Reason:
    """One metric. `columns` has the share of each column that matters to it, largest first."""

    number: int  # from 1
    share: float
    columns: dict[str, float]

    @property
    def main(self) -> list[str]:
        """The columns' names."""
        return list(self.columns)

    @property
    def title(self) -> str:
        """The columns that make up most of it."""
        return listed(self.main, 4)

    @property
    def make_up(self) -> str:
        """The same columns, with their shares."""
        return listed([f"{name} ({self.columns[name]:.0%})" for name in self.main], 4)


@dataclass(frozen=True)
class Score:
    """One method's held-out score: the mean, and each fold's."""

    method: str
    value: float
    folds: list[float]

    @property
    def text(self) -> str:
        """The mean as a percentage."""
        return f"{self.value:.1%}"


@dataclass(frozen=True)
class Summary:
    """Everything that is said about a model in words."""

    headline: str
    learned_from: str
    reasons: list[Reason]
    unused: list[str]
    measure: str
    meaning: str
    scores: list[Score]
    verdict: str
    is_trusted: bool
    method: str
    notes: list[str]


def summary_of(model: Any) -> Summary:
    """Put a fitted model into words."""
    shares = column_shares(model)
    reasons = []
    for index, share in enumerate(model.reason_shares_):
        columns = shares.iloc[index]
        reasons.append(Reason(index + 1, float(share), columns[main_columns(columns)].to_dict()))
    held_out = model.metadata_.get("held_out")
    measure = held_out["measure"] if held_out else ""
    is_trusted = bool(held_out) and held_out["model_is"]["chance"] == "better"
    count = "One reason" if len(reasons) == 1 else f"{len(reasons)} reasons"
    return Summary(
        headline=f"{count} for being alike"
        + (", unconfirmed" if held_out and not is_trusted else ""),
        learned_from=model.metadata_.get("learned_from", f"{shares.shape[1]:,} columns"),
        reasons=reasons,
        unused=[name for name in shares if not any(name in r.columns for r in reasons)],
        measure=measure,
        meaning=_MEANINGS.get(measure, ""),
        scores=[
            Score(method, fmean(folds), folds) for method, folds in held_out_rows(model).items()
        ],
        verdict=_verdict(held_out, model),
        is_trusted=is_trusted,
        method="link likelihood"
        if model.fitted_.is_likelihood
        else f"{model.similarity} similarity, {model.solver} solver",
        notes=[*_notes_on_links(model), *model.metadata_.get("notes", []), *model.encoding_notes_],
    )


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
    if getattr(model, "threshold_", 1) < _PLAINLY_A_SAMPLE and fitted.progress.links_only:
        yield (
            f"Even the likeliest pairs are listed only about {2 * model.threshold_:.2g} of the "
            "time, so the links look like a sample. A probability is that of being listed, and a "
            f"pair is called linked from {model.threshold_:.2g}."
        )


def listed(names: list[str], most: int) -> str:
    """Join names as in "a, b and c", or "a, b and 5 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "no column"


def _verdict(held_out: dict[str, Any] | None, model: Any) -> str:
    if not held_out:
        return "This model was not tested on unseen items, so treat what it found as a guess."
    model_is = held_out["model_is"]
    if model_is["chance"] != "better":
        return (
            "Do not rely on this model: on unseen items it is not clearly better than guessing. "
            "Other columns, or more examples, may help."
        )
    if model.n_metrics == 1:
        several = "One metric was asked for, so several were not tried."
    elif model.n_metrics_ == 1:
        several = "Several metrics do not help here: one describes these data."
    elif model_is["one_metric"] == "better":
        several = "Several metrics help here: on unseen items they clearly beat a single one."
    elif fmean(held_out["folds"]["model"]) > fmean(held_out["folds"]["one_metric"]) + 0.02:
        several = (
            "Several metrics may help here: they lead a single one on unseen items, but the tests "
            "vary too much to be sure."
        )
    else:
        than = "better" if model_is["one_metric"] == "worse" else "about as well"
        several = (
            f"Several metrics do not help here: a single one does {than} on unseen items, so do "
            "not read much into the split into reasons."
        )
    euclidean = {
        "better": "is clearly better than",
        "unclear": "is not clearly better than",
        "worse": "is worse than",
    }[model_is["euclidean"]]
    return f"{several} The model {euclidean} Euclidean distance, which counts all columns alike."
