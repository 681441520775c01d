"""F1 on the fixed splits, and average precision on unseen records."""

from dataclasses import replace

from um2l.experiments.links.layout import by_split, with_published
from um2l.experiments.results import Results
from um2l.experiments.table import Table


def f1(results: Results) -> Table:
    caption = (
        'F1, in percent, on the test pairs of each fixed split. Higher is better. "As new" is the '
        "same fit, asked about the records under other ids: their known matches are then no "
        "evidence, as for the other methods. The published figures (Mudgal et al., SIGMOD 2018; "
        "Li et al., VLDB 2021) were read from others' copies of their tables. Seeds change only "
        "the methods' own random choices."
    )
    table = with_published(results, "f1", by_split(results, "f1", caption, "max", digits=2))
    as_new = by_split(results, "f1_as_new", "", None)
    for name in (name for name, method in results.methods.items() if method.get("group") == "ours"):
        label = results.label(name)
        for cells, more in ((table.means, as_new.means), (table.deviations, as_new.deviations)):
            cells.insert(list(cells).index(label) + 1, f"{label}, as new", more[label])
    return replace(table, means=100 * table.means, deviations=100 * table.deviations)


def unseen_records(results: Results) -> Table:
    caption = (
        "Average precision over all cross-table pairs of the records that are held out, after a "
        "fit to the other records' matches alone. Higher is better."
    )
    return by_split(results, "average_precision", caption, "max", digits=4)


def fit_time(results: Results) -> Table:
    caption = (
        "Processor seconds for one fit, with the pair features and the tuning. Lower is better. "
        "N/A: the method needs labelled non-matches."
    )
    return by_split(results, "fit_seconds", caption, None, digits=1)
