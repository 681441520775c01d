from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs, load_model
from um2l.columns.base import Column
from um2l.columns.kinds import KINDS
from um2l.columns.reading import type_like, type_table
from um2l.columns.table import TypedTable
from um2l.files.hdf5 import read_tree, write_tree
from um2l.kernels.arrays import dense

NAN = np.nan


def learned(frame):
    return type_table(frame).learn()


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
    table = learned(frame)
    assert table.feature_names.tolist() == [
        "size",
        "colour=blue",
        "colour=red",
        "since",
        "7=1",
        "7=2",
    ]
    assert table.sources.tolist() == [0, 2, 2, 3, 4, 4]
    expected = [
        [1.5, 0, 1, 1, 1, 0],
        [NAN, 0, 1, 2.5, 0, 1],
        [3, 1, 0, NAN, 1, 0],
        [250000, NAN, NAN, -1, 1, 0],
        [5, 0, 1, 0, 0, 1],
    ]
    np.testing.assert_array_equal(table.encoded(), expected)
    notes = " ".join(table.notes)
    assert "'name' looks like ids" in notes
    assert "1 in 'size', 1 in 'colour', 1 in 'since'" in notes


def test_a_row_encodes_alike_alone_and_after_saving(frame, tmp_path):
    table = learned(frame)
    write_tree(tmp_path / "table.h5", table.to_tree())
    restored = TypedTable.from_tree(read_tree(tmp_path / "table.h5"), None)
    alone = [type_like(restored, frame.astype(object).iloc[[row]]).encoded()[0] for row in range(5)]
    np.testing.assert_array_equal(alone, table.encoded())
    np.testing.assert_array_equal(restored.encoded(), table.encoded())


def test_cells_give_the_users_values_back(frame):
    table, rows = learned(frame), np.arange(5)
    assert table.describe(rows, "size").tolist() == ["1.5", "", "3", "250000", "5"]
    assert table.describe(rows, "colour").tolist() == ["red", "red", "blue", "", "red"]
    assert table.describe(rows[:3], "since").tolist() == ["1970-01-02", "1970-01-03T12:00", ""]


def test_taken_rows_join_up_again(frame):
    for table in learned(frame), type_table(np.eye(5)), type_table(sparse.eye_array(5)):
        joined = table.take(np.array([3, 4])).joined(table.take(slice(3))).encoded()
        np.testing.assert_array_equal(dense(joined), dense(table.encoded())[[3, 4, 0, 1, 2]])
    with pytest.raises(ValueError, match="each of its kind"):
        learned(frame).joined(learned(frame.assign(size=list("aabba"))))


def test_an_unseen_category_keeps_a_code_but_encodes_as_a_blank():
    table = type_table(pd.DataFrame({"c": ["a", "b", "a", "New  York"]})).learn(np.arange(3))
    new = type_like(table, pd.DataFrame({"c": ["z", "B", "Z ", "new york", None]}))
    np.testing.assert_array_equal(new.encoded()[:2], [[NAN, NAN], [0, 1]])
    assert "2 new categories, such as 'z'" in new.columns[0].remarks()[0]
    assert table.joined(new).columns[0].cells.codes.tolist() == [0, 1, 0, 2, 3, 1, 3, 2, -1]


def test_the_file_holds_codes_and_without_items_no_unseen_category(tmp_path):
    frame = pd.DataFrame({"c": [f"c{n % 200}" for n in range(4000)] + ["secret"]})
    pairs = np.column_stack([np.arange(2000), np.arange(2000, 4000)])
    model = UM2LPairs(frame, n_metrics=1, alpha=0.01, rank="diagonal", random_state=0).fit(pairs)
    model.save(tmp_path / "model.h5")
    assert read_tree(tmp_path / "model.h5")["table"]["columns"]["0"]["cells"].nbytes == 2 * 4001
    assert load_model(tmp_path / "model.h5").table_.columns[0].cells[-1] == "secret"
    model.save(tmp_path / "model.h5", include_items=False)
    assert b"secret" not in (tmp_path / "model.h5").read_bytes()


def test_numbers_stay_one_block():
    table = learned(pd.DataFrame(np.ones((3, 5000))))
    assert table.encoded() is table.columns[0].cells


@dataclass(frozen=True, eq=False)
class PointColumn(Column):
    kind = "point"
    reads_lists = True

    @classmethod
    def read(cls, source, names):
        offered = (source.frame[name] for name in names)
        return [cls([c.name], np.stack(c)) for c in offered if isinstance(c.iloc[0], np.ndarray)]

    def blanks(self):
        return np.zeros((len(self), 1), bool)

    @property
    def feature_names(self):
        return [f"{self.names[0]}{at}" for at in range(self.cells.shape[1])]

    def encode(self):
        return self.cells

    def describe(self, rows, name):
        return np.full(len(rows), "a vector")


def test_a_new_kind_is_one_class_and_one_entry(tmp_path):
    labels = np.arange(40) % 2
    vectors = np.random.default_rng(0).normal(size=(40, 3)) + 9 * labels[:, None]
    frame = pd.DataFrame({"a": np.arange(40.0), "v": list(vectors), "b": np.arange(40.0) % 7})
    KINDS.insert(1, PointColumn)
    try:
        UM2LClassifier(n_metrics=1, alpha=0.01).fit(frame, labels).save(tmp_path / "model.h5")
        model = load_model(tmp_path / "model.h5")
        assert model.encoded_feature_names_.tolist() == ["a", "v0", "v1", "v2", "b"]
        assert model.score(frame, labels) == 1
        assert "v (a vector)" in model.explain([[0, 1]], values=True)["apart_in"][0]
    finally:
        KINDS.remove(PointColumn)


def test_letter_case_counts_where_it_is_all_that_a_column_says():
    genotypes = pd.DataFrame({"gene": ["AA", "Aa", "aa", "aa"]})
    encoded = learned(genotypes).encoded()
    assert len(np.unique(encoded, axis=0)) == 3


def test_numeric_frames_pass_through_but_for_a_column_of_ids():
    frame = pd.DataFrame({0: [1, 2], "flag": [True, False], "n": pd.array([None, 3], "Int64")})
    encoded = learned(frame).encoded()
    np.testing.assert_array_equal(encoded, [[1, 1, NAN], [2, 0, 3]])
    with_ids = pd.DataFrame({"order_id": [7, 9], "shop_id": [1, 1], "paid": [3, 4]})
    assert learned(with_ids).feature_names.tolist() == ["shop_id", "paid"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([1.0, 2.0, np.inf], "'inf' at row 2: infinity"),
        ([1, 2, "many"], "'many' at row 2"),
        ([{"a": 1}, {"a": 2}], "nested"),
        ([1j, 2j], "Complex"),
        (list("abcdef"), "No column can serve"),
    ],
)
def test_bad_columns_are_refused(cells, cause):
    frame = pd.DataFrame({"x": cells})
    with pytest.raises(ValueError, match=cause):
        learned(frame).encoded()


def test_an_encoding_too_large_for_memory_is_refused(frame, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=100))
    with pytest.raises(ValueError, match="Encoding 5 rows as 6 columns needs about"):
        learned(frame).encoded()
