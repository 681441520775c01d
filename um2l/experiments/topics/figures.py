"""The word clouds of section 4.3 of the NIPS supplement."""

from matplotlib.figure import Figure

from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.word_clouds import plot_word_clouds

_READINGS = {"weight": "weights", "shared": "shared words"}


def clouds(results: Results, first: FirstSeed) -> Figure:
    """Every method that lists words, on the first data set."""
    dataset = next(iter(results.datasets))
    topics = {
        f"{results.label(name)} ({_READINGS[method['options']['words_by']]})": run["topics"]
        for name, method in results.methods.items()
        if "topics" in (run := first.runs.get((dataset, name), {}))
    }
    return plot_word_clouds(topics, f"{results.title(dataset)}: the words of each metric")
