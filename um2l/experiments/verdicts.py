"""A sentence for a caption that says, from the scores, whether our method is ahead."""

from collections.abc import Sequence
from typing import Literal

from um2l.comparing import compare
from um2l.experiments.results import Results

_MOST_NAMED_DATASETS = 2
_WORDS = {"better": "better than", "worse": "worse than", "unclear": "not clearly different from"}


def verdict(
    results: Results, measure: str, ours: str, rivals: Sequence[str], best: Literal["min", "max"]
) -> str:
    """Compare `ours` with the best of `rivals`, passing over methods that did not run.

    A few data sets are judged one by one, over their seeds. More are judged together, over the
    data sets.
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
    if any(len(rows) < 2 for rows in places.values()):  # one seed decides nothing
        return ""
    clauses = []
    for place, rows in places.items():
        rival = str(rows[rivals].mean().idxmax())
        standing, gain = _WORDS[compare(rows[ours], rows[rival])], (rows[ours] - rows[rival]).mean()
        clauses.append(f'{standing} "{results.label(rival)}" on {place} (gain {gain:+.3f})')
    return f'"{results.label(ours)}" is {" and ".join(clauses)}.'
