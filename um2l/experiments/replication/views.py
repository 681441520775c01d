"""Claims about telling colour from shape. They are judged on the authors' objects alone."""

from functools import partial

from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    NotTestableError,
    beats_all,
    by_seed,
    listed,
    summary,
)
from um2l.experiments.results import Results

_CLEAN, _NOISY = "objects", "objects_noisy"
_CLEAR_VIEW = 0.95
_BOTH_VIEWS = f"PSNMI is at least {_CLEAR_VIEW}"


def _finds_both_views(method: str, datasets: list[str], results: Results) -> Finding:
    psnmi = summary(results, "psnmi", [method], datasets)[method]
    counts = summary(results, "view_count", [method], datasets)[method]
    evidence = f"{listed(results, psnmi)}; {counts.mean():.1f} distinct views on average"
    return bool((psnmi >= _CLEAR_VIEW).all()), evidence


def _beat(winners: list[str], losers: list[str], dataset: str, results: Results) -> Finding:
    psnmi = summary(results, "psnmi", winners + losers, [dataset]).loc[dataset]
    scores = by_seed(results, "psnmi", winners + losers, [dataset]).fillna(0)
    return all(beats_all(scores, winner, losers) for winner in winners), listed(results, psnmi)


def _penalty_merges_views(results: Results) -> Finding:
    name = "ads_by_alpha"
    if name not in results.methods:
        raise NotTestableError(f"This run has no {name}.")
    alphas = sorted(results.methods[name]["sweep"]["values"])
    low, high = alphas[0], alphas[-1]
    ends = [f"{name}@{low}", f"{name}@{high}"]
    counts = by_seed(results, "view_count", ends, [_CLEAN])
    mild, strong = counts.mean(skipna=False)
    has_fewer = beats_all(counts, ends[0], ends[1:])
    return has_fewer, f"{mild:.1f} views at alpha {low:g}, {strong:.1f} at {high:g}"


CLAIMS = [
    Claim(
        "TPAMI 5",
        "ADS finds the colour and the shape view, also among noise.",
        f"{_BOTH_VIEWS} on the authors' objects, with and without noise.",
        partial(_finds_both_views, "ads", [_CLEAN, _NOISY]),
    ),
    Claim(
        "TPAMI 5, NIPS 4.4",
        "RGS finds two different views.",
        "The same rule. The RGS objective is convex and symmetric in its metrics, so one metric "
        "attains its optimum.",
        partial(_finds_both_views, "rgs", [_CLEAN, _NOISY]),
    ),
    Claim(
        "TPAMI 5",
        "OVS finds both views among noise (Table 3; the text says one).",
        f"{_BOTH_VIEWS} with noise.",
        partial(_finds_both_views, "ovs", [_NOISY]),
    ),
    Claim(
        "NIPS 4.4",
        "Methods that see the features find better views than those that see triplets alone.",
        "Without noise, ADS and SCA have a better PSNMI than MVTE and mmTSNE.",
        partial(_beat, ["ads", "sca"], ["mvte", "mmtsne"], _CLEAN),
    ),
    Claim(
        "NIPS 4.4",
        "ADS stands noise better than SCA.",
        "With noise, its PSNMI is better.",
        partial(_beat, ["ads"], ["sca"], _NOISY),
    ),
    Claim(
        "TPAMI 5",
        "A stronger penalty leaves fewer views.",
        "By the paired test, ADS has fewer at the sweep's largest alpha than at its smallest.",
        _penalty_merges_views,
    ),
    Claim(
        "TPAMI 5",
        "The views of RGS are more discriminative than those of ADS.",
        "It rests on the look of a figure; the published PSNMI of the two is equal.",
    ),
]
