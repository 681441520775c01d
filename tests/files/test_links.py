import networkx as nx
import pandas as pd
import pytest

from um2l.files.link_table import LinkOptions
from um2l.files.links import read_pairs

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
        ("a,b p,007 q,7", NAMES, "'7' at row 3.*did you mean '007'"),
        ("a,b p,7", pd.Index(["p", "07", "007"]), "did you mean '07' or '007'"),
        ("a,b p,q zz,q yy,zz", NAMES, r"2 of 3 rows .*\(2 different\).*--skip-unknown"),
        ("a,b zz,yy", NAMES, "--id"),
        ("8,9 1,2", NUMBERS, "'8' at row 1"),
        ("a,b p,p q,q", NAMES, "Every link joins an item to itself"),
        ("a,b,weight p,q,2 q,r,-3", NAMES, "'-3' at row 3, where a weight"),
        ("a,b,weight p,q,2 q,r,", NAMES, "'' at row 3, where a weight"),
        ("a,b,weight p,q,2 q,r,inf", NAMES, "'inf' at row 3, where a weight"),
        (",p,q,r,007 p,0,x,0,0 q,1,0,0,0", NAMES, "Column 'q' holds 'x' at row 2"),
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


FIVE = pd.Index(list("01234"))


def weighted(pairs):
    return sorted(zip(*pairs.rows.T.tolist(), pairs.weights.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n1 3\n",
        "  0   1 \n1 3",
        "# Undirected graph\n# Nodes: 3 Edges: 2\n0 1\n1 3\n",
        "# Directed graph (each pair once): a, b; c\n# FromNodeId\tToNodeId\n0\t1\n1\t3\n",
        "% sym unweighted\n% 2 3\n0 1\n1 3\n",
        "# target source\n1 0\n3 1\n",
        "0 1 {}\n1 3 {}\n",
        "Source,Target,Type,Id,Label,timeset,Weight\n0,1,Directed,2,,,1\n1,3,Undirected,3,,,1\n",
        "Id,Target,Source\n2,1,0\n3,3,1\n",
        "a,b,year\n0,1,2001\n1,3,1999\n",
        "a,b\n0.0,1.0\n1.0,3.0\n",
    ],
)
def test_edge_lists(tmp_path, text):
    (tmp_path / "edges.txt").write_text(text)
    pairs, notes = read_pairs(tmp_path / "edges.txt", FIVE)
    assert weighted(pairs) == [(0, 1, 1), (1, 3, 1)]
    assert pairs.links.all()
    assert "The direction of a link is ignored." in notes


@pytest.mark.parametrize(
    "content",
    [
        "Source,Target,Weight 2,3,1 1,2,3 0,3,0",
        "count;a;b 1;2;3 3,0;1;2",
        "a,b,linked,weight 2,3,yes,1 1,2,no,3",
    ],
)
def test_weights_count_although_they_look_like_ids(file, content):
    assert weighted(read_pairs(file(content), NUMBERS)[0]) == [(1, 2, 3), (2, 3, 1)]


@pytest.mark.parametrize(
    "content", ["a,b,weight p,q,1 q,r,-1", "a,b,weight p,q,1 q,r,0", "a,b,y,count p,q,1,5 q,r,0,0"]
)
def test_non_links_are_not_lost_to_weights(file, content):
    pairs, _ = read_pairs(file(content), NAMES)
    assert (pairs.links.tolist(), pairs.weights.tolist()) == ([True, False], [1, 1])


def test_a_header_may_hold_ids_and_an_id_may_begin_like_a_remark(file):
    assert len(read_pairs(file("p,q,linked q,r,yes"), NAMES)[0]) == 1
    assert len(read_pairs(file("#a,#b #b,#c"), pd.Index(["#a", "#b", "#c"]))[0]) == 2


def test_rewritten_ids_match_where_only_one_item_can_be_meant(file):
    known = pd.Index(["007", "1e3", "Ann", "12345678901234567890", "12345678901234567891"])
    pairs, notes = read_pairs(file("a,b 7,1000.0 ANN,012345678901234567891"), known)
    assert pairs.rows.tolist() == [[0, 1], [2, 4]]
    assert "as '7' is to '007'" in notes[0]


def test_unknown_ids_and_self_links_are_left_out_with_their_counts(file):
    content = "a,b,weight p,zz,2 p,p,3 q,r,4"
    pairs, notes = read_pairs(file(content), NAMES, options=LinkOptions(skip_unknown=True))
    assert weighted(pairs) == [(1, 2, 4)]
    assert "1 of 3 rows" in notes[0]
    assert "Links from an item to itself (1) are left out." in notes
    assert len(read_pairs(file("a,b p,p"), NAMES, labels=False)[0]) == 1


def test_each_end_is_looked_up_in_its_own_index(file):
    pairs, _ = read_pairs(file("a,b p,p q,x r,p"), NAMES, pd.Index(["p", "y", "x"]))
    assert pairs.rows.tolist() == [[0, 0], [1, 2], [2, 0]]


def network():
    graph = nx.Graph()
    graph.add_nodes_from("pqrst")
    graph.add_weighted_edges_from([("p", "q", 2.5), ("q", "t", 1.0), ("s", "s", 1.0)])
    return graph


NODES = pd.Index(list("pqrst"))
EDGES = [(0, 1, 2.5), (1, 4, 1)]


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("graphml", nx.write_graphml),
        ("GML", nx.write_gml),
        ("gexf", nx.write_gexf),
        ("net", nx.write_pajek),
    ],
)
def test_graph_files(tmp_path, suffix, write):
    path = tmp_path / f"graph.{suffix}"
    write(network(), path)
    assert weighted(read_pairs(path, NODES)[0]) == EDGES
    path.write_text("source,target\np,q\n")
    with pytest.raises(ValueError, match=r"cannot be read as|has no edges"):
        read_pairs(path, NODES)


def test_nodes_may_be_named_by_an_attribute_and_a_weight_left_out(tmp_path):
    graph = nx.convert_node_labels_to_integers(network(), label_attribute="name")
    del graph.edges[1, 4]["weight"]
    nx.write_graphml(graph, tmp_path / "g.graphml")
    assert weighted(read_pairs(tmp_path / "g.graphml", NODES)[0]) == EDGES


@pytest.mark.parametrize("ids", [NODES, FIVE])
@pytest.mark.parametrize(
    "save",
    [
        lambda matrix, path: matrix.to_csv(path),
        lambda matrix, path: matrix.iloc[::-1].rename_axis("name").to_csv(path),
        lambda matrix, path: matrix.where(matrix > 0).to_csv(path, sep=";", decimal=","),
        lambda matrix, path: matrix.mul([0, 1, 1, 1, 1]).to_csv(path),
        lambda matrix, path: matrix.to_csv(path, index=False),
        lambda matrix, path: matrix.to_csv(path, index=False, header=False, sep=" "),
    ],
)
def test_adjacency_matrices(tmp_path, ids, save):
    save(pd.DataFrame(nx.to_numpy_array(network()), ids, ids), tmp_path / "matrix.csv")
    assert weighted(read_pairs(tmp_path / "matrix.csv", ids)[0]) == EDGES


@pytest.mark.parametrize("save", ["to_excel", "to_parquet"])
def test_a_matrix_of_true_and_false_in_other_formats(tmp_path, save):
    path = tmp_path / ("m.xlsx" if save == "to_excel" else "m.parquet")
    getattr(nx.to_pandas_adjacency(network()) > 0, save)(path)
    assert weighted(read_pairs(path, NODES)[0]) == [(0, 1, 1), (1, 4, 1)]
