import numpy as np
import pandas as pd
import pytest

from um2l import UM2LClassifier, load_model
from um2l.columns.reading import type_table


def test_ordinary_columns_are_left_alone():
    rng, shape = np.random.default_rng(0), (2_000, 20)
    columns = [
        rng.normal(size=shape),
        rng.lognormal(size=shape),
        rng.random(shape) < 0.005,
        rng.poisson(0.05, shape),
        rng.exponential(size=shape) * (rng.random(shape) < 0.01),
        rng.normal(size=shape) + 1e6 * (rng.random(shape) < 0.1),
    ]
    table = type_table(np.hstack(columns)).learn()
    assert table.encoded() is table.columns[0].cells and not table.notes


def test_wild_cells_count_as_the_extremes_but_show_as_they_are():
    ages = np.r_[19850312, 99999, -9999, np.nan, np.arange(200) % 60 + 20]
    dates = pd.date_range("2020-01-01", periods=203).insert(0, pd.Timestamp("1900-01-01"))
    table = type_table(pd.DataFrame({"age": ages, "since": dates}))
    learned = table.learn()
    age, since = learned.encoded().T
    assert 79 < age[0] == age[1] < 82 and 17 < age[2] < 20 and 0 < since[1] - since[0] < 10
    np.testing.assert_array_equal(age[3:], ages[3:])
    assert learned.describe(np.array([0]), "age")[0] == "19850312"
    assert "Column 'age' has 3 cells very far" in learned.notes[0]
    assert table.learn(np.arange(3, 204)).encoded()[0, 0] == 19850312


def test_a_wild_cell_of_an_array_spoils_neither_the_fit_nor_its_file(tmp_path):
    X = np.random.default_rng(0).normal(size=(400, 4))
    y, X[0, 0] = X[:, 0] > 0, 1e7
    model = UM2LClassifier(random_state=0).fit(X[:200], y[:200])
    model.save(tmp_path / "model.h5")
    for each in model, load_model(tmp_path / "model.h5"):
        assert each.score(X[200:], y[200:]) > 0.9
        assert "'x0'" in each.encoding_notes_[0]
        assert each.transform(X[:1]) == pytest.approx(model.transform(None)[:1])
