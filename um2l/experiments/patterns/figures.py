"""Heat maps of the found features against the true ones."""

import numpy as np
from matplotlib.figure import Figure

from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.plots.feature_sets import FeatureSets, plot_feature_sets
from um2l.scores.sets import match_sets, set_ber


def features_by_method(results: Results, first: FirstSeed) -> Figure:
    """Every method on the first data set."""
    dataset = next(iter(results.datasets))
    panels = [_panel(results.label(name), first, dataset, name) for name in results.plain_methods()]
    return plot_feature_sets(panels, results.title(dataset))


def features_by_dataset(results: Results, first: FirstSeed) -> Figure:
    """The last method on every data set."""
    method = results.plain_methods()[-1]
    panels = [_panel(results.title(name), first, name, method) for name in results.datasets]
    return plot_feature_sets(panels, results.label(method))


def _panel(title: str, first: FirstSeed, dataset: str, method: str) -> FeatureSets:
    found, true = first.runs[dataset, method]["support"], first.cases[dataset].truth["support"]
    with_nothing = np.vstack([found, np.zeros_like(true[:1])])  # row -1, for an unmatched reason
    matched = with_nothing[match_sets(found, true)]
    return FeatureSets(f"{title}: BER {set_ber(found, true):.3f}", matched, true)
