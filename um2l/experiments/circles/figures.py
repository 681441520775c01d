"""One ego's found circles beside the true ones."""

from matplotlib.figure import Figure
from scipy.optimize import linear_sum_assignment

from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.circles import CirclePair, plot_circles
from um2l.scores.sets import class_ber


def circles(results: Results, first: FirstSeed) -> Figure:
    """The last method on the first data set: every true circle, the largest first."""
    dataset, method = next(iter(results.datasets)), results.plain_methods()[-1]
    case, found = first.cases[dataset], first.runs[dataset, method]["circles"]
    true = sorted(case.truth["circles"], key=sum, reverse=True)
    errors = [[class_ber(ours, theirs) for ours in found] for theirs in true]
    pairs = [
        CirclePair(true[row], found[column], errors[row][column])
        for row, column in zip(*linear_sum_assignment(errors), strict=True)
    ]
    title = f"{results.title(dataset)}: true circles, and those found by {results.label(method)}"
    return plot_circles(case.given["friendships"], pairs, title)
