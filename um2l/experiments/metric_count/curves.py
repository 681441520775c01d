"""The scores of the sweeps, by data set, method and number of metrics."""

import pandas as pd

from um2l.experiments.classification.captions import describe_sample
from um2l.experiments.results import Results


def curves(results: Results) -> pd.DataFrame:
    """Columns: dataset and method (as printed), count, and the error's mean and deviation."""
    errors = results.scores[results.scores["measure"] == "error"]
    by_run = errors.set_index(["dataset", "method"])["value"].sort_index()
    rows = []
    for dataset in results.datasets:
        for name, method in results.methods.items():
            for count in sorted(method["sweep"]["values"]):
                values = by_run.loc[[(dataset, f"{name}@{count}")]]
                mean, deviation = values.mean(skipna=False), values.std(skipna=False)
                rows.append((results.title(dataset), results.label(name), count, mean, deviation))
    return pd.DataFrame(rows, columns=["dataset", "method", "count", "mean", "deviation"])


def class_counts(results: Results) -> dict[str, int]:
    counts = results.scores[results.scores["measure"] == "n_classes"].groupby("dataset")["value"]
    return {results.title(name): int(counts.max()[name]) for name in results.datasets}


def describe_runs(results: Results) -> str:
    seeds = results.describe_seeds(results.scores["method"].unique())
    return f"{describe_sample(results)} {seeds}"
