import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

from um2l.experiments.classification import figures, tables
from um2l.experiments.classification import fit as fitting
from um2l.experiments.classification.draw import draw
from um2l.experiments.classification.score import score
from um2l.experiments.methods import Method
from um2l.experiments.metric_count import figures as count_figures
from um2l.experiments.metric_count import tables as count_tables
from um2l.experiments.results import Results


def split(data, **options):
    return draw(data, np.random.default_rng(100), 0.3, 0.3, **{"time_limit": 60} | options)


@pytest.fixture
def case():
    X, y = make_moons(300, noise=0.35, random_state=100)
    return split({"X": X, "y": y})


@pytest.fixture
def in_this_process(monkeypatch):
    """A test process has used threads, which a forked child could wait for in vain."""
    monkeypatch.setattr(fitting, "within_time_limit", lambda work, seconds: work())


def test_the_three_parts_are_stratified_and_share_no_row():
    y = np.repeat([0, 1, 2], [100, 20, 1])
    given, truth = split({"X": np.arange(121.0)[:, None], "y": y})
    tuning, final = given["tuning"], given["final"]
    parts = [tuning["X"], tuning["X_asked"], final["X_asked"]]
    assert sorted(np.concatenate(parts).ravel()) == list(range(121))
    assert set(final["X"].ravel()) == set(np.concatenate(parts[:2]).ravel())
    assert np.bincount(tuning["y"]).tolist() == [40, 8, 1]
    assert np.bincount(truth["y_test"]).tolist() == [30, 6]
    np.testing.assert_array_equal(y[final["X_asked"].ravel().astype(int)], truth["y_test"])
    assert "y_asked" not in final


def test_held_out_text_has_no_say_in_the_features():
    rng = np.random.default_rng(100)
    texts = [" ".join(f"w{n}" for n in rng.integers(300, size=30)) for _ in range(300)]
    y = np.arange(300) % 2
    rows = split({"X": np.arange(300.0)[:, None], "y": y}).given
    before = split({"texts": texts, "y": y}).given
    for problem in "final", "tuning":
        for row in rows[problem]["X_asked"].ravel().astype(int):
            texts[row] = "w1 w2 novel"
        after = split({"texts": texts, "y": y}).given[problem]
        np.testing.assert_array_equal(after["X"], before[problem]["X"])
        assert not np.allclose(after["X_asked"], before[problem]["X_asked"])


@pytest.mark.usefixtures("in_this_process")
def test_any_classifier_is_tuned_on_validation_rows_and_refitted_on_both(case):
    counts, tuning, final = [1, 15, 110], case.given["tuning"], case.given["final"]
    method = Method("sklearn.neighbors.KNeighborsClassifier", {"grid": {"n_neighbors": counts}}, 0)
    learned = fitting.fit(case.given, method)
    models = [KNeighborsClassifier(k).fit(tuning["X"], tuning["y"]) for k in counts]
    best = max(models, key=lambda model: model.score(tuning["X_asked"], tuning["y_asked"]))
    assert learned["chosen"] == {"n_neighbors": best.n_neighbors} == {"n_neighbors": 15}
    accuracy = best.fit(final["X"], final["y"]).score(final["X_asked"], case.truth["y_test"])
    assert score(learned, case)["error"] == pytest.approx(1 - accuracy)


@pytest.mark.usefixtures("in_this_process")
def test_a_comparison_method_is_also_scored_under_our_vote(case):
    method = Method("um2l.baselines.euclidean.Euclidean", {"n_neighbors": 1}, 0)
    scores = score(fitting.fit(case.given, method), case)
    assert scores["soft_error"] < scores["error"] < 0.3


@pytest.mark.usefixtures("in_this_process")
def test_the_svm_does_not_depend_on_the_units():
    X, y = make_moons(300, noise=0.1, random_state=100)
    case = split({"X": X * [1, 1e6], "y": y})
    learned = fitting.fit(case.given, Method("um2l.baselines.svm.standardized_svm", {}, 0))
    assert score(learned, case)["error"] < 0.05


class Endless(BaseEstimator):
    def fit(self, X, y):
        sum(range(10**15))


def test_a_stopped_fit_has_no_score_and_a_crash_is_raised(case, monkeypatch):
    with pytest.raises(RuntimeError, match="mu must be"):
        fitting.fit(case.given, Method("um2l.baselines.lmnn.LMNN", {"mu": -1}, 0))
    monkeypatch.setattr(Method, "build", lambda self: Endless())
    learned = fitting.fit(case.given | {"time_limit": 0.2}, Method("", {}, 0))
    assert np.isnan([learned["fit_seconds"], score(learned, case)["error"]]).all()


def results_of(measures, methods):
    rows = [
        (dataset, method, seed, measure, value + 0.001 * seed)
        for measure, by_method in measures.items()
        for method, values in by_method.items()
        for dataset, value in zip("ba", values, strict=True)
        for seed in (0, 1)
    ]
    scores = pd.DataFrame(rows, columns=["dataset", "method", "seed", "measure", "value"])
    published = pd.DataFrame(columns=["dataset", "method", "measure", "mean", "deviation"])
    cases = {"validation_share": 0.3, "test_share": 0.3, "time_limit": 60}
    return Results(scores, published, {"b": {"title": "B"}, "a": {"title": "A"}}, methods, cases)


@pytest.fixture
def results():
    """`slow` was stopped on A. On B it is best on the test part, but not on validation."""
    groups = {"mine": "ours", "slow": "local", "plain": "plain"}
    return results_of(
        {
            "error": {"mine": [0.10, 0.2], "slow": [0.05, np.nan], "plain": [0.105, 0.3]},
            "validation_error": {"slow": [0.2, np.nan], "plain": [0.1, 0.3]},
            "soft_error": {"slow": [0.04, np.nan], "plain": [0.09, 0.25]},
            "soft_validation_brier": {"slow": [0.1, np.nan], "plain": [0.2, 0.4]},
        },
        {name: {"group": group, "options": {}} for name, group in groups.items()},
    )


def test_a_stopped_method_ranks_last_and_loses(results):
    assert tables.ranks(results).means.to_numpy().tolist() == [[2, 1, 3], [1, 3, 2], [1.5, 2, 2.5]]
    assert tables.wins(results).means.to_numpy().tolist() == [[1, 0, 1], [2, 0, 0], [1, 0, 1]]
    assert "| N/A" in tables.error(results).to_markdown()


def wins_of(mine, **rivals):
    """The table for one data set, from each method's error on each seed."""
    errors = pd.DataFrame({"mine": mine} | rivals).rename_axis(index="seed", columns="method")
    scores = errors.stack().rename("value").reset_index().assign(dataset="a", measure="error")
    methods = {"mine": {"group": "ours"}} | {name: {} for name in rivals}
    return tables.wins(Results(scores, pd.DataFrame(), {"a": {"title": "A"}}, methods, {}))


WON, UNCLEAR, LOST = [1, 0, 0], [0, 1, 0], [0, 0, 1]


@pytest.mark.parametrize(
    ("mine", "theirs", "counts"),
    [
        ([0.1, 0.2, 0.3], [0.102, 0.203, 0.302], WON),
        ([0.1, 0.2, 0.3], [0.098, 0.197, 0.298], LOST),
        ([0.1, 0.2, 0.3], [0.4, 0.21, 0.5], UNCLEAR),
        ([0.1, 0.2, 0.3], [0.01, 0.11, np.nan], WON),
        ([0.1, 0.2, np.nan], [0.5, 0.6, 0.7], LOST),
        ([0.1, 0.2, np.nan], [0.5, 0.6, np.nan], UNCLEAR),
        ([0.1], [0.9], UNCLEAR),
        ([0.1], [np.nan], WON),
    ],
)
def test_a_win_takes_a_steady_gap_or_a_stopped_rival(mine, theirs, counts):
    table = wins_of(mine, rival=theirs)
    assert table.means.to_numpy().tolist() == [counts, counts]
    assert ("no verdict" in table.caption) == (len(mine) == 1)


def test_the_lowest_rival_is_one_method_on_all_seeds():
    table = wins_of([0.2, 0.2, 0.2], early=[0.1, 0.1, 0.4], late=[0.4, 0.4, 0.1])
    assert table.means.loc["The lowest of these"].tolist() == UNCLEAR


def test_the_best_rival_is_chosen_without_the_test_part(results):
    table = tables.vote(results)
    np.testing.assert_allclose(table.means["Best rival, own vote"][:2], [0.1055, 0.3005])
    np.testing.assert_allclose(table.means["Best rival, our vote"][:2], [0.0405, 0.2505])
    assert "slow on B" in table.caption


def test_a_rival_without_a_vote_counts_in_the_wins_alone():
    errors = {"mine": [0.1, 0.2], "plain": [0.3, 0.3], "svm": [0.01, 0.01]}
    measures = {"error": errors}
    for name in "validation_error", "soft_error", "soft_validation_brier":
        measures[name] = {"plain": [0.3, 0.3]}
    groups = {"mine": "ours", "plain": "plain", "svm": "general"}
    results = results_of(measures, {n: {"group": g, "options": {}} for n, g in groups.items()})
    assert tables.wins(results).means.loc["The lowest of these"].tolist() == [0, 0, 2]
    np.testing.assert_allclose(tables.vote(results).means["Best rival, own vote"], 0.3005)


def test_the_bars_show_the_errors_and_mark_a_stopped_fit(results):
    panel = figures.error(results, None).axes[1]
    assert [bar.get_width() for bar in panel.patches] == pytest.approx([20.05, 0, 30.05])
    assert panel.texts[1].get_text().strip() == "N/A"


def test_the_curves_follow_the_count_and_mark_the_classes():
    results = results_of(
        {"error": {"ads@10": [0.1, 0.2], "ads@2": [0.3, 0.4]}, "n_classes": {"ads@2": [5, 3]}},
        {"ads": {"sweep": {"option": "n_metrics", "values": [10, 2]}}},
    )
    curve, classes = count_figures.error(results, None).axes[0].lines
    np.testing.assert_allclose(curve.get_xydata(), [[2, 30.05], [10, 10.05]])
    assert classes.get_xdata()[0] == 5
    table = count_tables.error(results)
    assert table.means.loc["A, 3 classes", "ads"]["K = 10"] == pytest.approx(0.2005)
