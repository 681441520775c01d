import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from um2l import UM2LClassifier, UM2LPairs, load_model
from um2l.columns.tokens import hashed, words
from um2l.estimators.inputs import read_training

N = 120
LABELS = np.arange(N) % 2
QUICK = {"n_metrics": 1, "alpha": 0.01, "random_state": 0}


@pytest.fixture
def cells():
    rng = np.random.default_rng(0)
    return {
        "size": (rng.normal(size=N) + 3 * LABELS).tolist(),
        "zip": rng.integers(60601, 60605, N).tolist(),
        "town": [None, *rng.choice(["a", "b"], N - 1).tolist()],
        "tags": [["p", "q", "r"][: n % 4] for n in range(N)],
        "picture": rng.normal(size=(N, 3)).tolist(),
    }


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_polars_and_arrow_tables_give_what_pandas_gives(cells, library):
    table, frame = library(cells), pd.DataFrame(cells)
    reordered = library(dict(reversed(cells.items())))
    ours, theirs = (UM2LClassifier(**QUICK).fit(each, LABELS) for each in (table, frame))
    assert ours.feature_names_in_.tolist() == list(cells)
    np.testing.assert_array_equal(ours.predict_proba(table), theirs.predict_proba(frame))
    with pytest.raises(ValueError, match="same order"):
        ours.predict(reordered)

    pairs = np.column_stack([np.arange(N - 2), np.arange(2, N)])
    ours, theirs = (UM2LPairs(each, **QUICK).fit(pairs) for each in (table, frame))
    np.testing.assert_array_equal(ours.pair_distance(pairs, table), theirs.pair_distance(pairs))
    with pytest.raises(ValueError, match="same order"):
        ours.pair_distance(pairs, reordered)


def test_column_kinds_go_by_name_or_for_an_array_by_position(cells, tmp_path):
    frame = pd.DataFrame(cells)
    model = UM2LClassifier(column_kinds={"zip": "category"}, **QUICK).fit(frame, LABELS)
    model.save(tmp_path / "model.h5")
    loaded = load_model(tmp_path / "model.h5")
    assert "zip=60601" in loaded.encoded_feature_names_
    np.testing.assert_array_equal(loaded.predict_proba(frame), model.predict_proba(frame))
    assert read_training([[0, 1]], 2, frame, {"zip": "text"})[1].columns[1].kind == "text"
    with pytest.raises(ValueError, match="'zip', but there is no such column"):
        model.fit(frame.drop(columns="zip"), LABELS)

    array = frame[["size", "zip"]].to_numpy()
    model.set_params(column_kinds={1: "category"}).fit(array, LABELS)
    assert "1=60601" in model.encoded_feature_names_ and model.score(array, LABELS) > 0.8


def test_a_model_without_items_holds_nothing_that_few_of_them_hold(cells, tmp_path):
    frame = pd.DataFrame(cells).assign(
        town=["secret"] * 4 + ["usual"] * 5 + ["a"] * (N - 9),
        tags=[["secret", "p"]] * 4 + [["p"]] * (N - 4),
        note=[f"{'secret' if n < 4 else 'plain'} words {n} here" for n in range(N)],
        code=[f"secret{n % 100}" for n in range(N)],
    )
    model = UM2LClassifier(**QUICK).fit(frame, LABELS)
    common = frame[4:].assign(code=None)
    for _ in range(2):  # saving it again loses nothing more
        model.save(tmp_path / "model.h5", include_items=False)
        before, model = model, load_model(tmp_path / "model.h5")
        np.testing.assert_allclose(model.transform(common), before.transform(common))
    content = (tmp_path / "model.h5").read_bytes()
    assert b"secret" not in content and b"usual" in content
    secret, plain = hashed(["secret", "plain"], words).indices
    hashes = next(c for c in model.table_.columns if c.kind == "text").corpus.topics.hashes
    assert plain in hashes and secret not in hashes
