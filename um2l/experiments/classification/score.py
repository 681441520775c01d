"""The test error, which is not a number for a fit that was stopped."""

import numpy as np

from um2l.experiments.records import Case, Tree


def score(learned: Tree, case: Case) -> dict[str, float]:
    truth = case.truth["y_test"]

    def error(run: Tree) -> float:
        return float(np.mean(run["predicted"] != truth)) if "predicted" in run else np.nan

    scores = {
        "error": error(learned),
        "n_tested": len(truth),
        "n_classes": len(np.unique(case.given["final"]["y"])),
    }
    if "validation_error" in learned:
        scores["validation_error"] = learned["validation_error"]
    if soft := learned.get("soft_vote"):
        scores |= {"soft_error": error(soft), "soft_validation_brier": soft["validation_brier"]}
    return scores
