"""A claim with its rule, and the summaries of the scores that rules look at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from um2l.comparing import compare
from um2l.experiments.classification.stopped import compare_unless_stopped
from um2l.experiments.results import Results

REPRODUCED, NOT_REPRODUCED, NOT_TESTABLE = "reproduced", "not reproduced", "not testable"

#: Whether the claim holds, and the numbers that decide it.
Finding = tuple[bool, str]


class NotTestableError(Exception):
    """The run lacks what a rule needs."""


class Verdict(NamedTuple):
    outcome: str
    reason: str


@dataclass(frozen=True)
class Claim:
    """Without a `test`, the `rule` says why none can be made."""

    source: str
    statement: str
    rule: str
    test: Callable[[Results], Finding] | None = None

    def judge(self, results: Results) -> Verdict:
        if self.test is None:
            return Verdict(NOT_TESTABLE, self.rule)
        try:
            holds, evidence = self.test(results)
        except NotTestableError as lack:
            return Verdict(NOT_TESTABLE, str(lack))
        return Verdict(REPRODUCED if holds else NOT_REPRODUCED, f"{self.rule} Found: {evidence}.")


def summary(
    results: Results,
    measure: str,
    methods: Sequence[str],
    datasets: Iterable[str] | None = None,
    statistic: str = "mean",
) -> pd.DataFrame:
    """A row for each data set and a column for each method, over the seeds that they share.

    As in the tables, a cell is missing if any of its seeds is.
    """
    datasets = list(results.datasets if datasets is None else datasets)
    scores = results.scores[results.scores["measure"] == measure]
    for names, column in (methods, "method"), (datasets, "dataset"):
        if lacking := [name for name in names if name not in set(scores[column])]:
            raise NotTestableError(f"This run has no {measure} for {', '.join(lacking)}.")
    if not methods or not datasets:
        raise NotTestableError("This run has none of the methods or data sets in question.")
    seeds = results.seeds(methods)
    if statistic != "mean" and len(seeds) < 2:
        raise NotTestableError("It takes several seeds to tell a difference from chance.")
    cells = scores[scores["seed"].isin(seeds)].groupby(["dataset", "method"])["value"]
    values = cells.agg(lambda column: column.agg(statistic, skipna=False))
    return values.unstack().reindex(index=datasets, columns=list(methods))


def by_seed(
    results: Results, measure: str, methods: Sequence[str], datasets: Iterable[str] | None = None
) -> pd.DataFrame:
    """Like `summary`, but with a row for each data set and each seed that it was drawn with."""
    datasets = summary(results, measure, methods, datasets, "std").index  # or it is not testable
    scores = results.scores[results.scores["measure"] == measure]
    values = scores.pivot(index=["dataset", "seed"], columns="method", values="value")
    rows = pd.MultiIndex.from_product([datasets, results.seeds(methods)], names=values.index.names)
    drawn = pd.MultiIndex.from_frame(results.scores[["dataset", "seed"]])
    return values.reindex(index=rows[rows.isin(drawn)], columns=list(methods))


def outcomes(scores: pd.DataFrame, ours: str, rivals: Sequence[str]) -> pd.DataFrame:
    """The one test on `by_seed`'s scores, higher being better: a row a set, a column a rival."""
    return pd.DataFrame.from_dict(
        {
            dataset: {rival: compare_unless_stopped(rows[ours], rows[rival]) for rival in rivals}
            for dataset, rows in scores.groupby("dataset", sort=False)
        },
        orient="index",
    )


def beats_all(scores: pd.DataFrame, ours: str, rivals: Sequence[str]) -> bool:
    """The same test, on each seed's mean over the data sets."""
    means = scores.groupby("seed").mean(skipna=False)
    return all(compare(means[ours], means[rival]) == "better" for rival in rivals)


def published(results: Results, measure: str, statistic: str = "mean") -> pd.DataFrame:
    """Like `summary`, for those of the run's data sets that the paper has numbers for."""
    numbers = results.published[results.published["measure"] == measure]
    table = numbers.pivot(index="dataset", columns="method", values=statistic)
    theirs = {name: entry.get("published_as", name) for name, entry in results.datasets.items()}
    rows = {name: table.loc[their] for name, their in theirs.items() if their in table.index}
    if not rows:
        raise NotTestableError("This run has none of the published data sets.")
    return pd.DataFrame(rows).T


def in_most(holds: pd.Series, unit: str) -> Finding:
    return 2 * holds.sum() > len(holds), f"{holds.sum()} of {len(holds)} {unit}"


def on_all(results: Results, holds: pd.Series) -> Finding:
    """`holds` has a truth value for each data set."""
    exceptions = ", ".join(results.datasets[name]["title"] for name in holds.index[~holds])
    evidence = f"{holds.sum()} of {len(holds)} data sets"
    return bool(holds.all()), f"{evidence}; not {exceptions}" if exceptions else evidence


def listed(results: Results, values: pd.Series, digits: int = 3) -> str:
    """Values by the printed name of their method or data set."""
    names = {name: entry["title"] for name, entry in results.datasets.items()}
    names |= {name: results.label(name) for name in results.methods}
    return ", ".join(
        f"{names.get(name, name)} {'N/A' if pd.isna(value) else f'{value:.{digits}f}'}"
        for name, value in values.items()
    )
