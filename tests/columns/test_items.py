import numpy as np
import pandas as pd
import pytest

from um2l.columns.items import read_items, read_new_items
from um2l.columns.reading import type_frame
from um2l.files.labels import separator_of, split_labels


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "items.csv").write_text(content.replace(" ", "\n"))
        return tmp_path / "items.csv"

    return file


@pytest.mark.parametrize(
    ("content", "id_column", "ids"),
    [
        ("x,ID 1.5,9 2.5,4", "ID", ["9", "4"]),
        ("x,orderId 1.5,9 2.5,4", "orderId", ["9", "4"]),
        ("name,x p,1 q,2", "name", ["p", "q"]),
        ("number,x 2,5 1,7", "number", ["2", "1"]),
        ("age,x 31,5 47,7", None, ["1", "2"]),
        ("shop_id,x 3,5 3,7", None, ["1", "2"]),
    ],
)
def test_the_id_column_is_recognised_and_a_measurement_is_not(file, content, id_column, ids):
    items = read_items(file(content))
    assert (items.id_column, items.table.ids.tolist()) == (id_column, ids)
    assert id_column not in items.table.names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,x p,1 q,2 p,3", "'p' at row 4, as at row 2"),
        ("id,x p,1 ,2", "Row 3 has no id"),
        ("id,x p,1 q,2 Total,3", "Row 4 looks like a row of totals"),
        ("id,x p,1 q,2 Subtotal(2),3", "Row 4 looks like a row of totals"),
        ("id,x,y p,1,2 q,2,2 r,2,3 s,2,4 t,9,4 Average,3.2,3", "Row 7 looks like a row of totals"),
        ("x,y 1,2 2,4 3,1 4,1 5,1 15,9", "Row 7 looks like a row of totals"),
        ("id p q", "No column is left"),
        (" ".join(f"{n},{(n + 1) % 3}" for n in range(20)), "no header"),
        (" ".join(f"p{n},{'ab'[n % 2]}" for n in range(20)), "no header"),
    ],
)
def test_bad_items_are_refused_with_the_file_and_the_row(file, content, cause):
    with pytest.raises(ValueError, match=rf"items\.csv: .*{cause}"):
        read_items(file(content))


def test_new_items_take_the_kinds_of_training_and_not_what_they_look_like(file):
    earlier = type_frame(pd.DataFrame({"code": ["a", "b"], "name": None, "size": [1, 2]})).learn()
    table = read_new_items(file("SIZE,extra,Code 3,x,1.50"), earlier).table
    assert [table.describe(np.array([0]), name)[0] for name in table.names] == ["1.50", "", "3"]
    with pytest.raises(ValueError, match="'big' at row 2"):
        read_new_items(file("size,code big,a"), earlier)


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["a;b", "b; c", "", "a;a"], None, [["a", "b"], ["b", "c"], ["a"]]),
        (["a, b", "b"], None, [["a", "b"], ["b"]]),
        (["a/b", "c"], "/", [["a", "b"], ["c"]]),
        (["Home, garden", "Toys", "toys", "Toys"], None, [["Home, garden"], *[["Toys"]] * 3]),
        (["Austin, TX", "Dallas, TX"], None, [["Austin, TX"], ["Dallas, TX"]]),
        (["$1,000,000+", "$5,000-$9,000"], None, [["$1,000,000+"], ["$5,000-$9,000"]]),
        (["101,205", "205,310,101"], None, [["101", "205"], ["205", "310", "101"]]),
        (["a", "a, c", "b, c"], None, [["a"], ["a", "c"], ["b", "c"]]),
        (["1,5", "2,5"], None, [["1,5"], ["2,5"]]),
        (["a,b", "a,c"], "", [["a,b"], ["a,c"]]),
    ],
)
def test_labels_are_split_only_where_their_parts_recur(cells, separator, expected):
    labels = pd.Series(cells)
    labels = split_labels(labels, separator_of(labels) if separator is None else separator)
    assert labels.groupby(level=0).agg(list).tolist() == expected


@pytest.mark.parametrize(
    "content",
    [
        "word,x cat,1 dog,2 mean,3",
        "x,y 1,2 2,4 3,1 4,1 5,1 15,3",
        "x 1 0 1 1 1 1 5",
        "x,y -1,-1 -1,1 1,-1 1,1 2,2 -2,-2 0,0",
    ],
)
def test_an_ordinary_last_row_is_not_taken_for_totals(file, content):
    assert len(read_items(file(content)).table) == content.count(" ")


def test_lists_of_labels_may_come_first(tmp_path):
    frame = pd.DataFrame({"tags": [["a", "b"], ["b"]], "id": ["p", "q"], "x": [1, 2]})
    frame.to_parquet(tmp_path / "items.parquet")
    items = read_items(tmp_path / "items.parquet", label_column="tags")
    assert items.labels.set_axis(items.table.ids).to_dict() == {"p": "a;b", "q": "b"}


def test_parquet_keeps_its_index_and_its_lists_of_labels(tmp_path):
    frame = pd.DataFrame({"x": [1, 2], "tags": [["a", "b"], ["b"]]}, index=["p", "q"])
    frame.to_parquet(tmp_path / "items.parquet")
    items = read_items(tmp_path / "items.parquet", label_column="tags")
    assert items.labels.set_axis(items.table.ids).to_dict() == {"p": "a;b", "q": "b"}
