"""Errors, fit times, ranks, paired counts, and the vote's share of the gain."""

from collections import Counter
from typing import Literal

import numpy as np
import pandas as pd

from um2l.experiments.classification.captions import describe_sample
from um2l.experiments.classification.stopped import compare_unless_stopped
from um2l.experiments.results import Results
from um2l.experiments.table import Table

_OUTCOMES = {"better": "wins", "unclear": "unclear", "worse": "losses"}


def error(results: Results) -> Table:
    caption = f"Test error (NIPS supplement, Fig. 2). {_protocol(results)}"
    return results.compare("error", results.plain_methods(), caption, digits=4)


def fit_time(results: Results) -> Table:
    caption = f"Processor seconds for tuning and the final fit. {_limits(results)}"
    return results.compare("fit_seconds", results.plain_methods(), caption, best=None, digits=2)


def ranks(results: Results) -> Table:
    """A method that was stopped ranks last, and equal errors share their ranks."""
    ranked = _mean_errors(results).round(12).rank(axis=1, na_option="bottom")
    ranked = ranked.rename(index=results.title, columns=results.label)
    ranked.loc["Mean rank"] = ranked.mean()
    caption = "Rank of the mean test error. A method that met the time limit ranks last."
    return _exact(caption, ranked.rename_axis("Data set"), "min", 2)


def wins(results: Results) -> Table:
    ours, rivals = _sides(results)
    errors = _by_split(results, "error")
    opponents = {results.label(name): errors[name] for name in rivals}
    opponents["The lowest of these"] = _lowest_on_each_set(errors[rivals])
    counts = {
        opponent: {
            f"{results.label(name)}: {outcome}": count
            for name in ours
            for outcome, count in _tally(errors[name], theirs).items()
        }
        for opponent, theirs in opponents.items()
    }
    n_seeds = len(results.seeds(results.plain_methods()))
    test = (
        f"by a two-sided paired t-test at 5% on the test errors of the {n_seeds} shared seeds. "
        "Unclear does not mean equal: a few seeds show only a steady gap."
        if n_seeds > 1
        else "by a paired t-test over the seeds. This run has one seed, which gives no verdict."
    )
    caption = (
        f"Data sets won, unclear and lost, {test} A method that met the time limit on any seed "
        "loses to one that did not. The last row takes each set's rival of the lowest mean error."
    )
    return _exact(caption, pd.DataFrame(counts).T.rename_axis("Against"), None, 0)


def vote(results: Results) -> Table:
    ours, rivals = _sides(results)
    errors, soft_errors = _by_split(results, "error"), _by_split(results, "soft_error")
    columns = {results.label(name): errors[name] for name in ours}
    columns["Best rival, own vote"], _ = _chosen(results, rivals, "validation_error", errors)
    columns["Best rival, our vote"], names = _chosen(
        results, rivals, "soft_validation_brier", soft_errors
    )
    for name in rivals:
        if results.methods[name].get("group") == "plain":
            columns[f"{results.label(name)}, own vote"] = errors[name]
            columns[f"{results.label(name)}, our vote"] = soft_errors[name]
    by_dataset = pd.DataFrame(columns).groupby("dataset")
    means = by_dataset.mean(skipna=False).loc[list(results.datasets)].rename(index=results.title)
    means.loc["Mean"] = means.mean(skipna=False)
    deviations = by_dataset.std().rename(index=results.title).reindex(means.index)
    titles = {name: entry["title"] for name, entry in results.datasets.items()}
    chosen = names.dropna().map(results.label).groupby("dataset").unique()
    caption = (
        "Test error with and without our soft vote. For each split the best rival that votes, its "
        "settings and its bandwidth are chosen on the validation part. Under our vote they were: "
        + "; ".join(f"{', '.join(labels)} on {titles[n]}" for n, labels in chosen.items())
        + f". {results.describe_seeds(results.plain_methods())}"
    )
    means, deviations = (cells.rename_axis("Data set") for cells in (means, deviations))
    return Table(caption, means, deviations, "min", digits=4)


def _chosen(
    results: Results, rivals: list[str], measure: str, errors: pd.DataFrame
) -> tuple[pd.Series, pd.Series]:
    """For each split, the test error and the name of the rival with the lowest `measure`."""
    validation = _by_split(results, measure)[rivals].dropna(how="all")
    names = validation.idxmin(axis=1)
    chosen = pd.Series(
        [errors.at[split, name] for split, name in names.items()], names.index, float
    )
    return chosen.reindex(errors.index), names


def _lowest_on_each_set(errors: pd.DataFrame) -> pd.Series:
    """The errors of one method a set: the lowest of each seed would be no method's."""
    return pd.concat(
        rows[rows.mean(skipna=False).fillna(np.inf).idxmin()]
        for _, rows in errors.groupby("dataset", sort=False)
    )


def _tally(our_errors: pd.Series, their_errors: pd.Series) -> dict[str, int]:
    found = Counter[str](
        compare_unless_stopped(-errors, -their_errors[errors.index])
        for _, errors in our_errors.groupby("dataset")
    )
    return {heading: found[outcome] for outcome, heading in _OUTCOMES.items()}


def _sides(results: Results) -> tuple[list[str], list[str]]:
    names = results.plain_methods()
    ours = [name for name in names if results.methods[name].get("group") == "ours"]
    return ours, [name for name in names if name not in ours]


def _by_split(results: Results, measure: str) -> pd.DataFrame:
    """A row for each data set and seed that all methods share, and a column for each method."""
    methods = results.plain_methods()
    splits = pd.MultiIndex.from_product(
        [list(results.datasets), results.seeds(methods)], names=["dataset", "seed"]
    )
    scores = results.scores[results.scores["measure"] == measure]
    table = scores.pivot(index=["dataset", "seed"], columns="method", values="value")
    return table.reindex(index=splits, columns=methods)


def _mean_errors(results: Results) -> pd.DataFrame:
    return _by_split(results, "error").groupby("dataset", sort=False).mean(skipna=False)


def _exact(caption: str, cells: pd.DataFrame, best: Literal["min"] | None, digits: int) -> Table:
    return Table(caption, cells, cells * np.nan, best, digits)


def _protocol(results: Results) -> str:
    cases = results.cases
    return (
        f"Stratified splits keep {cases['validation_share']:.0%} for validation and "
        f"{cases['test_share']:.0%} for the test. {describe_sample(results)} " + _limits(results)
    )


def _limits(results: Results) -> str:
    sampled = [
        f" {results.label(name)} learns its metric from at most {rows:,} rows."
        for name, method in results.methods.items()
        if (rows := method["options"].get("max_rows"))
    ]
    return f"N/A: stopped after {results.cases['time_limit']:g} seconds.{''.join(sampled)}"
