import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from um2l.columns.table import TypedTable
from um2l.evaluation.summary import summary_of
from um2l.evaluation.tasks import SharedLabels
from um2l.experiments.study import Study, run_study

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
QUICK = {"n_metrics": 2, "alpha": 0.01}
IDS = np.array([f"i{n}" for n in range(90)], dtype=object)


def test_items_are_linked_exactly_if_they_share_a_label():
    labels = np.random.default_rng(100).choice(list("abcdefgh"), 180)
    task = SharedLabels(pd.Series(labels, np.arange(180) // 2), 100)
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
    assert model.score(model.item_ids_.to_numpy()[model.constraints_], model.links_) > 0.7
    assert abs(np.mean(model.metadata_["held_out"]["folds"]["model"]) - 1 / 3) < 0.08
    assert "Do not rely on this model" in summary_of(model).verdict


def test_a_fold_is_encoded_from_its_training_items_alone(tmp_path, monkeypatch):
    tables, learn = [], TypedTable.learn
    monkeypatch.setattr(TypedTable, "learn", lambda t: tables.append(set(t.ids)) or learn(t))
    run_study(Study(**{**vars(write_noise(tmp_path)), "folds": 3}))
    held_out = {frozenset(range(90)) - table for table in tables[1:]}
    assert sorted(map(len, held_out)) == [30, 30, 30]
    assert frozenset.union(*held_out) == set(range(90))


def test_the_example_gives_back_its_planted_reasons():
    model = run_study(Study(EXAMPLES / "customers.csv", pairs=EXAMPLES / "pairs.csv", folds=3))
    findings = summary_of(model)
    planted = runpy.run_path(EXAMPLES / "generate.py")["REASONS"]
    assert {frozenset(list(reason.columns)[:2]) for reason in findings.reasons} == set(
        map(frozenset, planted)
    )
    ours, plain, guessing = (score.value for score in findings.scores)
    assert ours > 0.9 > 0.8 > plain > guessing
    assert all(reason.confirmed for reason in findings.reasons)
    assert "and than plain likeness" in findings.verdict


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


@pytest.mark.parametrize("sources", [{}, {"label": "a", "pairs": "b"}])
def test_a_study_has_one_kind_of_supervision(sources):
    with pytest.raises(ValueError, match="exactly one"):
        Study("items.csv", **sources)


def test_the_example_tables_are_what_their_generator_writes(tmp_path):
    runpy.run_path(EXAMPLES / "generate.py")["write_examples"](tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_text() for path in EXAMPLES.glob("*.csv")}
