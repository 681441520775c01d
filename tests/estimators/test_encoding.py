import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

from um2l.estimators.encoding import MAX_CATEGORIES, TableEncoder

NAN = np.nan


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "size": [1.5, None, 3.0, 250000.0, 5.0],
            "name": list("pqrst"),
            "colour": ["red", "Red ", "blue", None, "red"],
            "since": ["1970-01-02", "1970-01-03 12:00", "", "1969-12-31", "1970-01-01"],
            7: pd.Categorical([1, 2, 1, 1, 2]),
        }
    )


def test_a_mixed_table_encodes_to_known_values(frame):
    encoder = TableEncoder.fit(frame)
    assert encoder.encoded_names == ["size", "colour=blue", "colour=red", "since", "7=1", "7=2"]
    assert encoder.source.tolist() == [0, 2, 2, 3, 4, 4]
    expected = [
        [1.5, 0, 1, 1, 1, 0],
        [NAN, 0, 1, 2.5, 0, 1],
        [3, 1, 0, NAN, 1, 0],
        [250000, NAN, NAN, -1, 1, 0],
        [5, 0, 1, 0, 0, 1],
    ]
    np.testing.assert_array_equal(encoder.transform(frame), expected)
    notes = " ".join(encoder.notes)
    assert "'name' looks like names or ids" in notes
    assert "1 in 'size', 1 in 'colour', 1 in 'since'" in notes


def test_a_row_encodes_alike_alone_and_after_saving(frame):
    encoder = TableEncoder.fit(frame)
    restored = TableEncoder.from_state(json.loads(json.dumps(encoder.to_state())))
    alone = [restored.transform(frame.astype(object).iloc[[row]])[0] for row in range(len(frame))]
    np.testing.assert_array_equal(alone, encoder.transform(frame))


def test_encoded_rows_give_the_users_values_back(frame):
    encoder = TableEncoder.fit(frame)
    encoded = encoder.transform(frame)
    assert encoder.describe(encoded, 0).tolist() == ["1.5", "", "3", "250000", "5"]
    assert encoder.describe(encoded, 2).tolist() == ["red", "red", "blue", "", "red"]
    assert encoder.describe(encoded, 3)[:3].tolist() == ["1970-01-02", "1970-01-03T12:00", ""]
    np.testing.assert_array_equal(encoder.transform(encoder.decode(encoded)), encoded)


def test_an_unseen_category_is_blank_and_reported():
    encoder = TableEncoder.fit(pd.DataFrame({"c": ["a", "b", "a"]}))
    new = pd.DataFrame({"c": ["z", "B"]})
    np.testing.assert_array_equal(encoder.transform(new), [[NAN, NAN], [0, 1]])
    assert "1 new category, such as 'z'" in encoder.unseen(new)[0]


def test_letter_case_counts_where_it_is_all_that_a_column_says():
    genotypes = pd.DataFrame({"gene": ["AA", "Aa", "aa", "aa"]})
    encoded = TableEncoder.fit(genotypes).transform(genotypes)
    assert len(np.unique(encoded, axis=0)) == 3


def test_numeric_frames_pass_through_but_for_a_column_of_ids():
    frame = pd.DataFrame({0: [1, 2], "flag": [True, False], "n": pd.array([None, 3], "Int64")})
    encoded = TableEncoder.fit(frame).transform(frame)
    np.testing.assert_array_equal(encoded, [[1, 1, NAN], [2, 0, 3]])
    with_ids = pd.DataFrame({"order_id": [7, 9], "shop_id": [1, 1], "paid": [3, 4]})
    assert TableEncoder.fit(with_ids).encoded_names == ["shop_id", "paid"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([1.0, 2.0, np.inf], "'inf' at row 2: infinity"),
        ([1, 2, "many"], "'many' at row 2"),
        ([[1], [2], [3]], "lists"),
        ([1j, 2j], "Complex"),
        (list("abcdef"), "No column can serve"),
        ([f"c{n // 2}" for n in range(2 * MAX_CATEGORIES + 2)], "1,001 categories"),
    ],
)
def test_bad_columns_are_refused(cells, cause):
    frame = pd.DataFrame({"x": cells})
    with pytest.raises(ValueError, match=cause):
        TableEncoder.fit(frame).transform(frame)


def test_an_encoding_too_large_for_memory_is_refused(frame, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=100))
    with pytest.raises(ValueError, match="Encoding 5 rows as 6 columns needs about"):
        TableEncoder.fit(frame).transform(frame)
