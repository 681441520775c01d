"""How well the hidden labels were recovered."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table
from um2l.experiments.verdicts import verdict

fit_time = Results.fit_time


def average_precision(results: Results) -> Table:
    subject = "Average precision of the hidden labels, among all labels that were not given."
    return _table(results, "average_precision", subject)


def first_proposal(results: Results) -> Table:
    subject = "Share of the pictures with a hidden label whose first proposal is one."
    return _table(results, "first_proposal", subject)


def _table(results: Results, measure: str, subject: str) -> Table:
    inputs = (
        "Every method sees one label of each picture, and all but the frequency its features. Our "
        "defaults are the classifier with no setting chosen for these data."
    )
    rivals = ["frequency", "euclidean", "one_metric_pairs", "one_metric_triplets"]
    judged = ["ovs", "ads_diagonal", "ads_low_rank", "defaults"]
    verdicts = [verdict(results, measure, ours, rivals, "max") for ours in judged]
    caption = " ".join([subject, inputs, *verdicts])
    return results.compare(measure, results.plain_methods(), caption, best="max")
