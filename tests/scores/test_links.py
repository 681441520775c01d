import numpy as np
import pytest

from um2l.scores.links import link_auc, reason_share


@pytest.mark.parametrize("y", [[1, 1, 0, 0], [1, 1, -1, -1], [True, True, False, False]])
def test_auc_counts_ordered_pairs(y):
    assert link_auc(y, [3, 1, 1, 0]) == 3.5 / 4


def test_metrics_are_matched_to_reasons_one_to_one():
    reasons = np.eye(2, dtype=bool)[[0, 0, 0, 1]]
    assert reason_share([7, 7, 7, 2], reasons) == 1
    assert reason_share([0, 0, 0, 0], reasons) == 0.75
    assert reason_share([0, 1, 2, 3], reasons) == 0.5


def test_which_pairs_count():
    reasons = [[1, 0], [0, 1], [0, 1], [0, 1], [1, 1], [0, 0]]
    named = [0, 1, 1, 0, 0, 1]
    assert reason_share(named, reasons) == 3 / 4
    assert reason_share(named, reasons, single=False) == 4 / 5
    assert np.isnan(reason_share([0], [[0, 0]]))
    with pytest.raises(ValueError, match="shapes"):
        reason_share([0], reasons)
