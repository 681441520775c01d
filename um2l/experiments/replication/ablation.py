"""Claims about the seven variants."""

from functools import partial

import numpy as np

from um2l.experiments.replication.claims import Claim, Finding, in_most, listed, published, summary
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


def _triplets_beat_pairs(statistic: str, results: Results) -> Finding:
    cells = summary(results, "error", _TRIPLETS + _PAIRS, statistic=statistic)
    lower = cells[_TRIPLETS] < cells[_PAIRS].to_numpy()
    return in_most(lower.stack(), "combinations")


def _triplet_ads_leads(results: Results) -> Finding:
    means = summary(results, "error", _VARIANTS).mean().sort_values()
    return means.index[0] == "triplet_ads", f"the lowest are {listed(results, means[:3])}"


def _ovs_falls_behind(results: Results) -> Finding:
    methods = ["pair_ads", "pair_ovs", "triplet_ads", "triplet_ovs"]
    means, spreads = (summary(results, "error", methods, statistic=s) for s in ("mean", "std"))
    behind = [
        (means[f"{form}_ovs"] > means[f"{form}_ads"] + spreads[f"{form}_ads"]).sum()
        for form in ("pair", "triplet")
    ]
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
        "It has the lowest mean error of the seven.",
        _triplet_ads_leads,
    ),
    Claim(
        _SOURCE,
        "Triplets mostly do better than pairs.",
        "Their error is lower in over half of the combinations of set and similarity.",
        partial(_triplets_beat_pairs, "mean"),
    ),
    Claim(
        _SOURCE,
        "Triplets are mostly more stable than pairs.",
        "Their standard deviation is lower in over half of those combinations.",
        partial(_triplets_beat_pairs, "std"),
    ),
    Claim(
        _SOURCE,
        "OVS sometimes falls well behind.",
        "On some set its error is over a standard deviation above that of ADS.",
        _ovs_falls_behind,
    ),
]
