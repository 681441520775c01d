"""Accuracy on unseen triplets, and two scores of the metrics' words."""

from dataclasses import replace

import pandas as pd

from um2l.experiments.results import Results
from um2l.experiments.table import Table
from um2l.experiments.topics.score import READ_OUTS, TOP_WORDS
from um2l.experiments.verdicts import verdict

fit_time = Results.fit_time


def accuracy(results: Results) -> Table:
    others = [name for name in results.plain_methods() if not name.startswith("defaults")]
    caption = [
        f"Share of {results.cases['test_triplets']:,} triplets of unseen documents that hold. All "
        "but the cosine see the training triplets. Our defaults fit the link likelihood to the raw "
        "texts, and choose the number of reasons; on pairs, each triplet is a link and a non-link, "
        "and reasons may be groups. The others see the same sparse TF-IDF, and those that learn "
        "fit the paper's margin objective.",
        verdict(results, "accuracy", "ads", ["cosine", "one_metric"], "max"),
        verdict(results, "accuracy", "ovs", ["cosine", "one_metric"], "max"),
        verdict(results, "accuracy", "ads", ["one_low_rank"], "max"),
        verdict(results, "accuracy", "ads_low_rank", ["one_low_rank"], "max"),
        verdict(results, "accuracy", "defaults", others, "max"),
    ]
    return results.compare("accuracy", results.plain_methods(), " ".join(caption), best="max")


def coherence(results: Results) -> Table:
    caption = (
        f"Coherence (NPMI, over all documents) of a reason's {TOP_WORDS} leading words, averaged "
        "over the reasons. Reasons that repeat one list can score well: see the distinct words."
    )
    return _by_read_out(results, "coherence", caption, digits=3)


def distinct_words(results: Results) -> Table:
    caption = (
        f"Number of different words among the {TOP_WORDS} leading ones of all the reasons. Our "
        "defaults choose their own number of reasons, which bounds theirs."
    )
    return _by_read_out(results, "distinct_words", caption, digits=1)


def _by_read_out(results: Results, measure: str, caption: str, digits: int) -> Table:
    scored = set(results.scores.loc[results.scores["measure"] == f"{measure}_shared", "method"])
    methods = [name for name in results.plain_methods() if name in scored]
    caption += (
        " Words are read off by the metric's weights, or as those that its close pairs share; "
        "a group has those that set its members apart. "
        "N/A: a model of raw texts has no weight for each word."
    )
    tables = {
        label: results.compare(f"{measure}_{by}", methods, caption, "max", digits)
        for by, label in READ_OUTS.items()
    }
    means = pd.concat({label: t.means for label, t in tables.items()}, names=["Read-out"])
    deviations = pd.concat({label: t.deviations for label, t in tables.items()})
    return replace(tables[READ_OUTS["weight"]], means=means, deviations=deviations)
