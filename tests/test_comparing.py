import numpy as np
import pytest
from scipy.stats import ttest_rel

from um2l.comparing import compare


def test_it_agrees_with_scipys_paired_test():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(200):
        theirs = rng.normal(size=rng.integers(2, 12))
        ours = theirs + rng.normal(rng.normal(), size=len(theirs))
        test = ttest_rel(ours, theirs)
        expected = "unclear" if test.pvalue > 0.05 else "better" if test.statistic > 0 else "worse"
        assert compare(ours, theirs) == expected
        outcomes.add(expected)
    assert len(outcomes) == 3


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([], [], "unclear"),
        ([0.9], [0.1], "unclear"),
        ([0.9, np.nan], [0.1, 0.1], "unclear"),
        ([0.5, 0.7], [0.5, 0.7], "unclear"),
        ([1, 1, np.nan], [0.5, 0.5, 0.5], "better"),
    ],
)
def test_few_missing_and_constant_scores(ours, theirs, expected):
    assert compare(ours, theirs) == expected
