"""Our own targets for hidden links and for matching. The paper has neither task."""

from functools import partial

import numpy as np
import pandas as pd

from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    beats_all,
    by_seed,
    listed,
    on_all,
    outcomes,
    summary,
)
from um2l.experiments.results import Results

_OURS = "our target"
_LEAST_RATIO = 1.2
_LEAST_F1 = {"dblp_acm": 0.985, "amazon_google": 0.75, "abt_buy": 0.9}


def _recall(results: Results) -> pd.DataFrame:
    asked = set(results.scores.loc[results.scores["measure"] == "recall", "dataset"])
    networks = [name for name in results.datasets if name in asked]
    return by_seed(results, "recall", ["um2l", "adamic_adar"], networks)


def _never_behind(results: Results) -> Finding:
    found = outcomes(_recall(results), "um2l", ["adamic_adar"])["adamic_adar"]
    holds, evidence = on_all(results, found != "worse")
    return holds, f"{evidence}; better on {(found == 'better').sum()}"


def _well_ahead(results: Results) -> Finding:
    recall = _recall(results)
    means = recall.groupby("dataset").mean(skipna=False)
    ratio = np.exp(np.log((means["um2l"] / means["adamic_adar"]).to_numpy()).mean())
    return ratio >= _LEAST_RATIO and beats_all(recall, "um2l", ["adamic_adar"]), f"{ratio:.2f}"


def _reaches(measure: str, least: dict[str, float], results: Results) -> Finding:
    means = summary(results, measure, ["um2l"], least)["um2l"]
    return bool((means >= pd.Series(least)).all()), listed(results, means, digits=4)


HIDDEN_LINKS = [
    Claim(
        _OURS,
        "Our suggestions never find fewer hidden links than Adamic-Adar's.",
        "Our recall is worse on no network.",
        _never_behind,
    ),
    Claim(
        _OURS,
        "On the whole they find clearly more.",
        "Our mean recall over the networks is better, and the geometric mean of the ratios is at "
        f"least {_LEAST_RATIO}.",
        _well_ahead,
    ),
    Claim(
        _OURS,
        "Hidden citations are ranked as well as by graph neural networks.",
        "The mean AUC is at least 0.96 on Cora and 0.98 on CiteSeer.",
        partial(_reaches, "auc", {"cora_split": 0.96, "citeseer_split": 0.98}),
    ),
]
MATCHING = [
    Claim(
        _OURS,
        "Records are matched at about the level of Ditto, a fine-tuned language model.",
        "The mean F1 is at least 0.985 on DBLP-ACM, 0.75 on Amazon-Google and 0.9 on Abt-Buy.",
        partial(_reaches, "f1", _LEAST_F1),
    ),
    Claim(
        _OURS,
        "So they are when their known matches are no evidence.",
        "The same rule, with the records passed as new ones.",
        partial(_reaches, "f1_as_new", _LEAST_F1),
    ),
    Claim(
        _OURS,
        "Unseen records are ranked almost without fault.",
        "The mean average precision on DBLP-ACM is at least 0.995.",
        partial(_reaches, "average_precision", {"dblp_acm_unseen": 0.995}),
    ),
]
