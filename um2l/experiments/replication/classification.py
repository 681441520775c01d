"""Claims about the comparison with other metric learning. A stopped fit counts as the worst."""

import numpy as np
import pandas as pd

from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    by_seed,
    in_most,
    listed,
    outcomes,
    summary,
)
from um2l.experiments.results import Results

_SOURCE = "NIPS 4.2"
_LOCAL = ["plml", "local_scml", "mmlmnn", "isd", "sca"]
_GLOBAL = ["itml", "lmnn", "eig"]
_RIVALS = [*_LOCAL, *_GLOBAL, "euclidean"]
_OURS = ["ads", "rgs"]


def _gains(results: Results, datasets: list[str] | None = None) -> pd.DataFrame:
    """Negated errors, by set and seed. A method that was stopped once has none on that set."""
    errors = by_seed(results, "error", _OURS + _RIVALS, datasets)
    return -errors.mask(errors.isna().groupby("dataset").transform("any"))


def _with_groups(gains: pd.DataFrame) -> pd.DataFrame:
    filled = gains.apply(lambda row: row.fillna(row.min()), axis=1)
    return gains.assign(
        local=filled[_LOCAL].mean(axis=1),
        single=filled[_GLOBAL].mean(axis=1),
        median=filled.median(axis=1),
    ).round(12)  # or rounding alone could make one of two equal groups better


def _better_on_most(found: pd.Series) -> Finding:
    holds, count = in_most(found == "better", "sets")
    return holds, f"better on {count}, and worse on {(found == 'worse').sum()}"


def _best_on_most_sets(results: Results) -> Finding:
    gains = _gains(results)
    found = pd.concat({name: outcomes(gains, name, _RIVALS) for name in _OURS})
    unbeaten, ahead = (
        holds.all(axis=1).groupby(level=1).any() for holds in (found != "worse", found == "better")
    )
    evidence = f"{ahead.sum()} of {len(ahead)} sets; worse than none on {unbeaten.sum()}"
    return ahead.mean() >= 7 / 8, evidence


def _rgs_beats_ads(results: Results) -> Finding:
    return _better_on_most(outcomes(_gains(results), "rgs", ["ads"])["ads"])


def _mmlmnn_is_competitive(results: Results) -> Finding:
    found = outcomes(_with_groups(_gains(results)), "mmlmnn", ["median"])
    return in_most(found["median"] != "worse", "sets")


def _local_beats_global(results: Results) -> Finding:
    return _better_on_most(outcomes(_with_groups(_gains(results)), "local", ["single"])["single"])


def _local_loses_on_page_blocks(results: Results) -> Finding:
    gains = _with_groups(_gains(results, ["page_blocks"]))
    loses = outcomes(gains, "local", ["single"])["single"].item() == "worse"
    return loses, f"{-gains['local'].mean():.4f} against {-gains['single'].mean():.4f}"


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
        "On as large a share of ours, one of the two is better than all of the paper's rivals, by "
        "the paired test over the seeds. A stopped method loses. The text names only two of its "
        "sets, so the others are stand-ins.",
        _best_on_most_sets,
    ),
    Claim(
        _SOURCE,
        "RGS generally does better than ADS.",
        "By the same test, its error is better on over half of the sets.",
        _rgs_beats_ads,
    ),
    Claim(
        _SOURCE,
        "mmLMNN is competitive on most sets.",
        "On over half, that test finds it no worse than each seed's median of the paper's methods.",
        _mmlmnn_is_competitive,
    ),
    Claim(
        _SOURCE,
        "Local methods do better than global ones.",
        "On over half of the sets, that test finds each seed's mean error of the paper's local "
        "rivals better than that of the global ones. A stopped one takes the seed's worst error.",
        _local_beats_global,
    ),
    Claim(
        _SOURCE,
        "Local methods overfit on Page-blocks.",
        "There, the same comparison finds them worse.",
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
