"""How well the found circles match the true ones."""

from um2l.experiments.records import Case, Tree
from um2l.scores.sets import class_ber, f1


def score(learned: Tree, case: Case) -> dict[str, float]:
    return {"circles": learned["shares"].any(axis=0).sum()} | {
        f"{form}{name}": measure(learned[f"{form}circles"], case.truth["circles"])
        for form in ("", "plain_")
        for name, measure in (("ber", class_ber), ("f1", f1))
    }
