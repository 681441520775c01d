"""Tables with a row for each data set, where sets differ in their seeds and their measures."""

from dataclasses import replace
from typing import Literal

import pandas as pd

from um2l.experiments.links.pooling import totals
from um2l.experiments.results import Results
from um2l.experiments.table import Table


def by_split(
    results: Results, measure: str, caption: str, best: Literal["max"] | None, digits: int = 3
) -> Table:
    means, deviations = (summary(results, measure, statistic) for statistic in ("mean", "std"))
    caption += f" Mean and standard deviation. {splits(results, means.index)}"
    return Table(caption, titled(results, means), titled(results, deviations), best, digits)


def summary(results: Results, measure: str, statistic: str) -> pd.DataFrame:
    scores = results.scores[results.scores["measure"] == measure]
    cells = scores.groupby(["dataset", "method"])["value"].agg(statistic).unstack()
    return cells.reindex_like(totals(results, measure))


def titled(results: Results, cells: pd.DataFrame) -> pd.DataFrame:
    labels = {name: results.label(name) for name in results.methods}
    return cells.rename(index=results.title, columns=labels).rename_axis("Data set")


def splits(results: Results, datasets: pd.Index) -> str:
    """Which seeds ran, naming the data sets that had others than most."""
    seeds = results.scores.groupby("dataset")["seed"].agg(["min", "max"]).loc[datasets]
    spans = pd.Series(
        {name: f"{a} to {b}" if a < b else f"{a}" for name, a, b in seeds.itertuples()}
    )
    usual = spans.mode()[0]
    others = [f"; {results.title(name)}: {span}" for name, span in spans[spans != usual].items()]
    return f"Seeds: {usual}{''.join(others)}."


def with_published(results: Results, measure: str, table: Table) -> Table:
    """With a column for each published method that has a figure for one of the table's rows."""
    rows = results.published[results.published["measure"] == measure]
    rows = rows[rows["dataset"].isin(list(results.datasets))]
    theirs = titled(results, rows.pivot(index="dataset", columns="method", values="mean"))
    means = table.means.join(theirs[rows["method"].unique()].add_suffix(" (published)"))
    return replace(table, means=means, deviations=table.deviations.reindex_like(means))
