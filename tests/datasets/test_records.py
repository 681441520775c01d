import numpy as np
import pandas as pd
import pytest

from um2l.datasets import make_records
from um2l.datasets.item_tables import unpack_items
from um2l.datasets.matched_tables import make_matched_tables, read_matched_tables


@pytest.mark.parametrize(("overlap", "n_matches"), [(0, 0), (0.6, 60), (1, 100)])
def test_the_overlap_is_matched_one_to_one(overlap, n_matches):
    first, second, matches = make_records(200, overlap, random_state=100)
    assert first.shape == second.shape == (100, 4)
    assert matches.shape == (n_matches, 2)
    for table, ids in zip((first, second), matches.T, strict=True):
        assert table.index.isin(ids).sum() == n_matches


def test_matches_mostly_agree_and_neither_ids_nor_other_rows_do():
    first, second, matches = make_records(2000, random_state=100)
    left, right = first.loc[matches[:, 0]].to_numpy(), second.loc[matches[:, 1]].to_numpy()
    agreement = (left == right).mean(axis=0)
    assert 0.65 < agreement.min() <= agreement.max() < 0.92
    assert (left == np.roll(right, 1, axis=0)).mean(axis=0).max() < 0.15
    assert abs(np.corrcoef(matches.T)[0, 1]) < 0.15
    assert second.isna().any().tolist() == [False, True, True, True]


def test_the_seed_decides_the_records():
    one, same, other = (make_records(100, random_state=seed) for seed in (100, 100, 101))
    pd.testing.assert_frame_equal(one.second, same.second)
    np.testing.assert_array_equal(one.matches, same.matches)
    assert not one.first.equals(other.first)


def test_the_generated_split_labels_each_candidate_once_and_rightly():
    data = make_matched_tables(300, random_state=100)
    pairs, linked = (
        np.concatenate([data[part][key] for part in ("training", "test")])
        for key in ("pairs", "linked")
    )
    assert len(np.unique(pairs, axis=0)) == len(pairs) > linked.sum()
    assert sorted(pairs[linked].tolist()) == make_records(300, random_state=100).matches.tolist()


def test_the_validation_pairs_of_a_published_split_join_its_training_pairs(tmp_path):
    contents = ["id,name\n0,a\n1,b", "id,name\n1,c\n0,d"]
    contents += [f"ltable_id,rtable_id,label\n{row}" for row in ("0,0,1", "0,1,0", "1,1,1")]
    files = [tmp_path / f"{number}.csv" for number in range(5)]
    for file, content in zip(files, contents, strict=True):
        file.write_text(content, encoding="utf-8-sig")
    data = read_matched_tables(files)
    assert unpack_items(data["other_items"])["name"].to_dict() == {1: "c", 0: "d"}
    assert data["training"]["pairs"].tolist() == [[0, 0], [0, 1]]
    assert data["training"]["linked"].tolist() == [True, False]
    assert data["test"]["pairs"].tolist() == [[1, 1]]
