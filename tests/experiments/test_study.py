import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from um2l.evaluation.held_out import compare

from um2l.columns.table import TypedTable
from um2l.evaluation.summary import summary_of
from um2l.evaluation.tasks import Classes, Pairs, SharedLabels, Triplets
from um2l.experiments.study import Study, run_study
from um2l.model.judgements import Judgements

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
QUICK = {"n_metrics": 2, "alpha": 0.01}
IDS = np.array([f"i{n}" for n in range(90)], dtype=object)


def make_task(kind):
    rng = np.random.default_rng(100)
    rows = np.array([rng.choice(90, 3, replace=False) for _ in range(900)])
    return {
        "classes": Classes(pd.Series(rng.choice(list("abc"), 90))),
        "pairs": Pairs(Judgements.of(rows[:, :2], rng.random(900) < 0.5)),
        "links": Pairs(Judgements.of(rows[:, :2])),
        "triplets": Triplets(Judgements.of(rows)),
        "labels": SharedLabels(
            pd.Series(rng.choice(list("abcdefgh"), 180), np.arange(180) // 2), 100
        ),
    }[kind]


@pytest.mark.parametrize("kind", ["classes", "pairs", "links", "triplets", "labels"])
def test_no_item_is_on_both_sides_of_a_fold(kind):
    folds = list(make_task(kind).folds(3, seed=100))
    assert len(folds) == 3
    for train, test in folds:
        assert not set(train.item_rows()) & set(test.item_rows())


def test_sampled_test_pairs_are_never_known_links():
    task = make_task("links")
    for _, test in task.folds(3, seed=100):
        sampled = set(map(frozenset, test.judgements.rows[~test.linked]))
        assert sampled
        assert not sampled & set(map(frozenset, task.judgements.rows))


def test_items_are_linked_exactly_if_they_share_a_label():
    task = make_task("labels")
    pairs = task.pairs()
    shared = [bool(set(task.labels[a]) & set(task.labels[b])) for a, b in pairs.judgements.rows]
    assert pairs.linked.tolist() == shared


def write_noise(folder):
    """Links that follow hidden groups, which the features know nothing about."""
    rng = np.random.default_rng(100)
    items = pd.DataFrame(rng.normal(size=(90, 40)), pd.Index(IDS, name="id")).add_prefix("x")
    items.to_csv(folder / "items.csv")
    first, second = np.triu_indices(90, 1)
    pairs = pd.DataFrame({"a": IDS[first], "b": IDS[second], "y": first % 3 == second % 3})
    pairs.sample(1500, random_state=100).to_csv(folder / "pairs.csv", index=False)
    return Study(folder / "items.csv", pairs=folder / "pairs.csv", seed=100, model=QUICK)


def test_memorised_items_earn_no_held_out_score(tmp_path):
    model = run_study(replace(write_noise(tmp_path), model={"loss": "smooth_hinge"}))
    seen = Pairs(Judgements.of(model.constraints_, model.links_))
    assert seen.score(model, model.items) > 0.7
    assert abs(np.mean(model.metadata_["held_out"]["folds"]["model"]) - 0.5) < 0.08
    assert "Do not rely on this model" in summary_of(model).verdict


def test_a_fold_is_encoded_from_its_training_items_alone(tmp_path, monkeypatch):
    tables, learn = [], TypedTable.learn
    monkeypatch.setattr(TypedTable, "learn", lambda t: tables.append(set(t.ids)) or learn(t))
    run_study(Study(**{**vars(write_noise(tmp_path)), "folds": 3}))
    everything, *in_folds = tables
    held_out = {frozenset(everything - table) for table in in_folds}
    assert sorted(map(len, held_out)) == [30, 30, 30]
    assert frozenset.union(*held_out) == set(IDS)


def test_the_example_gives_back_its_planted_reasons():
    model = run_study(Study(EXAMPLES / "customers.csv", pairs=EXAMPLES / "pairs.csv", folds=3))
    findings = summary_of(model)
    planted = runpy.run_path(EXAMPLES / "generate.py")["REASONS"]
    assert {frozenset(list(reason.columns)[:2]) for reason in findings.reasons} == set(
        map(frozenset, planted)
    )
    ours, one_metric, euclidean, _ = (score.value for score in findings.scores)
    assert ours > 0.9 > 0.87 > max(one_metric, euclidean)
    assert findings.verdict.startswith("Several metrics help")


def test_it_says_so_where_several_metrics_do_not_help():
    study = Study(EXAMPLES / "products.csv", label="shelf", folds=3, model=QUICK)
    assert summary_of(run_study(study)).verdict.startswith("Several metrics do not help")


def test_several_labels_a_row_are_learned_as_links(tmp_path):
    rng = np.random.default_rng(100)
    items = pd.DataFrame(rng.uniform(size=(150, 4)), columns=["hue", "size", "x", "y"])
    items["tags"] = [f"hue {int(h * 4)}; size {int(s * 4)}" for h, s in items.to_numpy()[:, :2]]
    items.loc[0, "tags"] = ""
    items.to_csv(tmp_path / "items.csv", index=False)
    findings = summary_of(
        run_study(Study(tmp_path / "items.csv", label="tags", folds=3, model=QUICK))
    )
    assert {reason.main[0] for reason in findings.reasons} == {"hue", "size"}
    assert findings.scores[0].value > 0.85
    assert "Items with no label (1) are not learned from." in findings.notes


@pytest.mark.parametrize(
    ("ours", "n_cases", "verdict"),
    [
        ([0.80, 0.81, 0.79], 100, "better"),
        ([0.60, 0.61, 0.59], 100, "worse"),
        ([0.90, 0.60, 0.80], 10_000, "unclear"),
        ([1.0, 1.0, 1.0], 3, "unclear"),
        ([0.72, 0.90, 0.80], 30, "unclear"),
        ([0.72, 0.90, 0.80], 3_000, "better"),
        ([0.701, 0.701, 0.701], 10_000, "unclear"),
    ],
)
def test_only_a_gain_beyond_the_noise_counts(ours, n_cases, verdict):
    assert compare(ours, [0.7, 0.7, 0.7], n_cases) == verdict


@pytest.mark.parametrize("sources", [{}, {"label": "a", "pairs": "b"}])
def test_a_study_has_one_kind_of_supervision(sources):
    with pytest.raises(ValueError, match="exactly one"):
        Study("items.csv", **sources)


def test_the_example_tables_are_what_their_generator_writes(tmp_path):
    runpy.run_path(EXAMPLES / "generate.py")["write_examples"](tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_text() for path in EXAMPLES.glob("*.csv")}
