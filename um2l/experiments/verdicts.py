"""A sentence for a caption that says, from the scores, whether our method is ahead."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from um2l.experiments.results import Results

_MOST_NAMED_DATASETS = 2


def verdict(
    results: Results, measure: str, ours: str, rivals: Sequence[str], best: Literal["min", "max"]
) -> str:
    """Compare `ours` with the best of `rivals`, passing over methods that did not run.

    A few data sets are judged one by one, over their seeds. More are judged together, over the
    data sets. A gap within two standard errors of the paired differences is called level.
    """
    rivals = [name for name in rivals if name in results.methods]
    if ours not in results.methods or not rivals:
        return ""
    scores = results.scores[results.scores["measure"] == measure]
    values = scores.pivot(index=["dataset", "seed"], columns="method", values="value")
    values = values[[ours, *rivals]].dropna() * (1 if best == "max" else -1)
    if len(results.datasets) > _MOST_NAMED_DATASETS:
        places = {"the mean": values.groupby("dataset").mean()}
    else:
        places = {entry["title"]: values.xs(name) for name, entry in results.datasets.items()}
    clauses = []
    for place, rows in places.items():
        rival = str(rows[rivals].mean().idxmax())
        standing, gap = _standing(pd.Series(rows[ours] - rows[rival]))
        clauses.append(f'{standing} "{results.label(rival)}" on {place} ({gap})')
    return f'"{results.label(ours)}" is {" and ".join(clauses)}.'


def _standing(gains: pd.Series) -> tuple[str, str]:
    gain, error = gains.mean(), gains.sem()
    gap = f"gain {gain:+.3f}" + (f", s.e. {error:.3f}" if len(gains) > 1 else "")
    if gain == 0 or abs(gain) <= 2 * error:
        return "level with", gap
    return "better than" if gain > 0 else "worse than", gap
