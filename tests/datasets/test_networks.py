"""The readers of networks and of judgements, on tiny invented files."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from um2l.datasets.item_tables import pack_items, take_items, unpack_items
from um2l.datasets.readers import READERS
from um2l.files.hdf5 import read_tree, write_tree


@pytest.fixture
def read(tmp_path):
    """Returns the table and the links, as they come back from HDF5."""

    def read(reader, *contents, **options):
        files = [tmp_path / str(number) for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        write_tree(tmp_path / "data.h5", READERS[reader](files, **options))
        data = read_tree(tmp_path / "data.h5")
        return unpack_items(data["items"]), data["links"].tolist()

    return read


def test_a_mixed_table_keeps_its_ids_types_and_gaps(tmp_path):
    columns = {"a/b": [1.5, np.nan], "flag": [True, False], "text": ["é", None]}
    table = pd.DataFrame(columns | {"code": pd.Categorical([3, None])}, index=[7, 2])
    write_tree(tmp_path / "table.h5", pack_items(table))
    pd.testing.assert_frame_equal(unpack_items(read_tree(tmp_path / "table.h5")), table)


def test_a_part_of_a_table_forgets_the_other_rows_categories():
    table = pd.DataFrame({"code": pd.Categorical(["a", "b"])})
    assert take_items(table, np.array([1]))["code"].cat.categories.tolist() == ["b"]


def test_lawyers_codes_are_categories(read):
    table = "ID,status,gender,office,seniority,age,practice,lawschool\n"
    table += "1,1,1,1,9,50,1,1\n2,2,1,2,3,30,1,3\n3,2,2,1,1,28,2,2\n"
    items, links = read("lawyers", table, "0 0 1\n0 0 0\n1 0 0\n")
    assert list(items.select_dtypes("number")) == ["seniority", "age"]
    assert items.select_dtypes("category").shape == (3, 5)
    assert links == [[0, 2]]


def test_friends_without_a_friendship_are_left_out(read):
    items, links = read("friends", "5 1 0\n6 1 1\n9 0 1\n", "9 5\n5 9\n", "0 a;x 0\n1 b;x 1\n")
    assert items.to_dict("list") == {"a;x 0": [1, 0], "b;x 1": [0, 1]}
    assert links == [[0, 1]]


def test_streamers_are_linked_by_their_new_id(read):
    table = "id,days,mature,views,partner,new_id\n"
    table += "70,1,True,5,False,2\n71,2,False,6,False,0\n72,3,False,7,True,1\n"
    items, links = read("streamers", table, "from,to\n0,1\n")
    assert list(items) == ["days", "mature", "views", "partner"]
    assert items["days"][links[0]].tolist() == [2, 3]


def test_only_airports_with_a_route_to_another_known_one_are_kept(read):
    rows = [("NAN", "12"), ("BBB", r"\N"), ("CCC", "1"), (r"\N", "1"), (r"\N", "2")]
    airports = "".join(f'1,"A, b",c,Land,{code},X,1.5,2.5,30,{utc},U\n' for code, utc in rows)
    ends = [("NAN", "BBB"), ("BBB", "NAN"), ("CCC", "ZZZ"), ("CCC", "CCC")]
    items, links = read("flights", airports, "".join(f"x,1,{a},1,{b},2\n" for a, b in ends))
    assert items.iloc[0].tolist() == ["Land", 1.5, 2.5, 30, 12, "U"]
    assert items["utc_offset"].isna().tolist() == [False, True]
    assert links == [[0, 1]]


def test_papers_are_linked_by_any_shared_subject_which_the_table_lacks(read):
    table = b"title,authors,groups,keywords,topics,abstract\n"
    table += b'a,x,"P\nQ",k,t,bad \xff\nb,x,Q,k,t,two\nc,x,R,k,t,three\nd,x,,k,t,four\n'
    items, links = read("subjects", table)
    assert list(items) == ["title", "keywords", "abstract"]
    assert (len(items), links) == (4, [[0, 1]])


def test_papers_keep_their_subjects(tmp_path):
    (file := tmp_path / "papers.csv").write_text(
        'title,groups,keywords,abstract\na,"Q\nP",k,x\nb,Q,k,y'
    )
    data = READERS["papers"]([file])
    assert (data["names"], data["subjects"].tolist()) == (["P", "Q"], [[1, 1], [0, 1]])


def test_orange_s_vertices_count_from_one(read):
    table = "name\tsize\nstring\tcontinuous\n\t\na\t1\nb\t?\nc\t3\n"
    pajek = "*vertices 3\n1 0\n2 1\n3 2\n*edges\n3 1 1.0\n"
    items, links = read("orange_network", table, pajek, drop=["name"])
    np.testing.assert_array_equal(items, [[1], [np.nan], [3]])
    assert links == [[0, 2]]


def test_citations_lose_their_direction(tmp_path):
    matrices = {"attr": np.eye(3, 4), "adj": [[1, 0, 1], [0, 0, 0], [1, 1, 0]]}
    parts = {
        f"{name}_{part}": getattr(sparse.csr_array(np.array(matrix)), part)
        for name, matrix in matrices.items()
        for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(tmp_path / "cora.npz", **parts)
    data = READERS["citations"]([tmp_path / "cora.npz"])
    np.testing.assert_array_equal(data["items"].toarray(), np.eye(3, 4))
    assert data["links"].tolist() == [[0, 2], [1, 2]]


def test_a_split_s_training_links_are_positions_among_the_kept_items(tmp_path):
    files = [tmp_path / name for name in ("words.npz", "kept.npy", "pairs.npz")]
    sparse.save_npz(files[0], sparse.eye_array(5, format="csr"))
    np.save(files[1], [4, 1, 3])
    np.savez(files[2], [[0, 2]], [[0, 1]], [[1, 2]], [[0, 1]], [[2, 3], [0, 2]])
    data = READERS["split_citations"](files)
    assert data["links"].tolist() == [[1, 4]]
    assert data["split"]["pairs"].tolist() == [[0, 1], [2, 3], [0, 2]]
    assert data["split"]["linked"].tolist() == [True, False, False]


def test_materials_are_numbered_by_sorted_name_and_ties_are_dropped(tmp_path):
    files = [tmp_path / name for name in ("train.json", "test.json", "pictures.zip")]
    for file, decided in zip(files, ([0, 1, 2], [2, 1, 0]), strict=False):
        file.write_text(json.dumps({"answers": [decided, [1, 0, 2]], "answers_diff": [decided]}))
    with zipfile.ZipFile(files[2], "w") as archive:
        for name, grey in {"b.png": 200, "a.png": 100, "a-b.png": 0}.items():
            with archive.open(name, "w") as file:
                Image.new("L", (8, 8), grey).save(file, "PNG")
    data = READERS["materials"](files)
    assert data["X"][:, 0] == pytest.approx([0, 100, 200], abs=1)
    assert (data["training"].tolist(), data["test"].tolist()) == ([[0, 1, 2]], [[2, 1, 0]])
