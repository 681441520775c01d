"""Figure 3 of the NIPS supplement."""

from matplotlib.figure import Figure

from um2l.experiments.metric_count.curves import class_counts, curves, describe_runs
from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.count_curves import plot_count_curves


def error(results: Results, first: FirstSeed) -> Figure:
    return plot_count_curves(curves(results), class_counts(results), describe_runs(results))
