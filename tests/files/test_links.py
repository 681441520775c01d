import pandas as pd
import pytest

from um2l.files.links import read_pairs, read_triplets

NAMES = pd.Index(["p", "q", "r", "007"])
NUMBERS = pd.Index(["0", "1", "2", "3"])


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "links.csv").write_text(content.replace(" ", "\n"))
        return tmp_path / "links.csv"

    return file


@pytest.mark.parametrize(
    "content",
    [
        "a,b,linked p,q,1 q,r,0",
        "a,b,y p,q,+1 q,r,-1",
        "a;b;together p;q;Yes q;r;NO",
        "label,a,b TRUE,p,q false,q,r",
        "a,b,remark,linked p,q,fine,y q,r,,n",
        ",a,b,linked 0,p,q,1 1,q,r,0",
        ",0,1,2 0,p,q,1 1,q,r,0",
        "p,q,yes q,r,no",
    ],
)
def test_labelled_pairs_in_any_layout(file, content):
    pairs, _ = read_pairs(file(content), NAMES)
    assert pairs.rows.tolist() == [[0, 1], [1, 2]]
    assert pairs.links.tolist() == [True, False]


@pytest.mark.parametrize("content", ["from,to 2,3 1,2", "2,3 1,2", "Links 2,3 1,2"])
def test_the_first_link_is_kept_where_there_is_no_header(file, content):
    pairs, _ = read_pairs(file(content), NUMBERS)
    assert pairs.rows.tolist() == [[2, 3], [1, 2]]
    assert pairs.links.all()


def test_labels_are_told_from_ids_that_are_also_ones_and_zeros(file):
    pairs, _ = read_pairs(file("linked,a,b 1,0,2 0,1,3"), NUMBERS)
    assert pairs.rows.tolist() == [[0, 2], [1, 3]]


@pytest.mark.parametrize(
    ("content", "known", "cause"),
    [
        ("a,b p,q p,7", NAMES, "'7' at row 3.*did you mean '007'"),
        ("zz,q p,q", NAMES, "'zz' at row 1"),
        ("zz,q,yes p,q,no", NAMES, "'zz' at row 1"),
        ("a,b,linked p,q,yes q,zz,no", NAMES, "'zz' at row 3"),
        ("a,b,linked p,q,yes q,r,", NAMES, "'' at row 3"),
        ("a,b,kind p,q,friend q,r,foe", NAMES, "'friend' at row 2"),
        ("a,b,score p,q,0.9 q,r,0.1", NAMES, r"'0\.9' at row 2"),
        ("a,b,checked,good p,q,1,1 q,r,1,0", NAMES, "Which of"),
        ("a,b,c p,q,r", NAMES, "needs 2 columns"),
        ("a p q", NAMES, "needs 2 columns"),
        ("0,1 2,3", NUMBERS, "header or ids"),
    ],
)
def test_doubtful_pairs_are_refused(file, content, known, cause):
    with pytest.raises(ValueError, match=cause):
        read_pairs(file(content), known)


@pytest.mark.parametrize(
    "content",
    [
        "p,q,r",
        "one,two,three p,q,r",
        "farther,anchor,closer r,p,q",
        "query,negative_id,positive_id p,r,q",
        "Anchor,Dissimilar,Similar p,r,q",
        "anchor,less_similar,more_similar p,r,q",
        "anchor,notSimilar,isSimilar p,r,q",
        "anchor,more_distant,less_distant p,r,q",
    ],
)
def test_triplets_go_by_their_columns_names_and_else_by_order(file, content):
    assert read_triplets(file(content), NAMES)[0].rows.tolist() == [[0, 1, 2]]


def test_the_order_is_told_when_the_names_do_not_settle_it(file):
    _, notes = read_triplets(file("anchor,similar_1,similar_2 p,q,r"), NAMES)
    assert "'anchor' is closer to 'similar_1' than to 'similar_2'" in notes[0]


def test_a_column_that_may_reverse_triplets_is_not_skipped(file):
    with pytest.raises(ValueError, match="'holds' might change"):
        read_triplets(file("a,b,c,holds p,q,r,no"), NAMES)
