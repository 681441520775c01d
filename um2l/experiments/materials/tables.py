"""The share of test triplets that hold, in each of the two tasks."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table

fit_time = Results.fit_time


def no_features(results: Results) -> Table:
    caption = (
        "Share of the {count} test triplets that hold, after learning from the training triplets "
        "of the same items, with no features. Higher is better. Seeds change only the methods' "
        "own random choices."
    )
    return _accuracy(results, "no_features", caption)


def unseen_items(results: Results) -> Table:
    caption = (
        f"Share that hold of the triplets among the {results.cases['test_share']:.0%} of items "
        "that are held out ({count} a split, on average), after learning from the features and "
        "triplets of the other items. Higher is better."
    )
    return _accuracy(results, "unseen_items", caption)


def _accuracy(results: Results, task: str, caption: str) -> Table:
    methods = [name for name, entry in results.methods.items() if entry["options"]["task"] == task]
    scores = results.scores[results.scores["method"].isin(methods)]
    count = scores.loc[scores["measure"] == "test_triplets", "value"].mean()
    return results.compare("accuracy", methods, caption.format(count=f"{count:,.0f}"), best="max")
