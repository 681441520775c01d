"""F1 of the answers on a fixed split, or how well all pairs of unseen records are ranked."""

from sklearn.metrics import average_precision_score, f1_score

from um2l.experiments.records import Case, Tree

_MEASURES = {
    "yes": ("f1", f1_score),
    "yes_as_new": ("f1_as_new", f1_score),
    "decisions": ("average_precision", average_precision_score),
}


def score(learned: Tree, case: Case) -> dict[str, float]:
    return {
        name: measure(case.truth["linked"], learned[answer])
        for answer, (name, measure) in _MEASURES.items()
        if answer in learned
    }
