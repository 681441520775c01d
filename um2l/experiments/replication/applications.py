"""Claims about circles, reasons, topics and weak labels; the supplements give no number."""

from functools import partial

from um2l.comparing import compare
from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    beats_all,
    by_seed,
    listed,
    on_all,
    outcomes,
    summary,
)
from um2l.experiments.results import Results
from um2l.experiments.topics.score import READ_OUTS

_ONE_METRIC = ["one_metric_pairs", "one_metric_triplets", "euclidean"]
_AGREEMENT = 0.85


def _scores_higher(measure: str, methods: list[str], results: Results) -> Finding:
    """The first of `methods` against the others, by the mean over the data sets."""
    means = summary(results, measure, methods).mean(skipna=False)
    leads = beats_all(by_seed(results, measure, methods), methods[0], methods[1:])
    return leads, listed(results, means)


def _finds_circles(results: Results) -> Finding:
    """Over the egos, as the caption does: the seeds hardly move either method."""
    errors = summary(results, "ber", ["defaults", "graph_spectral"])
    leads = compare(-errors["defaults"], -errors["graph_spectral"]) == "better"
    return leads, listed(results, errors.mean(skipna=False))


def _names_subjects(results: Results) -> Finding:
    agreement = summary(results, "known", ["defaults"])["defaults"]
    return bool((agreement >= _AGREEMENT).all()), listed(results, agreement)


def _several_metrics_help(results: Results) -> Finding:
    """Set by set: each has another best rival, which a mean over the sets would hide."""
    precision = by_seed(results, "average_precision", ["ovs", *_ONE_METRIC])
    return on_all(results, (outcomes(precision, "ovs", _ONE_METRIC) == "better").all(axis=1))


def _finds_topics(method: str, results: Results) -> Finding:
    holds, clauses = False, []
    for by, label in READ_OUTS.items():
        coherent, evidence = _scores_higher(f"coherence_{by}", [method, "one_metric"], results)
        words = summary(results, f"distinct_words_{by}", [method, "one_metric"]).mean()
        most = words["one_metric"] * results.methods[method]["options"]["n_metrics"]
        holds |= coherent and 2 * words[method] > most
        clauses.append(f"by {label}, {evidence}, and {words[method]:.0f} of {most:.0f} distinct")
    return holds, "; ".join(clauses)


CIRCLES = [
    Claim(
        "TPAMI 1",
        "A learned threshold helps to discover social links.",
        "The supplement gives neither a protocol nor a result. The table is our own comparison.",
    ),
    Claim(
        "ours",
        "Our defaults find circles better than graph spectral clustering.",
        "Their balanced error rate is better over the egos.",
        _finds_circles,
    ),
]
NAMED_REASONS = [
    Claim(
        "ours",
        "The reason named for a known link is its true subject.",
        f"The mean adjusted mutual information is at least {_AGREEMENT} on each data set.",
        _names_subjects,
    ),
    Claim(
        "ours",
        "Among unseen papers, the reasons are truer than those of k-means on link midpoints.",
        "Their adjusted mutual information is better.",
        partial(_scores_higher, "unseen", ["defaults", "midpoints"]),
    ),
]
TOPICS = [
    Claim(
        "NIPS 4.3",
        "The metrics of OVS stand for different topics.",
        "By either read-out, their top words have a better coherence (NPMI) than a single metric's "
        "by the same one, and over half are distinct.",
        partial(_finds_topics, "ovs"),
    ),
    Claim(
        "NIPS 4.3",
        "So do those of ADS.",
        "The same rule.",
        partial(_finds_topics, "ads"),
    ),
    Claim(
        "NIPS 4.3",
        "The word clouds show particular fields, such as online learning.",
        "That is a reading of pictures, which no score decides.",
    ),
]
WEAK_LABELS = [
    Claim(
        "NIPS 4.3",
        "OVS discovers labels that it was not given.",
        "Its average precision on them is better than that of guessing by frequency.",
        partial(_scores_higher, "average_precision", ["ovs", "frequency"]),
    ),
    Claim(
        "NIPS 4.3",
        "Its several metrics are what finds them.",
        "On each data set, it is also better than one metric and Euclidean distance.",
        _several_metrics_help,
    ),
]
