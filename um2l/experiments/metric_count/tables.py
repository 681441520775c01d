"""The numbers behind Figure 3 of the NIPS supplement."""

from um2l.experiments.metric_count.curves import class_counts, curves, describe_runs
from um2l.experiments.results import Results
from um2l.experiments.table import Table


def error(results: Results) -> Table:
    points = curves(results)
    titles = {title: f"{title}, {n} classes" for title, n in class_counts(results).items()}
    cells = points.pivot(index=["dataset", "method"], columns="count")
    cells = cells.loc[list(dict.fromkeys(zip(points["dataset"], points["method"], strict=True)))]
    cells = cells.rename(index=titles, level="dataset").rename_axis(["Data set", "Method"])
    caption = (
        "Test error against the number of metrics K (NIPS supplement, Fig. 3). RGS has one "
        "distinct metric at its optimum, whatever K is, so its row is flat. "
        + describe_runs(results)
    )
    means, deviations = (cells[name].add_prefix("K = ") for name in ("mean", "deviation"))
    return Table(caption, means, deviations, "min", digits=4)
