"""What was measured, against what we aim for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean

PEERS = {"nca": "NCA", "pylmnn": "PyLMNN", "metric_learn": "metric-learn", "mlpack": "mlpack"}
OURS = {"one_metric": "um2l, one metric", "defaults": "um2l, defaults"}


class TargetResult(NamedTuple):
    measure: str
    target: str
    measured: str
    met: bool


@dataclass(frozen=True)
class Measured:
    """`values` is indexed by group (a data set or a probe), subject and measure."""

    values: pd.Series
    datasets: list[str]

    def of(self, group: str) -> pd.DataFrame:
        """A row for each subject, in the order of measuring."""
        values = self.values.xs(group)
        return values.unstack().loc[values.index.unique("subject")]

    def race(self, measure: str) -> pd.DataFrame:
        """A row for each data set and a column for each method. A stopped peer has no error."""
        cells = self.values.xs(measure, level="measure").unstack()
        ran = self.values.index.unique("subject")
        return cells.reindex(index=self.datasets, columns=[m for m in OURS | PEERS if m in ran])

    @property
    def groups(self) -> pd.Index:
        return self.values.index.unique("group")

    def links(self) -> pd.DataFrame:
        """A row for each network, and a column for each method and measure."""
        names = self.groups[self.groups.str.startswith("links ")]
        return pd.DataFrame({name.split()[1]: self.values.xs(name) for name in names}).T

    def speedups(self) -> pd.DataFrame:
        """Over the fastest peer on each set."""
        seconds = self.race("seconds")
        fastest = seconds.drop(columns=list(OURS)).min(axis=1)
        return seconds[list(OURS)].rdiv(fastest, axis=0)


def verdicts(measured: Measured) -> list[TargetResult]:
    groups = _against_rivals, _against_release, _against_peers, _parts, _scale, _answers
    return [result for group in groups for result in group(measured)]


def _at_least(measure: str, bound: float, value: float) -> TargetResult:
    return TargetResult(measure, f"at least {bound:g}x", f"{value:.3g}x", value >= bound)


def _at_most(measure: str, bound: float, value: float, unit: str = "x") -> TargetResult:
    return TargetResult(measure, f"at most {bound:g}{unit}", f"{value:.3g}{unit}", value <= bound)


def _against_rivals(measured: Measured) -> Iterator[TargetResult]:
    links, matching = measured.links(), measured.of("matching")
    ratios = (links["um2l"] / links["boosting"]).apply(gmean)
    yield _at_least("A default link fit: speed against boosting", 2, 1 / ratios["seconds"])
    yield _at_least("Its average precision against boosting's", 1, ratios["average_precision"])
    for name, title, bound in (("papers", "DBLP-ACM", 3), ("records", "{:,.0f} records", 1)):
        ours, theirs = (matching.loc[f"{name}, {side}"] for side in ("um2l", "Splink"))
        measure = f"Matching {title.format(ours['records'])}: speed against Splink"
        yield _at_least(measure, bound, theirs["seconds"] / ours["seconds"])
        text = f"{ours['f1']:.2%} against {theirs['f1']:.2%}"
        yield TargetResult("Its F1 against Splink's", "no lower", text, ours["f1"] >= theirs["f1"])
    doors = measured.of("doors")
    for size, fits in doors.groupby(lambda name: name.split()[1], sort=False):
        measure = f"`um2l fit` with its test against one fit in Python, {size} items"
        yield _at_most(measure, 2.5, gmean(fits["command"] / fits["python"]))


def _against_release(measured: Measured) -> Iterator[TargetResult]:
    if "embeddings" not in measured.groups:
        return
    fits, answers = measured.of("embeddings"), measured.of("predicting")
    for door, title in {"python": "in Python", "command": "by `um2l fit`"}.items():
        measure = f"{fits['items'].max():,.0f} embeddings {title}: speed against the release"
        yield _at_least(measure, 10, fits.loc["release", door] / fits.loc["now", door])
    measure = f"`um2l predict` for {answers['pairs'].max():,.0f} pairs: speed against the release"
    yield _at_least(measure, 5, answers.loc["release", "seconds"] / answers.loc["now", "seconds"])


def _against_peers(measured: Measured) -> Iterator[TargetResult]:
    speedups, errors = measured.speedups(), measured.race("error")
    peer_seconds = measured.race("seconds").drop(columns=list(OURS))
    fastest = pd.Series(
        {name: errors.loc[name, p] for name, p in peer_seconds.idxmin(axis=1).items()}
    )
    yield _at_least(
        "One metric, fixed alpha: speed against the fastest peer", 20, gmean(speedups["one_metric"])
    )
    yield _error("Its error against that peer's", errors["one_metric"], fastest, strictly=False)
    yield _at_least("Defaults: speed against the fastest peer", 2, gmean(speedups["defaults"]))
    for peer in peer_seconds:
        yield _error(f"Their error against {PEERS[peer]}'s", errors["defaults"], errors[peer], True)


def _error(measure: str, ours: pd.Series, theirs: pd.Series, strictly: bool) -> TargetResult:
    """Means over the sets that the peer finished."""
    target, count = "lower" if strictly else "no higher", theirs.count()
    if not count:
        return TargetResult(measure, target, "the peer finished no set", False)
    own, other = ours[theirs.notna()].mean(), theirs.mean()
    text = f"{own:.2%} against {other:.2%}, on {count} of {len(theirs)} sets"
    return TargetResult(measure, target, text, own < other if strictly else own <= other)


def _parts(measured: Measured) -> Iterator[TargetResult]:
    races, one = measured.of("solvers"), measured.of("evaluation").iloc[0]
    sooner = np.median(races["alternating"] / races["annealed"])
    yield _at_least("`annealed` reaches the final objective of `alternating` sooner", 10, sooner)
    yield _at_most(
        "Objective and gradient against two products", 2, one["seconds"] / one["products"]
    )
    for name, fit in measured.of("threads").iterrows():
        measure = f"Two threads against one: {name}, {fit['items']:,.0f} items"
        yield _at_least(measure, 1.7, fit["one"] / fit["two"])


def _scale(measured: Measured) -> Iterator[TargetResult]:
    for name in ("labels", "pairs", "triplets"):
        sizes = measured.of(name)
        # A tiny fit may add no memory that can be measured, which must not count as met.
        growth = sizes.loc["large"] / sizes.loc["small"].clip(lower=0)
        yield _at_most(f"Ten times the items, from {name}: time", 12, growth["seconds"])
        yield _at_most(f"Ten times the items, from {name}: memory", 12, growth["added_gb"])
    for name, what in {
        "pairs": "items with ten pairs each, K = 8",
        "labels": "labelled rows",
        "text": "sparse texts of 50,000 columns",
    }.items():
        large = measured.of(name).loc["large"]
        yield _at_most(f"Peak memory: {large['items']:,.0f} {what}", 2, large["peak_gb"], " GB")


def _answers(measured: Measured) -> Iterator[TargetResult]:
    queries = measured.of("queries")
    for name in ("predict", "kneighbors"):
        speedup = queries.loc[name, "brute_force"] / queries.loc[name, "seconds"]
        yield _at_least(f"`{name}`: speed against K brute-force searches", 1, speedup)
    for name in ("explain", "pair_distance"):
        growth = queries.loc[name, "seconds"] / queries.loc[name, "tenth"]
        yield _at_most(f"`{name}`: time for 100,000 pairs against 10,000", 12, growth)
    blanks = measured.of("blanks").iloc[0]
    yield _at_most("Classifying rows with 30% blanks: time", 3, blanks["blank"] / blanks["full"])
    for name, fits in measured.of("compiling").iterrows():
        measure = f"Compiling, once: {_CACHES[name]}"
        yield _at_most(measure, 10, fits["cold"] - fits["warm"], " s")


_CACHES = {"writable": "a first fit", "read_only": "a read-only install", "parallel": "two jobs"}
