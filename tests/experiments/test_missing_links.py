"""The draws, rivals, scores, tables and claims of `hidden_links` and `matching`."""

from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from um2l.baselines import AdamicAdar, ResourceAllocation
from um2l.datasets import make_records
from um2l.datasets.colleagues import make_colleagues
from um2l.datasets.matched_tables import make_matched_tables
from um2l.experiments.hidden_links.draw import draw as hide
from um2l.experiments.hidden_links.score import score as score_hidden
from um2l.experiments.hidden_links.tables import against_rivals
from um2l.experiments.matching.draw import draw
from um2l.experiments.matching.fit import cross_pairs, fit, tables_in
from um2l.experiments.matching.score import score
from um2l.experiments.matching.tables import f1
from um2l.experiments.methods import Method
from um2l.experiments.records import Case
from um2l.experiments.replication.page import CLAIMS
from um2l.experiments.results import Results

NETWORK = make_colleagues(60, random_state=100)


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def results_of(rows, published=()):
    scores = pd.DataFrame(rows, columns=["dataset", "method", "measure", "value"]).assign(seed=0)
    theirs = pd.DataFrame(published, columns=["dataset", "method", "measure", "mean"])
    methods = {name: {"group": "ours"} if name == "um2l" else {} for name in scores["method"]}
    return Results(scores, theirs, {n: {"title": n} for n in scores["dataset"]}, methods, {})


def test_a_tenth_of_the_links_is_hidden():
    given, truth = hide(NETWORK, np.random.default_rng(100), 0.1, 10)
    assert len(truth["hidden"]) == round(0.1 * len(NETWORK["links"]))
    assert as_set(given["links"]) == as_set(NETWORK["links"]) - as_set(truth["hidden"])


def test_the_published_protocol_withholds_the_validation_links_too():
    given, truth = hide(NETWORK, np.random.default_rng(100), 0.1, 10, 0.05)
    links, asked = as_set(NETWORK["links"]), given["test_pairs"]
    assert len(given["links"]) == pytest.approx(0.85 * len(links), abs=1)
    assert truth["linked"].tolist() == [tuple(pair) in links for pair in asked.tolist()]
    assert truth["linked"].mean() == 0.5
    assert not as_set(asked) & as_set(given["links"])


def test_recall_is_averaged_over_the_items_that_have_a_hidden_link():
    case = Case({}, {"hidden": np.array([[0, 1], [0, 2]])})
    suggested = np.array([[0, 1], [0, 3], [1, 3], [2, 0], [3, 0]])
    assert score_hidden({"suggested": suggested}, case) == {"recall": (0.5 + 0 + 1) / 3}


@pytest.mark.parametrize(
    ("rival", "index"),
    [(AdamicAdar, nx.adamic_adar_index), (ResourceAllocation, nx.resource_allocation_index)],
)
def test_the_rivals_suggest_networkx_s_best_and_break_ties_at_random(rival, index):
    graph, items = nx.gnm_random_graph(30, 50, seed=100), pd.DataFrame(index=range(30))
    model, other = (rival(items, seed).fit(list(graph.edges)) for seed in (100, 101))
    for item, found in model.suggest(5).groupby("item"):
        free = [(item, candidate) for candidate in nx.non_neighbors(graph, item)]
        best = sorted((value for *_, value in index(graph, free)), reverse=True)[:5]
        assert as_set(found.to_numpy()) <= set(free)
        assert model.decision_function(found.to_numpy()) == pytest.approx(best)
    assert not model.suggest(5).equals(other.suggest(5))


def test_unseen_records_take_their_matches_with_them():
    given, truth = draw(make_matched_tables(200, random_state=100), np.random.default_rng(100), 0.3)
    matches = as_set(make_records(200, random_state=100).matches)
    seen, unseen = tables_in(given), tables_in(given["unseen"])
    for side in seen:
        assert sorted([*seen[side].index, *unseen[side].index]) == list(range(1, 101))
        assert 20 < len(unseen[side]) < 40
    assert as_set(given["pairs"]) == matches & set(product(*(t.index for t in seen.values())))
    assert as_set(cross_pairs(unseen)[truth["linked"]]) == matches - as_set(given["pairs"])


def test_boosting_matches_records_and_reads_no_ids():
    case = draw(make_matched_tables(300, random_state=100), np.random.default_rng(100))
    learned = fit(case.given, Method("um2l.baselines.match_rivals.BoostedMatches", {}, 100))
    scores = score(learned, case)
    assert scores["f1"] == scores["f1_as_new"] > 0.9


def test_f1_stands_beside_that_of_new_records_and_the_published_one():
    values = {("um2l", "f1"): 0.75, ("um2l", "f1_as_new"): 0.5, ("boosting", "f1"): 0.25}
    rows = [("a", *key, value) for key, value in values.items()]
    table = f1(results_of(rows, [("a", "Ditto", "f1", 1.0), ("b", "Other", "f1", 0.1)]))
    expected = {"um2l": 75, "um2l, as new": 50, "boosting": 25, "Ditto (published)": 100}
    assert list(table.means.loc["a"].items()) == list(expected.items())


def test_a_loss_on_one_network_shows_beside_a_good_geometric_mean():
    values = {"a": (0.8, 0.1), "b": (0.1, 0.2)}
    rows = [
        (dataset, method, "recall", value)
        for dataset, row in values.items()
        for method, value in zip(("um2l", "adamic_adar"), row, strict=True)
    ]
    rows += [("cora_split", "um2l", "auc", 0.97), ("citeseer_split", "um2l", "auc", 0.97)]
    results = results_of(rows)
    assert against_rivals(results).means["adamic_adar"].tolist() == pytest.approx([8, 0.5, 2])
    assert CLAIMS["hidden_links"][0].judge(results).outcome == "not testable"
    two_seeds = pd.concat(results.scores.assign(seed=seed) for seed in (0, 1))
    results = replace(results, scores=two_seeds)
    verdicts = [claim.judge(results).outcome for claim in CLAIMS["hidden_links"]]
    assert verdicts == ["not reproduced", "reproduced", "not reproduced"]
