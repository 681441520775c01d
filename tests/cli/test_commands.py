import gc
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from um2l import UM2LPairs, load_model
from um2l.cli import packaged
from um2l.cli.arguments import parse
from um2l.columns import reading

COMMANDS = ["fit", "predict", "explain", "neighbors", "report", "examples", "run"]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def output_and_imports(words):
    run = python("-X", "importtime", "-m", "um2l", *words.split(), check=True)
    return run.stdout, {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_help_imports_no_heavy_library():
    output, imported = output_and_imports("--help")
    assert all(command in output for command in COMMANDS)
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "h5py", "matplotlib", "snakemake"}


def test_the_report_needs_no_matplotlib(fit, features, pairs):
    fit(features, pairs)
    _, imported = output_and_imports("report model.h5 -o report.html")
    assert "jinja2" in imported
    assert "matplotlib" not in imported


def test_garbage_is_still_collected_while_a_command_works(um2l, monkeypatch):
    collecting = []
    monkeypatch.setattr(packaged, "examples", lambda _: collecting.append(gc.isenabled()))
    um2l("examples")
    assert collecting == [True]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_the_help_are_valid(um2l, command):
    examples = um2l(f"{command} --help").out.partition("examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        assert parse(shlex.split(example)[1:]).handler.endswith(command)


def test_a_saved_model_answers_alike_in_another_process(um2l, fit, features, pairs):
    fit(features, pairs, "--n-metrics 2")
    question = "predict model.h5 --pairs links.csv"
    assert python("-m", "um2l", *question.split(), check=True).stdout == um2l(question).out


def test_the_command_and_python_learn_the_same_model(um2l, fit, features, pairs):
    fit(features, pairs)
    model = UM2LPairs(features, n_metrics=1, alpha=0.01, random_state=0)
    model.fit(pairs[["a", "b"]], pairs["linked"] == "yes")
    distances = um2l("predict model.h5 --pairs links.csv").table["distance"].astype(float)
    np.testing.assert_allclose(distances, model.pair_distance(pairs[["a", "b"]]), rtol=1e-5)


def test_neighbours_are_the_nearest_and_reasons_count_from_one(um2l, fit, features, pairs):
    fit(features, pairs, "--n-metrics 2")
    others = features.index[1:]
    distances = load_model("model.h5").metric_distances([["i0", other] for other in others])
    for option, column in [("", distances.min(axis=1)), ("--reason 1", distances[:, 0])]:
        found = um2l(f"neighbors model.h5 i0 -k 4 {option}").table
        np.testing.assert_allclose(found["distance"].astype(float), np.sort(column)[:4], rtol=1e-4)
    assert set(found["reason"]) == {"1"}
    assert "from 1 to" in um2l("neighbors model.h5 i0 --reason 0").error


def test_new_items_join_the_stored_ones_and_replace_those_of_their_id(um2l, fit, features, pairs):
    fit(features, pairs)
    before = um2l("explain model.h5 i2 i3").out
    features.loc[["i0", "i0"]].set_axis(pd.Index(["new", "i1"], name="id")).to_csv("new.csv")
    found = um2l("neighbors model.h5 new -k 2 --items new.csv").table
    assert set(found["neighbor"]) == {"i0", "i1"}
    assert um2l("explain model.h5 i2 i3 --items new.csv").out == before


def test_triplets_are_learned_and_predicted(um2l, fit, features):
    triplets = pd.DataFrame(
        [[f"i{n}", f"i{(n + 2) % 60}", f"i{(n + 5) % 60}"] for n in range(60)],
        columns=["anchor", "closer", "farther"],
    )
    fit(features, triplets)
    answers = um2l("predict model.h5 --triplets links.csv").table
    assert np.mean(answers["closer"] == triplets["closer"]) > 0.9


def test_without_items_neither_model_nor_report_holds_an_id(um2l, fit, features, pairs):
    secret = {name: f"secret-{name}" for name in features.index}
    options = "--no-items --report page.html --folds 3"
    fit(features.rename(index=secret), pairs.replace(secret), options)
    assert b"secret" not in Path("model.h5").read_bytes() + Path("page.html").read_bytes()
    assert "without its items" in um2l("neighbors model.h5 secret-i0").error
    assert len(um2l("neighbors model.h5 secret-i0 --items items.csv").table) == 10


def test_a_file_is_typed_once(um2l, fit, features, pairs, monkeypatch):
    typings, untyped = [], reading.Untyped
    monkeypatch.setattr(reading, "Untyped", lambda *given: typings.append(1) or untyped(*given))
    assert "a new item" in fit(features, pairs, "--folds 3 --report page.html").out
    assert len(typings) == 1
    assert len(um2l("predict model.h5 items.csv --pairs links.csv").table) == len(pairs)
    assert len(typings) == 2


def test_only_our_own_models_and_reports_are_replaced(um2l, fit, features, pairs):
    for _ in range(2):
        assert fit(features, pairs, "--report page.html").status == 0
    with h5py.File("data.h5", "w") as file:
        file["measurements"] = np.arange(9)
    Path("thesis.html").write_text("<!doctype html>\n<title>What um2l found</title>")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "not a um2l model" in um2l("fit items.csv --pairs links.csv -o data.h5").error
    assert "not a um2l report" in um2l("report model.h5 -o thesis.html").error
    assert "not a um2l report" in fit(features, pairs, "--report thesis.html").error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_no_file_of_the_users_is_overwritten(um2l, fit, features, pairs):
    fit(features, pairs)
    Path("notes.txt").write_text("mine")
    Path("alias.h5").symlink_to("items.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for output in ["items.csv", "./links.csv", "alias.h5", "notes.txt", ".", "absent/m.h5"]:
        assert output in um2l(f"fit items.csv --pairs links.csv -o {output}").error
    for output in ["model.h5", "items.csv"]:
        assert output in um2l(f"report model.h5 -o {output}").error
    assert "twice" in um2l("fit items.csv --pairs links.csv -o new --report new").error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit items.csv -o m.h5", "--label --pairs --triplets"),
        ("fit items.csv --label sort -o m.h5", "no column 'sort'. The columns are 'id', 'size'"),
        ("fit items.csv --label kind --ignore colour -o m.h5", "no column 'colour'"),
        ("fit items.csv --label kind --folds 1 -o m.h5", "folds must be"),
        ("fit items.csv --label kind --alpha nan -o m.h5", "not a positive number"),
        ("fit absent.csv --label kind -o m.h5", "absent.csv: No such file"),
        ("fit model.h5 --label kind -o m.h5", "not a table"),
        ("predict model.h5", "Name the file of items"),
        ("predict model.h5 items.csv --id name", "no column 'name'"),
        ("guess", "invalid choice"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(um2l, fit, items, words, cause):
    fit(items)
    assert cause in um2l(words).error


def test_examples_are_copied_but_never_over_another_file(um2l):
    assert "customers.csv" in um2l("examples").out
    Path("pairs.csv").write_text("mine")
    assert "pairs.csv exists" in um2l("examples").error
    assert Path("pairs.csv").read_text() == "mine"


def test_run_hands_its_arguments_to_snakemake_in_this_folder(um2l, tmp_path, monkeypatch):
    elsewhere = tmp_path / "package"
    elsewhere.mkdir()
    (elsewhere / "Snakefile").write_text(
        "open('seen', 'w').write(f\"{workflow.cores} {config['word']}\")\nraise SystemExit(3)\n"
    )
    monkeypatch.setattr(packaged, "workflow_root", lambda: elsewhere)
    assert um2l("run --cores 7 --config", "word=two words").status != 0
    assert Path("seen").read_text() == "7 two words"
