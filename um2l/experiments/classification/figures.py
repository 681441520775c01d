"""Figure 2 of the NIPS supplement, and the same for the fit times."""

from matplotlib.figure import Figure

from um2l.experiments.classification.captions import describe_sample
from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.method_bars import plot_method_bars

_GROUPS = {
    "ours": "UM2L",
    "local": "Local metrics",
    "global": "One metric",
    "plain": "No learning",
    "general": "No metric",
}


def error(results: Results, first: FirstSeed) -> Figure:
    return _bars(results, "error", "Test error (%)", 100)


def fit_time(results: Results, first: FirstSeed) -> Figure:
    return _bars(results, "fit_seconds", "Processor seconds, tuning included", 1)


def _bars(results: Results, measure: str, label: str, unit: float) -> Figure:
    methods = results.plain_methods()
    table = results.compare(measure, methods, "")
    titles = [results.title(name) for name in results.datasets]
    return plot_method_bars(
        unit * table.means.loc[titles],
        unit * table.deviations.loc[titles],
        [_GROUPS.get(results.methods[name].get("group", ""), "Other") for name in methods],
        f"{label}.\n{describe_sample(results)} {results.describe_seeds(methods)}",
    )
