"""The probes measure the solvers themselves, so there is no truth to score against."""

from um2l.experiments.records import Case, Tree


def score(learned: Tree, case: Case) -> dict[str, float]:
    return dict(learned["measures"])
