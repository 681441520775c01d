"""Measures that are ratios of counts, pooled over the splits."""

import pandas as pd

from um2l.experiments.results import Results


def totals(results: Results, measure: str) -> pd.DataFrame:
    """The sum over the seeds, by data set and method, for those that have the measure."""
    scores = results.scores[results.scores["measure"] == measure]
    sums = scores.pivot_table("value", "dataset", "method", aggfunc="sum")
    rows, columns = (
        [name for name in names if name in found]
        for names, found in ((results.datasets, sums.index), (results.methods, sums.columns))
    )
    return sums.loc[rows, columns]
