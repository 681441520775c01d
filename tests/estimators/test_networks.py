import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs
from um2l.datasets.colleagues import make_colleagues
from um2l.datasets.item_tables import unpack_items

QUICK = {"n_metrics": 1, "alpha": 0.01, "random_state": 0}
X = np.random.default_rng(0).normal(size=(12, 3))
ITEMS = pd.DataFrame(X, index=range(11, -1, -1), columns=list("abc"))  # ids are not positions
PLACES, WEIGHTS = np.array([[0, 2], [1, 5], [3, 4], [6, 9]]), [3.0, 1.0, 2.0, 1.0]
UPPER = sparse.coo_array((WEIGHTS, PLACES.T), shape=(12, 12))


def graph(kind):
    made = kind()
    made.add_weighted_edges_from(zip(*(11 - PLACES).T.tolist(), WEIGHTS, strict=True))
    return made


@pytest.mark.parametrize(
    "network",
    [graph(nx.Graph), graph(nx.MultiDiGraph), UPPER, UPPER.T, sparse.csr_matrix(UPPER + UPPER.T)],
)
def test_a_network_is_its_weighted_links(network):
    expected = UM2LPairs(ITEMS, **QUICK).fit(11 - PLACES, sample_weight=WEIGHTS)
    model = UM2LPairs(ITEMS, **QUICK).fit(network)
    np.testing.assert_array_equal(model.pair_distance(network), expected.pair_distance(11 - PLACES))
    assert model.score(network) == expected.score(11 - PLACES, sample_weight=WEIGHTS)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (UPPER.tocsr()[:10, :10], "10 rows, but there are 12 items"),
        (UPPER.tocsr()[:10], "must be square"),
        (-UPPER, "cannot be negative"),
        (UPPER.toarray(), "csr_array"),
        (nx.Graph([(0, 99)]), "Unknown item id.*99"),
        (nx.Graph([(0, 1, {"weight": -1})]), "weights must be finite"),
        (nx.empty_graph(3), "no constraints"),
        ([[1, 1]], "Every link joins an item to itself"),
    ],
)
def test_a_faulty_network_is_refused(network, cause):
    with pytest.raises(ValueError, match=cause):
        UM2LPairs(ITEMS).fit(network)


def test_self_links_take_no_part_in_a_fit_or_its_score():
    looped = np.vstack([PLACES, [[7, 7], [0, 0]]])
    expected = UM2LPairs(X, **QUICK).fit(PLACES)
    with pytest.warns(UserWarning, match=r"to itself \(2\)"):
        model = UM2LPairs(X, **QUICK).fit(looped)
    np.testing.assert_array_equal(model.pair_distance(PLACES), expected.pair_distance(PLACES))
    with pytest.warns(UserWarning, match="to itself"):
        assert model.score(looped) == expected.score(PLACES)


def test_a_link_between_equal_features_is_no_self_link():
    model = UM2LPairs(**QUICK).fit(X[[[0, 0], [1, 2], [3, 4]]], [1, 1, 0])
    assert model.links_.sum() == 2


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_a_matrix_of_labels_is_refused_with_a_call_that_works(form):
    y = form(np.eye(3, dtype=bool)[np.arange(12) % 3])
    with pytest.raises(ValueError, match="share one: ") as refusal:
        UM2LClassifier().fit(X, y)
    names = {"X": X, "y": y, "scipy": scipy, "UM2LPairs": UM2LPairs}
    exec(str(refusal.value).partition("share one: ")[2].replace("; ", "; model = "), names)
    links = names["model"].constraints_[names["model"].links_]
    assert len(links) == 18
    assert (links[:, 0] % 3 == links[:, 1] % 3).all()


@pytest.mark.parametrize("loss", ["auto", "smooth_hinge"])
def test_judge_is_predict_with_its_probability_and_explanation(loss):
    data = make_colleagues(random_state=100)
    model = UM2LPairs(unpack_items(data["items"]), loss=loss, random_state=0).fit(data["links"])
    pairs = pd.DataFrame(np.random.default_rng(0).integers(120, size=(300, 2)), np.arange(300) * 2)
    expected = model.explain(pairs, values=True)
    expected.insert(0, "probability", model.predict_proba(pairs)[:, 1])
    expected.insert(0, "linked", model.predict(pairs) > 0)
    pd.testing.assert_frame_equal(model.judge(pairs, values=True), expected)
