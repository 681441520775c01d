"""The applications, with the configured methods, from the data to the figure."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse

from um2l.datasets.ego_networks import make_ego_network
from um2l.datasets.pictures import make_digit_pairs
from um2l.datasets.subjects import make_papers
from um2l.datasets.themes import make_themed_texts
from um2l.experiments import configuration
from um2l.experiments.methods import Method
from um2l.experiments.records import FirstSeed
from um2l.experiments.results import Results
from um2l.experiments.topics.draw import class_triplets
from um2l.experiments.verdicts import verdict
from um2l.plots.style import save_figure

ROOT = Path(__file__).parents[2]
_WIDEST_DENSE_BLOCK = 32
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def config():
    def read(name):
        return yaml.safe_load((ROOT / name).read_bytes())

    settings = read("config/datasets.yaml") | read("config/config.yaml")
    return configuration.checked(settings, read("workflow/schemas/config.yaml"))


@pytest.fixture
def run(config, tmp_path):
    """Returns the scores by measure and method, the case, the runs and the figure."""

    def run(experiment, data, names, **cases):
        def stage(module, function=None):
            module_name = f"um2l.experiments.{experiment}.{module}"
            return getattr(importlib.import_module(module_name), function or module)

        section = config[experiment]
        cases = section["cases"] | cases
        case = stage("draw")(data, np.random.default_rng(100), **cases)
        methods, runs, rows = {}, {}, []
        for name in names:
            options = configuration.method_options(section, name)
            methods[name] = section["methods"][name] | {"options": options}
            learned = stage("fit")(case.given, Method(methods[name]["estimator"], options, 100))
            measures = stage("score")(learned, case) | {"fit_seconds": learned["fit_seconds"]}
            rows += [("toy", name, 100, *measure) for measure in measures.items()]
            runs["toy", name] = learned
        results = results_of(rows, methods, cases)
        for name in section["tables"]:
            means = stage("tables", name)(results).means
            n_raw = sum(name.startswith("defaults") for name in names)  # texts have no weights
            assert means.isna().to_numpy().sum() == n_raw * ("weights" in means.index)
        figure = None
        for name in section.get("figures", []):
            figure = stage("figures", name)(results, FirstSeed({"toy": case}, runs))
            save_figure(figure, tmp_path / "figure.png")
        return results.scores.set_index(["measure", "method"])["value"], case, runs, figure

    return run


def results_of(rows, methods, cases=None):
    scores = pd.DataFrame(rows, columns=["dataset", "method", "seed", "measure", "value"])
    published = pd.DataFrame(columns=["dataset", "method", "measure", "mean", "deviation"])
    return Results(scores, published, {"toy": {"title": "Toy"}}, methods, cases)


def test_circles_are_recovered_by_the_methods_that_see_the_friendships(run):
    data = make_ego_network(200, 5, random_state=100)
    data["circles"] = np.vstack([data["circles"], np.arange(200) < 4])  # too small to count
    methods = ["km", "sp", "sca", "ego", "graph_spectral", "um2l_profiles"]
    methods += ["defaults_no_count", "defaults"]
    scores, case, _, figure = run("circles", data, methods)
    assert case.given["K"] == 5
    assert scores["ber"][["defaults", "defaults_no_count", "graph_spectral"]].max() < 0.25
    assert scores["plain_ber", "ego"] < 0.25
    errors = [float(axes.get_title().split()[-1]) for axes in figure.axes[1::2]]
    assert np.mean(errors) == pytest.approx(scores["ber", "defaults"], abs=0.005)
    friendships = set(map(frozenset, data["friendships"]))
    assert friendships.isdisjoint(map(frozenset, case.given["pairs"][~case.given["y"]]))


def test_links_are_put_down_to_their_subjects(run):
    data = make_papers(random_state=100)
    scores, case, _, _ = run("named_reasons", data, ["midpoints", "defaults"])
    assert not np.isin(case.given["unseen"]["asked"], case.given["links"]).any()
    assert scores["known", "defaults"] > 0.85 > scores["known", "midpoints"] > 0.3
    assert scores["unseen", "defaults"] > 0.3
    groups = [m.split("\t")[2:] for m in scores[:, "defaults"].index if m.startswith("links")]
    assert {subject for words, subject in groups if words.startswith(subject)} == set(data["names"])


def test_topics_are_named_without_making_the_documents_dense(run, monkeypatch):
    data = make_themed_texts(random_state=100)
    to_dense = sparse.csr_array.toarray

    def never_all_words(matrix, *arguments, **options):
        assert matrix.shape[1] <= _WIDEST_DENSE_BLOCK
        return to_dense(matrix, *arguments, **options)

    monkeypatch.setattr(sparse.csr_array, "toarray", never_all_words)
    scores, case, runs, figure = run("topics", data, ["cosine", "one_metric", "ads"], triplets=3000)
    assert len(case.given["words"]) > _WIDEST_DENSE_BLOCK
    assert scores["accuracy", "ads"] > scores["accuracy", "cosine"] > 0.6
    leading = {
        word[:-2] for topic in runs["toy", "ads"]["words"]["shared"] for word in list(topic)[:10]
    }
    assert leading >= set(data["classes"])
    assert {"coherence_weight", "coherence_shared"} <= set(scores[:, "ads"].index)
    assert len(figure.axes) == 1 + len(runs["toy", "ads"]["words"]["shared"])


def test_the_defaults_find_topics_in_the_raw_texts(run):
    data = make_themed_texts(random_state=100)
    scores, _, runs, _ = run("topics", data, ["cosine", "one_metric", "defaults"], triplets=3000)
    assert scores["accuracy", "defaults"] > scores["accuracy", "cosine"]
    leading = [
        word for topic in runs["toy", "defaults"]["words"]["shared"] for word in list(topic)[:10]
    ]
    assert {word[:-2] for word in leading} <= set(data["classes"])


def test_on_pairs_the_defaults_show_the_words_of_their_groups(run):
    data = make_themed_texts(random_state=100)
    data["y"][:30] = np.random.default_rng(100).permutation(data["y"][:30])
    scores, _, runs, _ = run(
        "topics", data, ["cosine", "one_metric", "defaults_pairs"], triplets=3000
    )
    assert scores["accuracy", "defaults_pairs"] > scores["accuracy", "cosine"]
    topics = runs["toy", "defaults_pairs"]["words"]["shared"]
    themes = [{word[:-2] for word in list(topic)[:5]} for topic in topics]
    assert all({theme} in themes for theme in data["classes"])


@pytest.mark.parametrize("experiment", ["patterns", "views", "circles", "topics"])
def test_only_the_defaults_leave_the_loss_open(config, experiment):
    section = config[experiment]
    for name, method in section["methods"].items():
        if method["estimator"].startswith(
            ("um2l.estimators.", "um2l.experiments.patterns.sparsest")
        ):
            loss = configuration.method_options(section, name).get("loss")
            assert loss == (None if name.startswith("defaults") else "smooth_hinge"), name


def test_triplets_cover_exactly_the_valid_ones():
    y = np.array([2, 0, 2, 3, 0, 2])
    drawn = set(map(tuple, class_triplets(y, 2000, np.random.default_rng(100))))
    valid = {(a, b, c) for a, b, c in np.ndindex(6, 6, 6) if a != b and y[a] == y[b] != y[c]}
    assert drawn == valid


def test_hidden_labels_are_found_and_captioned_truthfully(run):
    data = make_digit_pairs(400, random_state=100)
    scores, case, _, figure = run("weak_labels", data, ["frequency", "ads_low_rank", "defaults"])
    assert data["labels"][np.arange(400), case.given["y"]].all()
    precision = scores["average_precision"]
    assert precision["frequency"] < 0.15 < 0.7 < precision[["ads_low_rank", "defaults"]].min()
    for axes, row in zip(figure.axes, case.truth["shown"], strict=True):
        labels, mark = axes.get_xlabel().split("\n")
        true = set(np.array(data["classes"])[data["labels"][row]])
        assert (set(labels.strip("()").split(", ")) == true) == mark.endswith("right")
        assert ((axes.images[0].get_array() < 255).ravel() == (data["X"][row] > 0)).all()


@pytest.mark.parametrize(
    ("ours", "best", "sentence"),
    [
        ([0.7, 0.8, 0.9], "max", 'better than "high"'),
        ([0.7, 0.8, 0.9], "min", 'worse than "low"'),
        ([0.3, 0.6, 0.7], "max", 'not clearly different from "high"'),
    ],
)
def test_a_verdict_is_against_the_best_rival(ours, best, sentence):
    values = {"ours": ours, "low": [0.1, 0.1, 0.1], "high": [0.5, 0.5, 0.5]}
    rows = [("toy", name, s, "m", v) for name in values for s, v in enumerate(values[name])]
    results = results_of(rows, {name: {} for name in values})
    assert sentence in verdict(results, "m", "ours", ["low", "high", "absent"], best)


def test_one_seed_gives_no_verdict():
    rows = [("toy", "ours", 0, "m", 0.9), ("toy", "rival", 0, "m", 0.1)]
    assert verdict(results_of(rows, {"ours": {}, "rival": {}}), "m", "ours", ["rival"], "max") == ""
