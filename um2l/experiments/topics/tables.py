"""Accuracy on unseen triplets, and two scores of the metrics' words."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table
from um2l.experiments.topics.score import TOP_WORDS
from um2l.experiments.verdicts import verdict

fit_time = Results.fit_time


def accuracy(results: Results) -> Table:
    others = [name for name in results.plain_methods() if name != "defaults"]
    caption = [
        f"Share of {results.cases['test_triplets']:,} triplets of unseen documents that hold. All "
        "but the cosine see the training triplets. Our defaults fit the link likelihood to the raw "
        "texts, and choose the number of metrics. The others see the same sparse TF-IDF, and those "
        "that learn fit the paper's margin objective.",
        verdict(results, "accuracy", "ads", ["cosine", "one_metric"], "max"),
        verdict(results, "accuracy", "ovs", ["cosine", "one_metric"], "max"),
        verdict(results, "accuracy", "ads", ["one_low_rank"], "max"),
        verdict(results, "accuracy", "ads_low_rank", ["one_low_rank"], "max"),
        verdict(results, "accuracy", "defaults", others, "max"),
    ]
    return results.compare("accuracy", results.plain_methods(), " ".join(caption), best="max")


def coherence(results: Results) -> Table:
    caption = (
        f"Coherence (NPMI, over all documents) of a metric's {TOP_WORDS} leading words, averaged "
        "over the metrics. Metrics that repeat one list can score well: see the distinct words."
    )
    return results.compare("coherence", _with_words(results), caption, best="max")


def distinct_words(results: Results) -> Table:
    caption = (
        f"Number of different words among the {TOP_WORDS} leading ones of all the metrics. Our "
        "defaults choose their own number of metrics, which bounds theirs."
    )
    return results.compare("distinct_words", _with_words(results), caption, best="max", digits=1)


def _with_words(results: Results) -> list[str]:
    return [n for n in results.plain_methods() if "words_by" in results.methods[n]["options"]]
