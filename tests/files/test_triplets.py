import pandas as pd
import pytest

from um2l.files.link_table import LinkOptions
from um2l.files.triplets import read_triplets

NAMES = pd.Index(list("pqrs"))
NUMBERS = pd.Index(list("0123"))


@pytest.fixture
def read(tmp_path):
    def read(content, known=NAMES, labels=True, **roles):
        (tmp_path / "t.csv").write_text(content.replace(" ", "\n").replace("~", " "))
        return read_triplets(tmp_path / "t.csv", known, labels=labels, options=LinkOptions(roles))

    return read


@pytest.mark.parametrize(
    "content",
    [
        "p,q,r",
        ",0,1,2 0,p,q,r",
        "farther,anchor,closer r,p,q",
        "query,negative_id,positive_id p,r,q",
        "Anchor,Dissimilar,Similar p,r,q",
        "anchor,less_similar,more_similar p,r,q",
        "anchor,notSimilar,isSimilar p,r,q",
        "anchor,more_distant,less_distant p,r,q",
        "other,anchor,chosen r,p,q",
        "head,left,right,winner,loser p,r,q,q,r",
        "#~anchor~negative~positive p~r~q",
    ],
)
def test_triplets_go_by_their_columns_names_and_without_any_by_order(read, content):
    assert read(content)[0].rows.tolist() == [[0, 1, 2]]


def test_the_order_is_told_where_there_are_no_names(read):
    assert "'column 1' is closer to 'column 2' than to 'column 3'" in read("p,q,r")[1][0]


@pytest.mark.parametrize(
    ("content", "known"),
    [
        ("Center,Left,Right,Answer p,q,r,q s,p,r,r", NAMES),
        ("Left,Center,Right,Answer q,p,r,left p,s,r,RIGHT", NAMES),
        ("worker,anchor,a,b,choice w1,p,q,r,1 w2,s,p,r,2", NAMES),
        ("anchor,a,b,farther p,q,r,r s,p,r,p", NAMES),
        ("anchor,a,b,choice 0,1,2,1 3,0,2,2", NUMBERS),
    ],
)
def test_an_answer_picks_by_id_by_name_or_by_number(read, content, known):
    assert read(content, known)[0].rows.tolist() == [[0, 1, 2], [3, 2, 0]]


@pytest.mark.parametrize(
    "content",
    [
        "odd_one_out,item1,item2,weight r,p,q,3",
        "item1,item2,item3,odd,weight p,r,q,r,3",
        "item1,item2,item3,OddOneOut,weight p,r,q,2,3",
        "item1,item2,item3,odd,weight r,p,q,0,3",
    ],
)
def test_an_odd_one_out_gives_two_triplets(read, content):
    triplets, _ = read(content)
    assert sorted(triplets.rows.tolist()) == [[0, 1, 2], [1, 0, 2]]
    assert triplets.weights.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("content", "roles", "cause"),
    [
        ("one,two,three p,q,r", {}, "--roles one=anchor two=closer three=farther"),
        ("anchor,left,right p,q,r", {}, "do not say which"),
        ("anchor,similar_1,similar_2 p,q,r", {}, "do not say which"),
        ("a,b,c,answer p,q,r,p", {}, "picks the odd one out"),
        ("anchor,a,b,answer p,q,r,0 p,q,s,1", {}, "answer=holds"),
        ("anchor,closer,farther,ok p,q,r,no", {}, "'ok' might change"),
        ("anchor,a,b,answer p,q,r,q p,q,r,s", {}, "'s' at row 3, which picks none"),
        ("a,b p,q", {}, "needs 3 columns"),
        ("a,b,c p,q,r", {"a": "boss"}, "no role 'boss'"),
        ("a,b,c p,q,r", {"d": "odd"}, "no column 'd'"),
        ("a,b,c p,q,r", {"a": "odd", "b": "odd"}, "Too many columns"),
    ],
)
def test_doubtful_triplets_are_refused(read, content, roles, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **roles)


@pytest.mark.parametrize("content", ["x,y,z p,q,r", "left,center,right,answer q,p,r,r"])
def test_a_question_need_not_say_which_is_closer(read, content):
    assert read(content, labels=False)[0].rows.tolist() == [[0, 1, 2]]
