import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from um2l.fitting.margin.holdout import Holdout
from um2l.model.judgements import Judgements


def test_the_error_is_one_less_the_auc_on_rows_with_new_items():
    rng = np.random.default_rng(0)
    features, pairs = rng.integers(0, 3, (80, 2)).astype(float), rng.integers(0, 80, (900, 2))
    distances = (np.subtract(*features[pairs.T]) ** 2).sum(axis=1)
    links, weights = distances + rng.normal(size=900) < 1, rng.uniform(0.5, 2, 900)
    holdout = Holdout.split(Judgements(pairs, links, weights), 80, rng)
    test = holdout.test
    assert not np.isin(pairs[test], pairs[holdout.train]).all(axis=1).any()
    auc = roc_auc_score(links[test], -distances[test], sample_weight=weights[test])
    assert holdout.losses(distances[test]).mean() == pytest.approx(1 - auc)
