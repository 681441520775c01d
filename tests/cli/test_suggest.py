"""`um2l suggest`, and the commands on two tables."""

import numpy as np
import pandas as pd
import pytest

from um2l import load_model
from um2l.datasets import make_records

FIRST, OTHER, MATCHES = make_records(200, random_state=100)


def pairs_of(table):
    return set(map(tuple, np.asarray(table)[:, :2].astype(str).tolist()))


@pytest.fixture
def match(um2l):
    """Fit model.h5 to two lists with other headings, and to half of their matches."""
    FIRST.to_csv("a.csv")
    OTHER.rename(columns={"name": "who"}).rename_axis("key").to_csv("b.csv")
    pd.DataFrame(MATCHES[::2], columns=["ltable_id", "rtable_id"]).to_csv("known.csv", index=False)

    def match(options="--folds 0"):
        ids = "--id id --other-id key"
        outcome = um2l(f"fit a.csv b.csv {ids} --pairs known.csv -o model.h5 {options}")
        assert outcome.status == 0, outcome.err
        return outcome.out

    return match


def test_the_suggestions_are_python_s_with_reasons_from_one(um2l, fit, features, pairs):
    fit(features, pairs)
    found, expected = um2l("suggest model.h5 -k 2").table, load_model("model.h5").suggest(n_links=2)
    assert list(found) == list(expected)
    assert pairs_of(found) == pairs_of(expected)
    assert not pairs_of(found) & pairs_of(pairs)
    np.testing.assert_allclose(found["probability"].astype(float), expected["probability"], 1e-4)
    assert set(found["reason"]) == {"1"}
    assert um2l("suggest model.h5 i7 i3 -k 1").table["item"].tolist() == ["i7", "i3"]
    assert "'i77'" in um2l("suggest model.h5 i77").error
    assert "-k" in um2l("suggest model.h5 -k 0").err
    assert "one table" in um2l("suggest model.h5 --other-items items.csv").error


def test_only_the_items_of_a_new_file_get_suggestions(um2l, fit, items, features, pairs):
    fit(features, pairs)
    features.loc[["i1"]].rename(index={"i1": "new"}).to_csv("new.csv")
    found = um2l("suggest model.h5 --items new.csv -k 4").table
    assert found["item"].tolist() == ["new"] * 4
    assert set(items.loc[found["candidate"], "kind"]) == {"large"}


def test_a_classifier_suggests_nothing(um2l, fit, items):
    fit(items)
    assert "um2l neighbors" in um2l("suggest model.h5").error


def test_a_file_of_ids_alone_goes_by_the_links(um2l):
    cliques = [(a, b) for a in range(60) for b in range(a) if a // 6 == b // 6]
    pd.DataFrame({"id": range(60)}).to_csv("items.csv", index=False)
    pd.DataFrame(cliques[1:], columns=["source", "target"]).to_csv("links.csv", index=False)
    outcome = um2l("fit items.csv --id id --pairs links.csv -o model.h5")
    assert outcome.status == 0, outcome.err
    found = um2l("suggest model.h5 0 -k 1").table
    assert found[["candidate", "network"]].to_numpy().tolist() == [["1", "4 shared contacts"]]


def test_two_files_are_matched_and_questioned(um2l, match):
    assert "clearly better than guessing" in match("--folds 2 --report page.html")
    found, unknown = um2l("suggest model.h5 --one-to-one --linked").table, pairs_of(MATCHES[1::2])
    assert len(pairs_of(found) & unknown) >= 0.9 * max(len(found), len(unknown))
    item, candidate = found.iloc[0, :2]
    assert pairs_of(um2l(f"neighbors model.h5 {item} -k 1").table) == {(item, candidate)}
    assert um2l(f"explain model.h5 {item} {candidate}").table["linked"].tolist() == ["yes"]
    assert um2l(f"explain model.h5 {candidate} {item}").table["linked"].tolist() == ["no"]
    assert (um2l("predict model.h5 --pairs known.csv").table["linked"] == "yes").mean() > 0.9
    assert "second table" in um2l("explain model.h5 1 999").error


def test_the_ids_of_two_tables_are_not_looked_up_in_one(um2l, match):
    assert "table" in um2l("fit a.csv --pairs known.csv -o model.h5").error


def test_a_model_without_items_needs_both_files(um2l, match):
    match("--folds 0 --no-items")
    assert "both files" in um2l("suggest model.h5 --items a.csv").error
    found = um2l("suggest model.h5 --items a.csv --other-items b.csv --linked").table
    assert len(pairs_of(found) & pairs_of(MATCHES)) >= 0.9 * max(len(found), len(MATCHES))
