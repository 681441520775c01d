import numpy as np
import pandas as pd
import pytest

from um2l import UM2LClassifier
from um2l.discovery import propose_labels


def test_scores_are_rank_weighted_votes_under_each_metric():
    rng = np.random.default_rng(100)
    table = pd.DataFrame(rng.normal(size=(30, 4)), index=range(500, 530))
    y = rng.choice(["sea", "desert", "trees"], 30)
    model = UM2LClassifier(n_metrics=2, alpha=1e-3, random_state=100).fit(table, y)
    expected = {}
    for row, item in enumerate(table.index):
        distances = model.metric_distances([[item, other] for other in table.index])
        for label in set(y) - {y[row]}:
            votes = (y[distances.argsort(axis=0)[1:4]] == label).T @ [6 / 11, 3 / 11, 2 / 11]
            if votes.any():
                expected[item, label] = (y[row], pytest.approx(votes.mean()), votes.argmax())
    proposals = propose_labels(model, n_neighbors=3)
    assert proposals["score"].is_monotonic_decreasing
    listed = {(p.item, p.proposed): (p.given, p.score, p.reason) for p in proposals.itertuples()}
    assert listed == expected
    assert len(propose_labels(model)) == 60  # fewer items than the default number of neighbours


def test_a_model_without_labels_is_refused(people):
    with pytest.raises(ValueError, match="UM2LClassifier"):
        propose_labels(people[1])
