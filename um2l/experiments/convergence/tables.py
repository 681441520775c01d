"""The timing of the proximal step (NIPS supplement, section 4.1), Theorem 2, and the solvers."""

from collections.abc import Mapping

import pandas as pd

from um2l.experiments.results import Results
from um2l.experiments.table import Table

_TIMING_COLUMNS = {
    "ms_reweighted": "Reweighted, ms",
    "ms_projection": "Projection, ms",
    "ratio": "Ratio",
    "iterations_reweighted": "Reweighted, iterations",
    "iterations_projection": "Projection, iterations",
}


def prox_timing(results: Results) -> Table:
    caption = (
        "Processor time of the symmetric l2,1 proximal step at d = 200, by reweighting and by the "
        "iterative projection of Lim et al., to the same objective. Both are compiled, and pass "
        "once over a triangle in each iteration. Uneven matrices have rows of log-normal scale. "
        "The paper gives neither its matrices nor its lambda. Reweighting is its own method. Lower "
        "is better, but for the ratio of the two times."
    )
    means, deviations = _summary(results, "prox", _TIMING_COLUMNS, ["Matrix", "Lambda"])
    published = results.published.set_index("measure").rename(index=_TIMING_COLUMNS)
    for cells, statistic in (means, "mean"), (deviations, "deviation"):
        cells.loc[("published", "not given"), :] = published[statistic].reindex(cells.columns)
    return Table(f"{caption} {results.describe_seeds(['prox'])}", means, deviations)


def deferral(results: Results) -> Table:
    caption = (
        "Theorem 2 on a 20 x 20 matrix: the largest difference between proximal steps taken one "
        "by one and the single step of their summed strength. It is zero where the theorem holds."
    )
    columns = {"deferral_gap": "Largest difference"}
    cells = _summary(results, "deferral", columns, ["Penalty", "Lambda"])
    return Table(f"{caption} {results.describe_seeds(['deferral'])}", *cells, digits=6)


def solvers(results: Results) -> Table:
    caption = (
        "Where each solver stops, from the same start, with one metric (convex) and with one "
        "metric a reason (ads). Lower is better. The paper's own are alternating and stochastic."
    )
    columns = {"objective": "Objective", "seconds": "Processor seconds"}
    cells = _summary(results, "solvers", columns, ["Problem", "Solver"])
    return Table(f"{caption} {results.describe_seeds(['solvers'])}", *cells, digits=4)


def _summary(
    results: Results, probe: str, columns: Mapping[str, str], names: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Means and deviations of the measures that are spelled `column:name:name`."""
    scores = results.scores[results.scores["method"] == probe]
    if scores.empty:
        raise ValueError(f"This table needs the method {probe!r} in convergence.methods.")
    scores = scores[scores["measure"].str.contains(":")]
    parts = scores["measure"].str.split(":", expand=True).set_axis(["column", *names], axis=1)
    cells = scores.join(parts).groupby([*names, "column"])["value"]
    means, deviations = (
        cells.agg(statistic).unstack()[list(columns)].rename(columns=columns)
        for statistic in ("mean", "std")
    )
    return means, deviations
