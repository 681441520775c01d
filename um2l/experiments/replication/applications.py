"""Claims about social circles, topics and weak labels, for which the supplements give no number."""

from functools import partial

from um2l.experiments.replication.claims import Claim, Finding, listed, summary
from um2l.experiments.results import Results


def _scores_higher(measure: str, methods: list[str], results: Results) -> Finding:
    """The first of `methods` against the others, by the mean over the data sets."""
    means = summary(results, measure, methods).mean(skipna=False)
    return means.iloc[0] > means.iloc[1:].max(), listed(results, means)


CIRCLES = [
    Claim(
        "TPAMI 1",
        "A learned threshold helps to discover social links.",
        "The supplement gives neither a protocol nor a result. The table is our own comparison.",
    ),
]
TOPICS = [
    Claim(
        "NIPS 4.3",
        "The metrics of OVS stand for topics.",
        "Their top words are more coherent (NPMI) than those of a single metric.",
        partial(_scores_higher, "coherence", ["ovs", "one_metric"]),
    ),
    Claim(
        "NIPS 4.3",
        "So do those of ADS.",
        "The same rule.",
        partial(_scores_higher, "coherence", ["ads", "one_metric"]),
    ),
    Claim(
        "NIPS 4.3",
        "The word clouds show particular fields, such as online learning.",
        "That is a reading of pictures, made from papers that we do not have.",
    ),
]
WEAK_LABELS = [
    Claim(
        "NIPS 4.3",
        "OVS discovers labels that it was not given.",
        "Its average precision on them is above that of guessing by frequency.",
        partial(_scores_higher, "average_precision", ["ovs", "frequency"]),
    ),
    Claim(
        "NIPS 4.3",
        "Its several metrics are what finds them.",
        "It is also above that of one metric and of Euclidean distance.",
        partial(_scores_higher, "average_precision", ["ovs", "one_metric", "euclidean"]),
    ),
]
