"""Claims about the seven variants."""

from functools import partial

import numpy as np

from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    beats_all,
    by_seed,
    in_most,
    listed,
    outcomes,
    published,
    summary,
)
from um2l.experiments.results import Results

_SOURCE = "TPAMI 4"
_PUBLISHED_SPLITS = 30
_PAIRS = ["pair_ads", "pair_ovs", "pair_rgs"]
_TRIPLETS = ["triplet_ads", "triplet_ovs", "triplet_rgs"]
_VARIANTS = [*_PAIRS, "pair_acs", *_TRIPLETS]
_AS_LOW = "at most two standard errors of the difference above the published mean over the sets."


def _reach_published(methods: list[str], results: Results) -> Finding:
    theirs = published(results, "error")[methods]
    ours = summary(results, "error", methods, theirs.index)
    variance = summary(results, "error", methods, theirs.index, "sem") ** 2
    variance += published(results, "error", "deviation")[methods] ** 2 / _PUBLISHED_SPLITS
    excess = (ours - theirs).mean(skipna=False)
    holds = excess <= 2 * np.sqrt(variance.sum()) / len(ours)
    evidence = f"ours minus published is {listed(results, excess)}"
    return bool(holds.all()), f"{evidence}; {holds.sum()} of {len(holds)} within the rule"


def _triplets_beat_pairs(results: Results) -> Finding:
    gains = -by_seed(results, "error", _TRIPLETS + _PAIRS)
    forms = zip(_TRIPLETS, _PAIRS, strict=True)
    found = np.ravel([outcomes(gains, triplets, [pairs]) for triplets, pairs in forms])
    better, worse = (found == "better").sum(), (found == "worse").sum()
    return better > worse, f"better in {better} and worse in {worse} of {len(found)}"


def _triplets_are_stabler(results: Results) -> Finding:
    spreads = summary(results, "error", _TRIPLETS + _PAIRS, statistic="std")
    return in_most((spreads[_TRIPLETS] < spreads[_PAIRS].to_numpy()).stack(), "combinations")


def _triplet_ads_leads(results: Results) -> Finding:
    others = [name for name in _VARIANTS if name != "triplet_ads"]
    leads = beats_all(-by_seed(results, "error", _VARIANTS), "triplet_ads", others)
    means = summary(results, "error", _VARIANTS).mean().sort_values()
    return leads, f"the lowest are {listed(results, means[:3])}"


def _ovs_falls_behind(results: Results) -> Finding:
    methods = ["pair_ads", "pair_ovs", "triplet_ads", "triplet_ovs"]
    means, spreads = (summary(results, "error", methods, statistic=s) for s in ("mean", "std"))
    gains, behind = -by_seed(results, "error", methods), []
    for ads, ovs in (methods[:2], methods[2:]):
        is_worse = outcomes(gains, ovs, [ads])[ads] == "worse"
        behind.append((is_worse & (means[ovs] > means[ads] + spreads[ads])).sum())
    return any(behind), f"{behind[0]} of {len(means)} sets with pairs, {behind[1]} with triplets"


CLAIMS = [
    Claim(
        _SOURCE,
        "Triplet ADS has the errors of Table 2.",
        f"Its mean error is {_AS_LOW}",
        partial(_reach_published, ["triplet_ads"]),
    ),
    Claim(
        _SOURCE,
        "All seven variants have the errors of Table 2.",
        "The same rule holds for each.",
        partial(_reach_published, _VARIANTS),
    ),
    Claim(
        _SOURCE,
        "Triplet ADS is the best variant overall.",
        "On the mean over the sets, it is better than each of the other six.",
        _triplet_ads_leads,
    ),
    Claim(
        _SOURCE,
        "Triplets mostly do better than pairs.",
        "They are better in more combinations of set and similarity than they are worse.",
        _triplets_beat_pairs,
    ),
    Claim(
        _SOURCE,
        "Triplets are mostly more stable than pairs.",
        "Their standard deviation is lower in over half of those combinations.",
        _triplets_are_stabler,
    ),
    Claim(
        _SOURCE,
        "OVS sometimes falls well behind.",
        "On some set its error is worse than that of ADS, and by over a standard deviation.",
        _ovs_falls_behind,
    ),
]
