"""A sentence for a caption that says, from the scores, whether our method is ahead."""

from collections.abc import Sequence
from typing import Literal

from um2l.experiments.results import Results


def verdict(
    results: Results, measure: str, ours: str, rivals: Sequence[str], best: Literal["min", "max"]
) -> str:
    """Compare `ours` with the best of `rivals` on the mean over the data sets.

    A gap within two standard errors of the paired differences is called level. With one pair
    there is no error to go by. Methods that did not run are passed over.
    """
    rivals = [name for name in rivals if name in results.methods]
    if ours not in results.methods or not rivals:
        return ""
    scores = results.scores[results.scores["measure"] == measure]
    values = scores.pivot(index=["dataset", "seed"], columns="method", values="value")
    values = values[[ours, *rivals]].dropna() * (1 if best == "max" else -1)
    rival = str(values[rivals].mean().idxmax())
    gains = values[ours] - values[rival]
    # Seeds of one data set share its peculiarities, so several data sets count once each.
    if len(results.datasets) > 2:
        gains = gains.groupby("dataset").mean()
    gain, error = gains.mean(), gains.sem()
    if gain == 0 or abs(gain) <= 2 * error:
        standing = "level with"
    else:
        standing = "better than" if gain > 0 else "worse than"
    spread = f", standard error {error:.3f}" if len(gains) > 1 else ""
    names = results.label(ours), results.label(rival)
    return f'"{names[0]}" is {standing} "{names[1]}" (gain {gain:+.3f}{spread}).'
