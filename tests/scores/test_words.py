import numpy as np
import pytest
from scipy import sparse

from um2l.scores.words import npmi


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([1, 1, 0, 0], [3, 2, 0, 0], 1),
        ([1, 1, 1, 1], [1, 1, 1, 1], 1),
        ([1, 1, 0, 0], [1, 0, 1, 0], 0),
        ([1, 1, 0, 0], [0, 0, 1, 1], -1),
        ([1, 1, 0, 0], [1, 0, 0, 0], 0.5),  # log 2 / log 4
    ],
)
def test_npmi_of_two_words(first, second, expected):
    assert npmi(sparse.csr_array(np.column_stack([first, second]))) == pytest.approx(expected)
