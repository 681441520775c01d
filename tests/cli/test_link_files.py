"""Files of links through the command. Every flag that a refusal offers is tried."""

import re
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from um2l import load_model
from um2l.columns.items import read_items

QUICK = "-o model.h5 --n-metrics 1 --alpha 0.01 --folds 0"


def offers(error):
    found = re.findall(r"--roles(?: '[^']+=\w+'| [^\s']+=\w+)+|--skip-unknown", error)
    return list(map(shlex.split, found))


def learned():
    model = load_model("model.h5")
    rows = model.constraints_
    return (rows[model.links_] if rows.shape[1] == 2 else rows).tolist()


@pytest.mark.parametrize(
    ("kind", "content", "readings"),
    [
        ("pairs", "i0,i2,0.5 i1,i3,4", [[[0, 2], [1, 3]]] * 2),
        ("pairs", "a,b,kind i0,i2,friend i1,i3,kin", [[[0, 2], [1, 3]]]),
        ("pairs", "a,b,weight i0,i2,3 i1,i3,-2", [[[0, 2], [1, 3]]]),
        ("pairs", "a,b,linked i0,i2,yes i1,i3,maybe", [[[0, 2], [1, 3]]]),
        ("pairs", "a,b,seen,good i0,i2,1,1 i1,i3,1,0", [[[0, 2]], [[0, 2], [1, 3]]]),
        ("pairs", "a,b,by i0,i2,i9 i1,i3,i9", [[[0, 2], [1, 3]]]),
        ("pairs", "a,b i0,i2 i1,i99", [[[0, 2]]]),
        ("pairs", ",i0,i1,i2,i99 i0,0,0,1,1 i1,0,0,0,0", [[[0, 2]]]),
        ("triplets", "x,y,z i0,i2,i1", [[[0, 2, 1]], [[0, 2, 1], [2, 0, 1]]]),
        ("triplets", "A,B,C,eval i0,i2,i1,1", [[[0, 2, 1]], [[0, 2, 1], [2, 0, 1]]]),
        (
            "triplets",
            "A,B,C,eval i0,i2,i1,1 i1,i0,i3,0",
            [[[0, 2, 1], [1, 3, 0]], [[0, 1, 2], [1, 0, 3]]],
        ),
        (
            "triplets",
            "i0,i1,i2,i2 i1,i3,i0,i3",
            [[[0, 2, 1], [1, 3, 0]], [[0, 1, 2], [1, 0, 2], [0, 1, 3], [1, 0, 3]]],
        ),
        ("triplets", "anchor,closer,farther,ok i0,i1,i2,no", [[[0, 2, 1]], [[0, 1, 2]]]),
        ("triplets", "anchor,a,b,answer i0,i2,i1,i2 i0,i2,i99,i2", [[[0, 2, 1]]]),
    ],
)
def test_every_remedy_works(um2l, features, kind, content, readings):
    features.to_csv("items.csv")
    Path("links.csv").write_text(content.replace(" ", "\n"))
    command = f"fit items.csv --{kind} links.csv {QUICK}"
    found = []
    for flags in offers(um2l(command).error):
        outcome = um2l(command, *flags)
        assert outcome.status == 0, outcome.err
        found.append(learned())
    assert found == readings


def test_predict_takes_the_same_flags(um2l, fit, features, pairs):
    fit(features, pairs)
    Path("asked.csv").write_text("a,b\ni0,i2\ni1,i99\n")
    (flags,) = offers(um2l("predict model.h5 --pairs asked.csv").error)
    outcome = um2l("predict model.h5 --pairs asked.csv", *flags)
    assert outcome.table["second"].tolist() == ["i2"]
    assert "1 of 2 rows" in outcome.err


def test_a_graph_file_is_fitted_with_its_weights_and_without_its_loops(um2l, features):
    features.to_csv("items.csv")
    edges = [("i0", "i2", {"weight": 4}), ("i1", "i3", {"weight": 1}), ("i4", "i4")]
    nx.write_gexf(nx.DiGraph(edges), "net.gexf")
    out = um2l(f"fit items.csv --pairs net.gexf {QUICK}").out
    assert learned() == [[0, 2], [1, 3]]
    assert "direction of a link is ignored" in out
    assert "to itself (1)" in out
    first, second = load_model("model.h5").fitted_.judgements.weights[:2]
    assert first == pytest.approx(4 * second)


@pytest.mark.parametrize(
    ("columns", "links", "chosen"),
    [
        ({"Label": [2, 0, 3, 1]}, "0,2 1,3", "Label"),
        ({"id": list("wxyz"), "name": list("klmn")}, "k,l m,n", "name"),
        ({"id": [1, 2, 3, 4], "rank": [4, 3, 2, 1]}, "1,2 3,4", "id"),
        ({"id": [0, 1, 2, 7]}, "0,1 1,2 2,3 3,0", "id"),
        ({"age": [1, 2, 30, 40]}, "0,1 1,2 2,3 3,0", "index"),
    ],
)
def test_the_ids_are_the_column_that_the_links_name(tmp_path, columns, links, chosen):
    pd.DataFrame(columns | {"x": [0.5, 1, 1, 2]}).to_csv(tmp_path / "items.csv")
    (tmp_path / "links.csv").write_text(f"a,b {links}".replace(" ", "\n"))
    assert read_items(tmp_path / "items.csv", named_in=tmp_path / "links.csv").id_column == chosen


def test_cluster_ids_with_many_singletons_are_learned_as_links(fit, features):
    clusters = np.r_[np.arange(40), np.arange(20)]
    assert "learned as links" in " ".join(fit(features.assign(kind=clusters)).out.split())
    assert {second - first for first, second in learned()} == {40}
    assert "40 different values" in fit(features.assign(kind=clusters / 7)).error
