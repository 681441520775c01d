"""Claims about the proximal step, the two theorems and convexity."""

from functools import partial

import numpy as np
import pandas as pd

from um2l.comparing import compare
from um2l.experiments.replication.claims import Claim, Finding, NotTestableError, by_seed, published
from um2l.experiments.results import Results

_PROX = "NIPS 4.1, TPAMI 6.1"
_EXACT = 1e-8
_NEAR = 0.01


def _measures(results: Results, prefix: str) -> pd.Series:
    """Means over the seeds, by the rest of the name of each measure that has the `prefix`."""
    scores = results.scores[results.scores["measure"].str.startswith(prefix)]
    if scores.empty:
        raise NotTestableError(f"This run has no measure {prefix.rstrip(':')}.")
    return scores.groupby(scores["measure"].str.removeprefix(prefix))["value"].mean()


def _converges_quickly(results: Results) -> Finding:
    needed = _measures(results, "iterations_reweighted:")
    evidence = f"{needed.median():.1f}, from {needed.min():.1f} to {needed.max():.1f}"
    return needed.median() <= 10, evidence


def _is_faster(results: Results) -> Finding:
    ratios = _measures(results, "ratio:")
    logs = [
        np.log(by_seed(results, f"ratio:{setting}", ["prox"])["prox"]) for setting in ratios.index
    ]
    holds = all(compare(gains, 0) == "better" for gains in logs)
    return holds, f"ratios from {ratios.min():.1f} to {ratios.max():.1f}"


def _is_as_much_faster(results: Results) -> Finding:
    ratios, theirs = _measures(results, "ratio:"), published(results, "ratio").iloc[0, 0]
    evidence = (
        f"{ratios.median():.1f} against {theirs:.1f}, which {(ratios >= theirs).sum()} of "
        f"{len(ratios)} settings reach"
    )
    return ratios.median() >= theirs, evidence


def _regret_falls(results: Results) -> Finding:
    regret = _measures(results, "average_regret:").rename(int).sort_index().iloc[-3:]
    evidence = ", ".join(f"{value:.3f} after {steps:,} steps" for steps, value in regret.items())
    return bool((regret.diff().dropna() < 0).all()), evidence


def _deferral_is_exact(penalty: str, results: Results) -> Finding:
    gap = _measures(results, f"deferral_gap:{penalty}:").max()
    return gap <= _EXACT, f"{gap:.1g}"


def _alternating_finds_the_optimum(results: Results) -> Finding:
    objectives = _measures(results, "objective:convex:")
    excess = objectives["alternating"] / objectives.min() - 1
    return excess <= _NEAR, f"{excess:.2%} above it"


CLAIMS = [
    Claim(
        _PROX,
        "The reweighted step converges in about 10 iterations at d = 200.",
        "The median over our matrices and lambdas is no more. Ours has momentum and its own start.",
        _converges_quickly,
    ),
    Claim(
        _PROX,
        "It is faster than iterative projection.",
        "Its time to the same objective is better for every matrix and lambda.",
        _is_faster,
    ),
    Claim(
        _PROX,
        "It is faster by the published factor.",
        "The median ratio over our matrices and lambdas reaches it. The paper gives neither.",
        _is_as_much_faster,
    ),
    Claim(
        "NIPS Theorem 1",
        "The stochastic solver's average regret falls on a convex problem.",
        "It falls over each of the last two tenfold increases in steps.",
        _regret_falls,
    ),
    Claim(
        "NIPS Theorem 2",
        "Proximal steps of a vector norm can be deferred without changing the result.",
        f"For diagonal metrics, no entry differs by over {_EXACT:g}.",
        partial(_deferral_is_exact, "diagonal"),
    ),
    Claim(
        "NIPS 3",
        "That carries over to the paper's symmetric l2,1 step.",
        "The same rule. The supplement implies this, but proves it only for vectors.",
        partial(_deferral_is_exact, "l21"),
    ),
    Claim(
        "NIPS 3, TPAMI 2",
        "The alternating solver finds the optimum of a convex problem.",
        f"With one metric it ends within {_NEAR:.0%} of the lowest objective of any solver.",
        _alternating_finds_the_optimum,
    ),
]
