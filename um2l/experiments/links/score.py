"""How well the test pairs are ranked, and whether the probabilities and the answers hold."""

from itertools import pairwise

from sklearn.metrics import average_precision_score

from um2l.experiments.records import Case, Tree
from um2l.scores.calibration import likeliest_totals
from um2l.scores.links import link_auc

LIKELIEST = 0.05
# Bands of the ranking by probability, as shares of the pairs, for the calibration plot.
BANDS = list(pairwise((0, 0.005, 0.02, LIKELIEST, 0.15, 0.4, 1)))


def score(learned: Tree, case: Case) -> dict[str, float]:
    """Counts are kept as counts, so that tables can pool them over the splits."""
    linked, decisions = case.truth["linked"], learned["decisions"]
    auc, precision = link_auc(linked, decisions), average_precision_score(linked, decisions)
    if "test_pairs" in case.given:  # a chosen list, whose share of links says nothing of the table
        return {"listed_auc": auc, "listed_average_precision": precision}
    scores = {"auc": auc, "average_precision": precision}
    scores |= {"pairs": len(linked), "links": linked.sum()}
    if "probabilities" in learned:
        scores |= {"yes": learned["yes"].sum(), "right_yes": linked[learned["yes"]].sum()}
        for share in (end for _, end in BANDS):
            expected, found = likeliest_totals(linked, learned["probabilities"], share)
            scores |= {f"expected_in_{share}": expected, f"found_in_{share}": found}
    return scores
