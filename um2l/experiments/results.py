"""An experiment's scores beside the published ones, as tables and figures receive them."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from um2l.experiments.table import Table

_PUBLISHED_COLUMNS = ["dataset", "method", "measure", "mean", "deviation"]


@dataclass(frozen=True)
class Results:
    """`datasets` and `methods` describe, by name and in order, the rows and columns to show."""

    scores: pd.DataFrame
    published: pd.DataFrame
    datasets: dict[str, dict[str, Any]]
    methods: dict[str, dict[str, Any]]
    cases: dict[str, Any]

    @classmethod
    def read(cls, scores: Path, published: Path | None, layout: dict[str, Any]) -> Self:
        return cls(
            pd.read_csv(scores),
            pd.read_csv(published) if published else pd.DataFrame(columns=_PUBLISHED_COLUMNS),
            **layout,
        )

    def table(self, function: str, title: str, papers: Sequence[str]) -> Table:
        """The table that the dotted `function` makes. `papers` are the paper's own methods."""
        labels = tuple(self.label(name) for name in self.methods if name in papers)
        return replace(pkgutil.resolve_name(function)(self), title=title, papers=labels)

    def title(self, dataset: str) -> str:
        """The data set's name in print, which always admits to a stand-in."""
        entry = self.datasets[dataset]
        if "stand_in_for" in entry:
            return f"{entry['title']} (stand-in for {entry['stand_in_for']})"
        return entry["title"]

    def label(self, method: str) -> str:
        return self.methods[method].get("label", method)

    def plain_methods(self) -> list[str]:
        """The methods that are not sweeps."""
        return [name for name, method in self.methods.items() if "sweep" not in method]

    def seeds(self, methods: Sequence[str]) -> list[int]:
        """The seeds on which all of `methods` ran."""
        ran = self.scores.groupby("method")["seed"].agg(set)
        return sorted(set.intersection(*ran[list(methods)]))

    def describe_seeds(self, methods: Sequence[str]) -> str:
        seeds = self.seeds(methods)
        if len(seeds) == 1:
            return f"Seed {seeds[0]} only."
        return f"Mean and standard deviation over seeds {seeds[0]} to {seeds[-1]}."

    def compare(
        self,
        measure: str,
        methods: Sequence[str],
        caption: str,
        best: Literal["min", "max"] | None = "min",
        digits: int = 3,
    ) -> Table:
        """A row of our results for each data set, the published row below it, then the means."""
        scores = self.scores[self.scores["seed"].isin(self.seeds(methods))]
        ours = (
            scores[scores["measure"] == measure]
            .groupby(["dataset", "method"])["value"]
            .agg(mean=_mean_of_all, deviation="std")
            .reset_index()
        )
        published = self.published[self.published["measure"] == measure]

        rows, compared = {}, []
        for name, entry in self.datasets.items():
            rows[self.title(name), "ours"] = _row(ours, name, methods)
            theirs = _row(published, entry.get("published_as", name), methods)
            if theirs["mean"].notna().any():
                rows[self.title(name), "published"] = theirs
                compared.append(self.title(name))

        titles = [self.title(name) for name in self.datasets]
        if len(titles) > 1:
            rows["Mean", "ours"] = _mean_row([rows[title, "ours"] for title in titles])
        if len(compared) > 1:
            # Means over different data sets must not stand side by side.
            name = "Mean" if compared == titles else f"Mean of the {len(compared)} published"
            for source in ("ours", "published"):
                rows[name, source] = _mean_row([rows[title, source] for title in compared])

        def frame(statistic: str) -> pd.DataFrame:
            cells = pd.DataFrame({key: row[statistic] for key, row in rows.items()}).T
            cells = cells.rename(columns=self.label).rename_axis(["Data set", "Source"])
            return cells if compared else cells.droplevel("Source")

        caption = f"{caption} {self.describe_seeds(methods)}"
        return Table(caption, frame("mean"), frame("deviation"), best, digits)

    def fit_time(self, methods: Sequence[str] | None = None, note: str = "") -> Table:
        caption = (
            "Processor seconds for one fit, tuning included. Lower is better. The first seed of a "
            f"job also pays for loading, or once for building, the compiled code. {note}"
        )
        methods = methods or self.plain_methods()
        return self.compare("fit_seconds", methods, caption, best=None, digits=2)


def _mean_of_all(values: pd.Series) -> float:
    """Not available unless every seed has a value: a mean of the good seeds would flatter."""
    return values.mean(skipna=False)


def _row(summary: pd.DataFrame, dataset: str, methods: Sequence[str]) -> pd.DataFrame:
    of_dataset = summary[summary["dataset"] == dataset].set_index("method")
    row = of_dataset[["mean", "deviation"]].reindex(methods).astype(float)
    return row.assign(deviation=row["deviation"].where(row["mean"].notna()))


def _mean_row(rows: Sequence[pd.DataFrame]) -> pd.DataFrame:
    means = pd.concat([row["mean"] for row in rows], axis=1).mean(axis=1, skipna=False)
    return pd.DataFrame({"mean": means, "deviation": float("nan")})
