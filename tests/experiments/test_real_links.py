"""The draws, scores and tables of `links` and `materials`."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l.datasets.colleagues import make_colleagues
from um2l.datasets.item_tables import unpack_items
from um2l.datasets.materials import make_judged_items
from um2l.datasets.networks import network
from um2l.experiments.links import figures, tables
from um2l.experiments.links.draw import draw
from um2l.experiments.links.fit import asked_pairs, fit
from um2l.experiments.links.score import score
from um2l.experiments.materials.draw import draw as draw_materials
from um2l.experiments.methods import Method
from um2l.experiments.records import Case, FirstSeed
from um2l.experiments.results import Results
from um2l.scores.calibration import likeliest_totals

METHODS = {"ours": {"group": "ours"}, "one": {}, "two": {}}


def results_of(rows, methods=METHODS, published=()):
    scores = pd.DataFrame(rows, columns=["dataset", "method", "seed", "measure", "value"])
    theirs = pd.DataFrame(published, columns=["dataset", "method", "measure", "mean"])
    datasets = {name: {"title": name.upper()} for name in scores["dataset"]}
    return Results(scores, theirs, datasets, methods, {"test_share": 0.3})


@pytest.mark.parametrize("form", ["table", "matrix"])
def test_training_has_nothing_of_the_test_items_and_all_their_pairs_are_asked(form):
    links = make_colleagues(40, random_state=100)["links"]
    names = np.arange(1.0, 41)[:, None]  # each item's cell says which it is
    items = pd.DataFrame(names, columns=["name"]) if form == "table" else sparse.csr_array(names)
    given, truth = draw(network(items, links), np.random.default_rng(100), 0.3)

    def named(items):
        cells = items["name"] if form == "table" else pd.Series(items.toarray()[:, 0])
        return cells.astype(int) - 1

    pairs, unseen = asked_pairs(given)
    seen, unseen = named(unpack_items(given["items"])), named(unseen)
    assert len(unseen) == 12
    assert sorted([*seen, *unseen]) == list(range(40))
    known = set(map(tuple, links.tolist()))
    assert {(seen[i], seen[j]) for i, j in given["links"]} == known & set(combinations(seen, 2))
    asked = [(unseen[i], unseen[j]) for i, j in pairs]
    assert sorted(asked) == list(combinations(unseen, 2))
    assert truth["linked"].tolist() == [pair in known for pair in asked]


def test_a_published_split_is_kept_and_scored_apart():
    split = {"seen": np.array([1, 3]), "pairs": np.array([[0, 1], [0, 2]])}
    data = network(sparse.eye_array(4, format="csr"), np.array([[3, 1]]))
    data["split"] = split | {"linked": np.array([True, False])}
    case = draw(data, np.random.default_rng(100), 0.3)
    assert case.given["items"].indices.tolist() == [1, 3]
    assert case.given["links"].tolist() == [[0, 1]]
    assert asked_pairs(case.given)[0].tolist() == [[0, 1], [0, 2]]
    scores = score({"decisions": np.array([2.0, 1.0])}, case)
    assert scores == {"listed_auc": 1, "listed_average_precision": 1}
    rows = [("a", "ours", 0, *measure) for measure in scores.items()]
    published = [("a", "DEAL", measure, 0.9) for measure in scores]
    table = tables.published_split(results_of(rows, published=published))
    assert table.means.loc["A", "AUC"].to_dict() == {"ours": 1, "DEAL (published)": 0.9}


def test_no_triplet_spans_the_seen_and_the_unseen_materials():
    data = make_judged_items(random_state=100)
    given = draw_materials(data, np.random.default_rng(100), 0.3).given
    task = given["unseen_items"]
    seen, unseen = (set(unpack_items(task[key]).index) for key in ("items", "test_items"))
    assert (len(seen), len(unseen), len(seen | unseen)) == (28, 12, 40)
    pooled = [*data["training"].tolist(), *data["test"].tolist()]
    assert task["triplets"].tolist() == [row for row in pooled if set(row) <= seen]
    assert task["test_triplets"].tolist() == [row for row in pooled if set(row) <= unseen]
    assert set(given["no_features"]) == {"triplets", "test_triplets"}


def test_the_scores_agree_with_brute_force():
    rng = np.random.default_rng(100)
    chances = rng.random(200)
    linked = rng.random(200) < chances
    learned = {"decisions": chances, "probabilities": chances, "yes": chances > 0.5}
    scores = score(learned, Case({}, {"linked": linked}))
    assert scores["auc"] == pytest.approx(np.mean(chances[linked, None] > chances[~linked]))
    precisions = [linked[chances >= chance].mean() for chance in chances[linked]]
    assert scores["average_precision"] == pytest.approx(np.mean(precisions))
    top = np.argsort(-chances)[:10]
    assert scores["expected_in_0.05"] == pytest.approx(chances[top].sum())
    assert scores["found_in_0.05"] == pytest.approx(linked[top].sum())
    assert scores["right_yes"] / scores["yes"] == pytest.approx(linked[chances > 0.5].mean())


@pytest.mark.parametrize("y", [[1, 1, 0, 0], [1, 0, 0, 1]])
def test_pairs_that_tie_at_the_cut_count_in_equal_parts(y):
    assert likeliest_totals(y, [0.9, 0.5, 0.5, 0.5], 0.5) == pytest.approx((1.4, 1 + 1 / 3))


def test_each_set_has_its_own_best_rival_and_the_mean_is_geometric():
    values = {"a": (0.4, 0.1, 0.05), "b": (0.3, 0.1, 0.3)}
    rows = [
        (dataset, method, seed, "average_precision", value)
        for dataset, row in values.items()
        for method, value in zip(METHODS, row, strict=True)
        for seed in range(2 if dataset == "a" else 3)
    ]
    table = tables.against_best(results_of(rows))
    expected = {("A", "one"): 4, ("B", "two"): 1, ("Geometric mean", ""): 2}
    assert table.means["ours"].to_dict() == pytest.approx(expected)
    assert table.caption.endswith("Seeds: 0 to 1; B: 0 to 2.")


def test_calibration_pools_the_splits_before_it_divides():
    counts = {"expected_in_0.05": (3, 3), "found_in_0.05": (0, 4)}
    rows = [
        ("a", "ours", seed, name, pair[seed]) for name, pair in counts.items() for seed in (0, 1)
    ]
    assert tables.calibration(results_of(rows)).means.loc["A", "ours"] == 1.5


def test_tables_and_figures_allow_for_a_method_without_probabilities():
    case = draw(make_colleagues(random_state=100), np.random.default_rng(100), 0.3)
    runs = {
        ("a", name): fit(case.given, Method(f"um2l.baselines.link_rivals.{name}", {}, 100))
        for name in ("LogisticLinks", "PlainDistance")
    }
    assert all(run["decisions"].dtype == np.float32 for run in runs.values())
    rows = [(*key, 100, *item) for key, run in runs.items() for item in score(run, case).items()]
    results = results_of(rows, {name: {} for _, name in runs})
    assert tables.auc(results).means.loc["A"].idxmax() == "LogisticLinks"
    assert list(tables.yes_answers(results).means) == ["LogisticLinks"]
    first = FirstSeed({"a": case}, runs)
    assert len(figures.precision_recall(results, first).axes[0].lines) == 3
    assert len(figures.calibration(results, first).axes[0].lines) == 2
