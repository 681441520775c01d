import gzip
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from um2l.datasets import readers


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("plain.csv", b"1,?,b\n0,2.5,a\n", {}),
        ("keel.dat", b"@relation r\r\n@data\r\n1, ?, b \r\n0, 2.5, a\r\n\r\n", {}),
        ("spaced.txt", b"   1   ?  b \n   0 2.5  a \n", {"separator": " "}),
        ("r.arff", b"% note\n@data\n'y',?,'b'\n'n',2.5,'a'\n%\n", {"codes": {"y": 1, "n": 0}}),
        ("r.csv.gz", gzip.compress(b"b,1,one,?\na,0,two,2.5\n"), {"label": 0, "drop": [2]}),
    ],
    ids=["csv", "keel", "spaced", "arff", "gzip"],
)
def test_every_layout_gives_the_same_arrays(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    data = readers.read_labelled([tmp_path / name] * 2, **options)
    assert_array_equal(data["X"], [[1, np.nan], [0, 2.5]] * 2)
    assert [data["classes"][k] for k in data["y"]] == ["b", "a"] * 2


def test_view_files_lose_their_header_and_class(tmp_path):
    (tmp_path / "view.csv").write_text("0,1,0\n5,6,9\n")
    assert_array_equal(readers.read_view_files([tmp_path / "view.csv"])["views"]["0"], [[5, 6]])


def test_view_columns_keep_the_rows_that_are_complete_in_the_views(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("rows", "1,2,?,3,ad.\n  ?,5,0,6,ad.\n")
    views = readers.read_view_columns([tmp_path / "all.zip"], "rows", [[0, 2], [3, 4]])["views"]
    assert [view.tolist() for view in views.values()] == [[[1, 2]], [[3]]]


def test_colour_is_the_sign_of_the_stored_number(tmp_path):
    views = {"X_col": np.eye(2, 3), "X_shape": np.eye(2)}
    savemat(tmp_path / "o.mat", views | {"col": [[0.3], [-2]], "idx_shape": [[2], [2]]})
    assert readers.read_colour_shape([tmp_path / "o.mat"])["attributes"].tolist() == [
        [1, 0],
        [1, 1],
    ]


def test_texts_follow_orange_s_header(tmp_path):
    (tmp_path / "t.tab").write_text('Category\tText\nd\tstring\nclass\t\n\nship\tnull\nacq\t"buy\n')
    data = readers.read_texts([tmp_path / "t.tab"])
    assert (data["texts"], data["y"].tolist()) == (["null", '"buy'], [1, 0])
