"""The word clouds of section 4.3 of the NIPS supplement."""

from matplotlib.figure import Figure

from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.experiments.topics.score import READ_OUTS
from um2l.plots.word_clouds import plot_word_clouds


def clouds(results: Results, first: FirstSeed) -> Figure:
    return _clouds(results, first, "weight")


def shared_clouds(results: Results, first: FirstSeed) -> Figure:
    return _clouds(results, first, "shared")


def _clouds(results: Results, first: FirstSeed, by: str) -> Figure:
    """Every method that has this read-out, on the first data set."""
    dataset = next(iter(results.datasets))
    words = {results.label(name): first.runs[dataset, name]["words"] for name in results.methods}
    topics = {label: read[by] for label, read in words.items() if by in read}
    return plot_word_clouds(topics, f"{results.title(dataset)}: each reason by its {READ_OUTS[by]}")
