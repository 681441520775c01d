"""Ordinary and bad inputs, and the right outcome of each on the command line."""

import errno
import os
import re
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import psutil
import pytest

from um2l import UM2LClassifier, load_model


def predictions(um2l, source="items.csv"):
    return um2l(f"predict model.h5 {source}").table["kind"].tolist()


@pytest.mark.parametrize(
    ("scale", "shift"), [([1e6, 1], 0), ([1e-9, 1e-9], 0), ([1, 1], 1e9)], ids=str
)
def test_units_do_not_matter(um2l, fit, items, scale, shift):
    fit(items)
    before = um2l("predict model.h5 items.csv").table
    items[["size", "noise"]] = items[["size", "noise"]] * scale + shift
    fit(items)
    after = um2l("predict model.h5 items.csv").table
    assert after["kind"].equals(before["kind"])
    shares = [table["vote_share"].astype(float) for table in (after, before)]
    np.testing.assert_allclose(*shares, atol=0.02)


def test_constant_and_copied_columns_and_more_columns_than_rows(fit, items):
    extra = pd.DataFrame(np.random.default_rng(100).normal(size=(60, 70)), items.index)
    assert fit(items.join(extra.add_prefix("x")).assign(same=3, copy=items["size"])).status == 0
    weights = load_model("model.h5").column_weights_
    assert np.isfinite(weights).all(axis=None)
    assert weights.loc[0, "same"] == 0 < weights.loc[0, ["size", "copy"]].sum()


def test_classes_far_apart_give_a_usable_model(um2l, fit, items):
    items["size"] += 1e4 * (items["kind"] == "large")
    fit(items)
    assert load_model("model.h5").column_weights_.loc[0, "size"] > 0
    assert predictions(um2l) == items["kind"].tolist()


def test_classes_of_one_and_of_three_are_fitted_and_scored(um2l, fit, items):
    items.loc[["i0", "i1", "i3", "i5"], "kind"] = ["lone", "trio", "trio", "trio"]
    assert "a new item" in fit(items, options="--folds 3").out
    assert set(load_model("model.h5").classes_) == {"large", "small", "lone", "trio"}
    assert "i0" not in um2l("neighbors model.h5 i0 -k 100").table["neighbor"].tolist()


@pytest.mark.parametrize("names", [("True", "False"), ("-1", "+1"), ("01", "1"), ("a b", "None")])
def test_predictions_are_in_the_users_labels(um2l, fit, items, names):
    items["kind"] = np.where(items["kind"] == "large", *names)
    fit(items)
    assert np.mean(predictions(um2l) == items["kind"]) > 0.95


def test_shuffled_integer_ids_are_labels_and_not_positions(um2l, fit, features, pairs):
    number = dict(zip(features.index, np.random.default_rng(100).permutation(60), strict=True))
    fit(features, pairs)
    named = um2l("neighbors model.h5 i7").table
    fit(features.rename(index=number), pairs.assign(a=pairs.a.map(number), b=pairs.b.map(number)))
    numbered = um2l(f"neighbors model.h5 {number['i7']}").table
    assert numbered["neighbor"].tolist() == [str(number[name]) for name in named["neighbor"]]


def test_columns_are_matched_by_name_at_prediction(um2l, fit, items):
    fit(items)
    items.assign(more=1).reset_index().iloc[:, ::-1].rename(columns=str.upper).to_csv(
        "other.csv", index=False
    )
    answers = [um2l(f"predict model.h5 {name}.csv").table for name in ("items", "other")]
    assert answers[0].to_numpy().tolist() == answers[1].to_numpy().tolist()
    items.drop(columns="size").to_csv("other.csv")
    assert "no column 'size'" in um2l("predict model.h5 other.csv").error


def test_identical_repeated_and_contradictory_pairs_are_fitted(um2l, fit, features, pairs):
    features.loc["i2"] = features.loc["i0"]
    odd = pd.DataFrame([["i0", "i2", "no"], ["i0", "i2", "yes"], ["i4", "i4", "no"]])
    fit(features, pd.concat([pairs, pairs.head(20), odd.set_axis(pairs.columns, axis=1)]))
    pairs.to_csv("asked.csv", index=False)
    answers = um2l("predict model.h5 --pairs asked.csv").table
    assert np.mean(answers["linked"].to_numpy() == pairs["linked"].to_numpy()) > 0.85


def test_five_triplets_on_ten_features_are_fitted_and_not_trusted(um2l, items):
    table = pd.DataFrame(np.random.default_rng(100).normal(size=(60, 10)), items.index)
    table.add_prefix("x").to_csv("items.csv")
    pd.DataFrame(np.reshape(items.index[:15], (5, 3))).to_csv("t.csv", index=False, header=False)
    out = um2l("fit items.csv --triplets t.csv -o model.h5 --report page.html").out
    assert "5 triplets" in out
    assert "scores are rough" in out
    assert "Do not rely on this model" in Path("page.html").read_text()


@pytest.mark.parametrize("columns", [["a", "b"], ["a", "b", "linked"]])
def test_non_links_are_sampled_reproducibly_and_never_from_the_links(fit, features, pairs, columns):
    links = pairs[pairs["linked"] == "yes"][columns]
    assert "count as non-links" in fit(features, links).out
    model = load_model("model.h5")
    fit(features, links)
    np.testing.assert_array_equal(model.constraints_, load_model("model.h5").constraints_)
    sampled = set(map(frozenset, model.item_ids_.to_numpy()[model.constraints_[~model.links_]]))
    assert sampled
    assert not sampled & set(map(frozenset, links[["a", "b"]].to_numpy()))


def test_a_wide_table_is_fitted_without_a_square_matrix(fit, items):
    wide = np.random.default_rng(100).integers(0, 9, (60, 10_000))
    assert fit(items.join(pd.DataFrame(wide, items.index).add_prefix("x"))).status == 0
    model = load_model("model.h5")
    assert model.n_features_in_ > 10_000
    assert model.fitted_.geometry.metrics.parameters.size < 100 * 10_000


def test_unknown_and_repeated_ids_are_named(um2l, fit, features, pairs):
    assert "'i3' at row 62, as at row 5" in fit(features.iloc[[*range(60), 3]], pairs).error
    assert "'i99' at row 2" in fit(features, pairs.assign(b=["i99", *pairs.b[1:]])).error
    fit(features, pairs)
    assert "no item 'I5'. Ids are compared as typed: did you mean 'i5'?" in (
        um2l("explain model.h5 i1 I5").error
    )


@pytest.mark.parametrize("position", ["-1", "60"])
def test_a_position_out_of_range_is_named(um2l, items, position):
    model = UM2LClassifier(n_metrics=1, alpha=0.01)
    model.fit(items[["size", "noise"]].to_numpy(), items["kind"]).save("model.h5")
    assert len(um2l("neighbors model.h5 59 -k 3").table) == 3
    assert f"no item '{position}'" in um2l(f"neighbors model.h5 {position}").error


def test_what_cannot_be_learned_from_is_refused_with_its_cause(fit, items, features, pairs):
    assert "'inf' at row 2: infinity" in fit(items.assign(noise=[np.inf, *range(59)])).error
    assert "one class, 'large'" in fit(items.assign(kind="large")).error
    assert "60 different values" in fit(items.assign(kind=np.arange(60) / 7)).error
    assert "no rows" in fit(features, pairs.head(0)).error
    assert "No pair is linked" in fit(features, pairs.assign(linked="no")).error
    assert "--n-metrics: '0'" in fit(items, options="--n-metrics 0").error
    assert not Path("model.h5").exists()


def titled(frame, name):
    Path(name).write_text("Stock, as of March\n\n" + frame.to_csv().replace("\ni5,", "\n\ni5,"))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv", lambda t, name: t.to_csv(name, sep=";", decimal=",", date_format="%d.%m.%Y")),
        ("t.tsv", lambda t, name: t.to_csv(name, sep="\t", encoding="utf-16")),
        ("t.csv", lambda t, name: t.to_csv(name, encoding="utf-8-sig", lineterminator="\r\n")),
        ("t.csv", titled),
        ("t.xlsx", lambda t, name: t.to_excel(name, startrow=2, startcol=1)),
        ("t.parquet", lambda t, name: t.to_parquet(name)),
    ],
)
def test_any_format_gives_the_clean_files_result(um2l, fit, items, name, save):
    items = items.assign(day=pd.date_range("2024-01-01", periods=60), flag=items["noise"] > 0)
    items.loc["i3", ["size", "shade", "day"]] = None
    fit(items)
    clean = um2l("predict model.h5 items.csv").out
    save(items, name)
    assert um2l(f"predict model.h5 {name}").out == clean
    um2l(f"fit {name} --label kind -o other.h5 --n-metrics 1 --alpha 0.01 --folds 0")
    assert um2l("predict other.h5 items.csv").out == clean


def test_an_ambiguous_file_is_refused_until_an_option_settles_it(um2l, fit, items):
    items["day"] = [f"{1 + n % 12:02}/{1 + n % 5:02}/2024" for n in range(60)]
    assert "--dates" in fit(items).error
    fit(items, options="--dates month-first")
    assert load_model("model.h5").items_[1, -1] == (pd.Timestamp(2024, 2, 2).value // 864e11)


def test_ids_are_kept_as_typed(um2l, fit, features, pairs):
    odd = {"i0": "007", "i1": "7", "i2": "1e3", "i3": "1000", "i4": "NA"}
    fit(features.rename(index=odd), pairs.replace(odd))
    assert set(um2l("neighbors model.h5 NA -k 59").table["neighbor"]) >= {"007", "7", "1e3", "1000"}
    assert um2l("explain model.h5 007 1e3").table.iloc[0, :2].tolist() == ["007", "1e3"]


def test_the_encoding_is_reported_and_stored(um2l, fit, items):
    items["day"] = pd.date_range("2024-01-01", periods=60)
    items.loc["i3", "size"] = None
    out = fit(items).out
    assert "'shade' holds 2 categories" in out
    assert "'day' holds dates" in out
    assert "1 in 'size'" in out
    items.iloc[[3]].to_csv("one.csv")
    alone = um2l("predict model.h5 one.csv").table.iloc[0].tolist()
    assert alone == um2l("predict model.h5 items.csv").table.iloc[3].tolist()


@pytest.mark.parametrize(
    ("column", "cells"), [("size", [None, None]), ("shade", [None, None]), ("shade", ["u", "v"])]
)
def test_blanks_and_unseen_categories_make_nothing_alike(um2l, fit, items, column, cells):
    items["shade"] = np.where(items["kind"] == "large", "dark", "pale")
    fit(items[[column, "noise", "kind"]])
    twins = items.loc[["i0", "i0"]].set_axis(pd.Index(["p", "q"], name="id"))
    twins.to_csv("new.csv")
    known = um2l("explain model.h5 p q --items new.csv").table.iloc[0]
    twins.assign(**{column: cells}).to_csv("new.csv")
    unknown = um2l("explain model.h5 p q --items new.csv").table.iloc[0]
    assert column in known["alike_in"]
    assert column not in unknown["alike_in"] + unknown["apart_in"]
    assert float(unknown["distance"]) > 0.1 + float(known["distance"])


def test_a_stray_word_among_numbers_is_named(fit, items):
    items["size"] = items["size"].astype(object)
    items.loc["i8", "size"] = "huge"
    assert "items.csv: Column 'size' holds 'huge' at row 10" in fit(items).error


def test_columns_of_ids_are_named_and_left_out(fit, items):
    out = fit(items.assign(title=[f"item {n}" for n in range(60)], order_id=range(500, 560))).out
    assert "'title' looks like ids" in out
    assert "'order_id' looks like ids" in out
    assert len(load_model("model.h5").encoded_feature_names_) == 4


def test_declared_kinds_and_blanks_hold_for_new_rows(um2l, fit, items):
    items = items.assign(zip=np.arange(60) % 3, size=items["size"].mask(np.arange(60) < 9, -999))
    out = fit(items, options="--kind ZIP=category --missing -999 --missing unknown").out
    assert "'zip' holds 3 categories" in out and "9 in 'size'" in out
    answers = []
    for blank in (-999, "Unknown", None):
        items.head(2).assign(size=blank).to_csv("new.csv")
        answers.append(um2l("explain model.h5 i0 i1 --items new.csv").table)
    assert answers[0].equals(answers[1]) and answers[0].equals(answers[2])
    assert "title=text" in fit(items, options="--kind zip").error
    assert "must be one of" in fit(items, options="--kind zip=code").error


def test_titles_that_serve_as_ids_are_features_too(um2l, items):
    titles = [f"The {kind} book, part {n} of many" for n, kind in enumerate(items["kind"])]
    pd.DataFrame({"title": titles, "kind": items["kind"]}).to_csv("items.csv", index=False)
    assert "holds text" in um2l("fit items.csv --label kind --folds 0 -o model.h5").out
    assert um2l("predict model.h5 items.csv").table["kind"].tolist() == items["kind"].tolist()


def test_names_stay_text(um2l, fit, items):
    items = items.rename(columns={"size": "=1+1", "shade": "<b>x</b>\x1b[2J"}, index={"i0": "@a"})
    assert "\x1b" not in fit(items, options="--report page.html").out
    answer = um2l("explain model.h5 @a i1").table.iloc[0]
    assert answer["first"] == "'@a"
    assert answer["apart_in"].startswith("'=1+1 (")
    assert "<b>x" not in Path("page.html").read_text()


def test_truncated_foreign_and_newer_models_are_told_apart(um2l, fit, items):
    fit(items)
    whole = Path("model.h5").read_bytes()
    Path("cut.h5").write_bytes(whole[: len(whole) // 2])
    with h5py.File("foreign.h5", "w") as file:
        file["x"] = 1
    with h5py.File("model.h5", "r+") as file:
        del file["format_version"]
        file["format_version"] = "99"
    causes = {
        "cut.h5": "truncated",
        "foreign.h5": "not a um2l model",
        "items.csv": "not a um2l model",
        "model.h5": "newer",
        "absent.h5": "No such file",
    }
    for name, cause in causes.items():
        assert cause in um2l(f"neighbors {name} i0").error


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_files_whole(um2l, fit, items, monkeypatch, mishap):
    def fail(_):
        raise mishap

    fit(items, options="--report page.html")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        for outcome in fit(items, options="--seed 1"), um2l("report model.h5 -o page.html"):
            assert outcome.status != 0
            assert len(outcome.err.splitlines()) == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert fit(items, options="--seed 1").status == 0


def test_a_job_too_large_for_memory_is_refused_with_its_size(um2l, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1e9))
    names = ",".join(f"x{n}" for n in range(5_000))
    rows = [f"i{n}," + ",".join([str(n)] * 5_000) for n in range(3)]
    Path("items.csv").write_text("\n".join([f"id,{names}", *rows]))
    Path("links.csv").write_text("i0,i1,yes\ni0,i2,no\n")
    error = um2l("fit items.csv --pairs links.csv --rank full --n-metrics 4 -o model.h5").error
    assert "GB of memory" in error
    assert "rank" in error


@pytest.mark.parametrize(
    ("small", "large", "options", "asked", "answer"),
    [
        ("2.0 m", "9.0 m", "", "8.5 m", "large"),
        ("2.0 m", "9.0 m", "", "8.5", "large"),
        ("2.0 m", "9.0 m", "", "900 mm", "(in m)"),
        ("5%", "90%", "", "0.8", "large"),
        ("5%", "90%", "", "5", "among percentages"),
        ("20.000", "90.000", "--decimal comma", "85.000", "--decimal"),
        ("20.000", "90.000", "--decimal comma", "85000", "large"),
        ("+", "-", "", "-", "large"),
        ("EU", "NA", "", "NA", "large"),
        ("1.0", "2.0", "--category value", "2", "large"),
        ("01067", "04109", "", "4109", "large"),
    ],
)
def test_one_new_row_is_read_as_the_training_rows_were(
    um2l, fit, items, small, large, options, asked, answer
):
    items = items.iloc[[*range(0, 60, 2), *range(1, 30, 2)]]
    fit(
        items[["kind"]].assign(value=np.where(items["kind"] == "large", large, small)),
        None,
        options,
    )
    Path("new.csv").write_text(f"id,value\nnew,{asked}\n")
    model, row = load_model("model.h5"), pd.DataFrame({"value": [asked]})
    if answer == "large":
        assert predictions(um2l, "new.csv") == model.predict(row).tolist() == ["large"]
    else:
        assert answer in um2l("predict model.h5 new.csv").error
        with pytest.raises(ValueError, match=re.escape(answer)):
            model.predict(row)


def test_the_user_is_told_how_labels_were_split(fit, items):
    labels = items["kind"] + np.resize([";new", ";old", ""], len(items))
    assert "split at ';'" in fit(items.assign(kind=labels)).out
