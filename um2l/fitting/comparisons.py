"""Learning from pairs or triplets, all at once."""

from dataclasses import replace

import numpy as np

from um2l.columns.table import TypedTable
from um2l.fitting.finishing import finish
from um2l.fitting.fitted import Fitted, Progress
from um2l.fitting.margin.problems import AUTOMATIC_RANK
from um2l.fitting.margin.tuning import Outcome, find_reasons
from um2l.fitting.preparing import prepare, warm_start
from um2l.fitting.restarts import solve
from um2l.fitting.settings import Settings
from um2l.model.judgements import Judgements
from um2l.model.objective import Objective


def fit_judgements(
    table: TypedTable,
    judgements: Judgements,
    settings: Settings,
    last: Fitted | None,
    links_only: bool = False,
) -> tuple[Fitted, Outcome]:
    """Go on from `last`, if given. Items that no judgement names have no say, even in scaling."""
    used, local = judgements.normalised().renumbered()
    training = prepare(table, used, settings, AUTOMATIC_RANK)
    if last is None:
        outcome = find_reasons(training.features, training.space, local, settings)
    else:
        start = warm_start(last.geometry, last.margin_threshold, training.space, settings)
        alpha = last.alpha if settings.alpha is None else settings.alpha
        objective = Objective.build(training.features, local.constraints, settings.parts_at(alpha))
        solution = solve(objective, start, settings, warm=True)
        outcome = Outcome(objective, solution, alpha, local.weights)
    fitted = finish(training, outcome.objective, outcome.solution, outcome.alpha)

    # Later batches are weighed against these judgements, by the weights that the user gave.
    total, stream = float(judgements.weights.sum()), outcome.solution.stream
    usage, recent = total * fitted.reason_shares, np.empty((0, 3))
    progress = Progress(stream, len(judgements), total, usage, recent, links_only)
    weighed = replace(judgements, weights=outcome.weights)
    return replace(fitted, judgements=weighed, progress=progress), outcome
