"""Figure 5 of the NIPS supplement: pictures with their given and their discovered label."""

from matplotlib.figure import Figure

from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.experiments.weak_labels.score import first_proposals
from um2l.plots.picture_sheet import Captioned, plot_picture_sheet


def sheet(results: Results, first: FirstSeed) -> Figure:
    """The last method on the first data set."""
    dataset, method = next(iter(results.datasets)), results.plain_methods()[-1]
    given, truth = first.cases[dataset]
    found = first_proposals(first.runs[dataset, method]["label_scores"], given["y"])
    names, labels = given["classes"], truth["labels"]
    pictures = [
        Captioned(pixels, names[given["y"][row]], names[found[row]], labels[row, found[row]])
        for row, pixels in zip(truth["shown"], truth["pictures"], strict=True)
    ]
    title = (
        f"{results.title(dataset)}: (given label, label found by {results.label(method)})\n"
        "for a random sample of the pictures with a hidden label"
    )
    return plot_picture_sheet(pictures, title)
