"""Files that a release wrote stand for users' files. Never write them, or their answers, again."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from um2l import load_model
from um2l.experiments.records import read_record
from um2l.report.page import write_report

RELEASE = Path(__file__).with_name("v0_1_0")
ANSWERS = json.loads((RELEASE / "answers.json").read_text())
answers = runpy.run_path(str(Path(__file__).with_name("questions.py")))["answers"]


def assert_same(found, expected):
    assert set(found) == set(expected)
    for name, value in expected.items():
        if np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(found[name], value, rtol=1e-7, atol=1e-9, err_msg=name)
        else:
            assert found[name] == value, name


@pytest.mark.parametrize("name", ANSWERS)
def test_models_give_the_answers_that_they_gave(name, tmp_path):
    model = load_model(RELEASE / f"{name}.h5")
    assert_same(answers(model), ANSWERS[name])
    model.save(tmp_path / "again.h5")
    assert_same(answers(load_model(tmp_path / "again.h5")), ANSWERS[name])


def test_a_study_keeps_its_held_out_scores(tmp_path):
    write_report(load_model(RELEASE / "study.h5"), tmp_path / "report.html")
    assert "link AUC" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_stream_goes_on():
    model = load_model(RELEASE / "stream.h5")
    before = model.n_steps_
    model.partial_fit(np.arange(100).reshape(50, 2), np.arange(50) % 2)
    assert model.n_steps_ > before > 0


def test_a_result_file_opens_whole():
    def leaves(tree, prefix=""):
        for name, value in tree.items():
            if isinstance(value, dict):
                yield from leaves(value, f"{prefix}{name}/")
            else:
                yield prefix + name, value.tolist() if isinstance(value, np.ndarray) else value

    expected = json.loads((RELEASE / "results/runs.json").read_text())
    assert dict(leaves(read_record(RELEASE / "results/runs.h5"))) == expected


@pytest.mark.parametrize("name", ["pairs", "triplets", "classifier"])
def test_small_models_give_the_answers_that_they_gave(name):
    folder = RELEASE / "small_models"
    model = load_model(folder / f"format1_{name}.h5")
    expected = json.loads((folder / "format1_answers.json").read_text())[name]
    dates = pd.to_datetime(["2020-03-01", "2021-05-05", "2022-01-31"])
    new = pd.DataFrame({"group": ["a", "a", "new"], "size": [9.0, None, 11.5], "since": dates})
    prediction = {
        "pairs": lambda: model.predict_proba([[0, 1], [0, 2]], items=new),
        "triplets": lambda: model.decision_function([[0, 1, 2]], items=new),
        "classifier": lambda: model.predict_proba(new),
    }[name]()
    np.testing.assert_allclose(prediction, expected["prediction"], atol=1e-9)
    distances = model.metric_distances([["001", "003"], ["007", "059"]])
    np.testing.assert_allclose(distances, expected["distances"])
    assert model.neighbors_of("007", 2)["neighbor"].tolist() == expected["neighbors"]
