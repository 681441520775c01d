"""Agreement with the true subjects, and each group's words beside its subject."""

import numpy as np
import pandas as pd

from um2l.experiments.named_reasons.score import SEPARATOR
from um2l.experiments.results import Results
from um2l.experiments.table import Table
from um2l.experiments.verdicts import verdict

fit_time = Results.fit_time


def known_links(results: Results) -> Table:
    return _agreement(results, "known", "the training links")


def unseen_links(results: Results) -> Table:
    held = f"{results.cases['test_share']:.0%}"
    return _agreement(results, "unseen", f"the links among the {held} of papers that are held out")


def words(results: Results) -> Table:
    dataset, seed = next(iter(results.datasets)), results.scores["seed"].min()
    scores = results.scores.set_index(["dataset", "method", "seed"]).sort_index()
    rows: dict[tuple[int, str, str], dict[str, float]] = {}
    for measure, value in scores.loc[[(dataset, "defaults", seed)]].to_numpy():
        if SEPARATOR in measure:
            count, reason, terms, subject = measure.split(SEPARATOR)
            rows.setdefault((int(reason), terms, subject), {})[count] = value
    keys = sorted(rows)
    cells = pd.DataFrame(
        [[rows[key]["links"], rows[key]["on_subject"]] for key in keys],
        pd.MultiIndex.from_tuples([key[1:] for key in keys], names=["Words", "Commonest subject"]),
        ["Links", "With that subject"],
    )
    caption = (
        f"Each reason of our defaults on {results.title(dataset)}, seed {seed}: its words, and the "
        "true subject of most of the training links that it is named for, counting links with "
        "exactly one. A metric has no words, nor has a group that no word sets apart."
    )
    return Table(caption, cells, cells * np.nan, digits=0)


def _agreement(results: Results, measure: str, links: str) -> Table:
    caption = (
        "Adjusted mutual information between the reason named for a link and its true subject, "
        f"over {links}, where two papers share exactly one; chance is 0. KM clusters the TF-IDF "
        "midpoints of these links, and is told their number of subjects. Our defaults are not. "
        f"{verdict(results, measure, 'defaults', ['midpoints'], 'max')}"
    )
    return results.compare(measure, results.plain_methods(), caption, "max")
