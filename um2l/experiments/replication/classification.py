"""Claims about the comparison with other metric learning. A stopped fit counts as the worst."""

import numpy as np
import pandas as pd

from um2l.experiments.replication.claims import Claim, Finding, in_most, listed, summary
from um2l.experiments.results import Results

_SOURCE = "NIPS 4.2"
_LOCAL = ["plml", "local_scml", "mmlmnn", "isd", "sca"]
_GLOBAL = ["itml", "lmnn", "eig"]
_RIVALS = [*_LOCAL, *_GLOBAL, "euclidean"]
_OURS = ["ads", "rgs"]


def _errors(results: Results, datasets: list[str] | None = None) -> pd.DataFrame:
    errors = summary(results, "error", _OURS + _RIVALS, datasets).round(12)
    return errors.apply(lambda row: row.fillna(row.max()), axis=1)


def _best_on_most_sets(results: Results) -> Finding:
    errors = _errors(results)
    best = errors[_OURS].min(axis=1) <= errors[_RIVALS].min(axis=1)
    return best.mean() >= 7 / 8, f"{best.sum()} of {len(best)} sets"


def _rgs_beats_ads(results: Results) -> Finding:
    errors = _errors(results)
    return in_most(errors["rgs"] < errors["ads"], "sets")


def _mmlmnn_is_competitive(results: Results) -> Finding:
    errors = _errors(results)
    return in_most(errors["mmlmnn"] <= errors.median(axis=1), "sets")


def _local_beats_global(results: Results) -> Finding:
    errors = _errors(results)
    return in_most(errors[_LOCAL].mean(axis=1) < errors[_GLOBAL].mean(axis=1), "sets")


def _local_loses_on_page_blocks(results: Results) -> Finding:
    errors = _errors(results, ["page_blocks"]).iloc[0]
    local, single = errors[_LOCAL].mean(), errors[_GLOBAL].mean()
    return local > single, f"{local:.4f} against {single:.4f}"


def _sca_is_unstable(results: Results) -> Finding:
    spreads = summary(results, "error", _RIVALS, statistic="std").mean()
    others = spreads.drop("sca").median()
    return spreads["sca"] > 1.5 * others, f"{spreads['sca']:.4f} against {others:.4f}"


def _isd_and_plml_are_slow(results: Results) -> Finding:
    seconds = summary(results, "fit_seconds", _RIVALS).fillna(np.inf).median()
    slowest = seconds.nlargest(3)
    return {"isd", "plml"} <= set(slowest.index), f"{listed(results, slowest, 1)} seconds"


CLAIMS = [
    Claim(
        _SOURCE,
        "ADS or RGS is the best on seven of eight sets.",
        "On as large a share of ours, no method of the paper's has a lower mean error. The text "
        "names only two of its sets, so the others are stand-ins.",
        _best_on_most_sets,
    ),
    Claim(
        _SOURCE,
        "RGS generally does better than ADS.",
        "Its error is lower on over half of the sets.",
        _rgs_beats_ads,
    ),
    Claim(
        _SOURCE,
        "mmLMNN is competitive on most sets.",
        "On over half, its error is at most the median of the paper's methods.",
        _mmlmnn_is_competitive,
    ),
    Claim(
        _SOURCE,
        "Local methods do better than global ones.",
        "On over half of the sets, the paper's local rivals have the lower mean error.",
        _local_beats_global,
    ),
    Claim(
        _SOURCE,
        "Local methods overfit on Page-blocks.",
        "There, their mean error is above that of the global ones.",
        _local_loses_on_page_blocks,
    ),
    Claim(
        _SOURCE,
        "SCA is unstable.",
        "Its standard deviation over the seeds is over 1.5 times the median of the other rivals'.",
        _sca_is_unstable,
    ),
    Claim(
        _SOURCE,
        "ISD and PLML are costly on large sets.",
        "Both, as we wrote them, are among the three slowest rivals by median time.",
        _isd_and_plml_are_slow,
    ),
    Claim(
        _SOURCE,
        "ISD overfits in most cases.",
        "Our ISD is a reconstruction, and no training error is recorded to show overfitting.",
    ),
]
