"""How well the named reasons agree with the true subjects, in all and group by group."""

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from um2l.experiments.records import Case, Tree

#: Scores are numbers, so a group's words and subject stand in the measure's name, parted by this.
SEPARATOR = "\t"


def score(learned: Tree, case: Case) -> dict[str, float]:
    truth = case.truth
    scores = {p: adjusted_mutual_info_score(truth[p], learned[p]) for p in ("known", "unseen")}
    for reason, words in enumerate(learned["words"]):
        if len(subjects := truth["known"][learned["known"] == reason]):
            counts = np.bincount(subjects)
            group = SEPARATOR.join(
                [str(reason), words or "(none)", truth["names"][counts.argmax()]]
            )
            scores[f"links{SEPARATOR}{group}"] = len(subjects)
            scores[f"on_subject{SEPARATOR}{group}"] = counts.max()
    return scores
