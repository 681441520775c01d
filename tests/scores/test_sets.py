from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, precision_score, recall_score

from um2l.scores.sets import class_ber, f1, match_sets, set_ber


def mask(*members):
    return np.isin(np.arange(10), members)


def test_a_case_worked_by_hand():
    true, found = mask(0, 1, 2, 3), mask(2, 3, 4)
    assert class_ber(found, true) == pytest.approx(1 / 3)
    assert set_ber(found, true) == pytest.approx(5 / 12)
    assert f1(found, true) == pytest.approx(4 / 7)


@pytest.mark.parametrize("ber", [class_ber, set_ber])
def test_extremes(ber):
    true = mask(1, 2, 3)
    assert ber(true, true) == ber(mask(), mask()) == 0
    assert ber(~true, true) == ber(mask(), true) == ber(true, mask()) == 1
    assert ber(~mask(), ~mask()) == 0


def test_random_sets_have_a_class_ber_of_a_half():
    rng = np.random.default_rng(0)
    assert class_ber(rng.random(20_000) < 0.7, rng.random(20_000) < 0.2) == pytest.approx(0.5, 0.03)


@pytest.mark.parametrize(("n_views", "published"), [(5, 0.4), (2, 0.25)])
def test_selecting_everything_gives_the_published_floor(n_views, published):
    true = np.eye(n_views, dtype=bool).repeat(4, axis=1)
    assert set_ber(np.ones(4 * n_views, bool), true) == pytest.approx(published)


@pytest.mark.parametrize(
    ("score", "reference"),
    [
        (f1, f1_score),
        (lambda *sets: 1 - class_ber(*sets), balanced_accuracy_score),
        (lambda *sets: 1 - set_ber(*sets), lambda *s: (precision_score(*s) + recall_score(*s)) / 2),
    ],
)
def test_matching_is_the_best_of_all_pairings(score, reference):
    rng = np.random.default_rng(1)
    found, true = rng.random((4, 30)) < 0.5, rng.random((3, 30)) < 0.4
    table = np.array([[reference(wanted, got) for got in found] for wanted in true])
    best = max(table[range(3), order].mean() for order in permutations(range(4), 3))
    assert score(found, true) == pytest.approx(best)
    assert score(found[::-1], true[[1, 2, 0]]) == pytest.approx(best)


def test_finding_too_few_sets_is_not_rewarded():
    true = np.array([mask(0, 1), mask(2, 3), mask(4, 5)])
    assert set_ber(true[[2, 0]], true) == pytest.approx(1 / 3)
    assert match_sets(true[[2, 0]], true).tolist() == [1, -1, 0]
    assert match_sets(true[0], true).tolist() == [0, 0, 0]


def test_lists_of_members_are_refused():
    with pytest.raises(ValueError, match="boolean masks"):
        set_ber([2, 3, 4], [0, 1, 2])
    with pytest.raises(ValueError, match="3 columns"):
        set_ber([True] * 3, [True] * 4)
