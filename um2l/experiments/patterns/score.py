"""How well the features, the links and the reasons for the links were found."""

from um2l.experiments.records import Case, Tree
from um2l.scores.links import link_auc, reason_share
from um2l.scores.sets import set_ber


def score(learned: Tree, case: Case) -> dict[str, float]:
    return {
        "ber": set_ber(learned["support"], case.truth["support"]),
        "link_auc": link_auc(case.truth["y"], learned["link_scores"]),
        "reason_share": reason_share(learned["reasons"], case.truth["reasons"]),
    }
