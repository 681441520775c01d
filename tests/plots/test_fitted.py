import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from um2l import UM2LClassifier, UM2LPairs
from um2l.estimators.review.review import review_of
from um2l.evaluation.maps import NO_MAP, item_map
from um2l.plots.fitted import plot_convergence, plot_held_out, plot_maps, plot_reasons
from um2l.plots.style import save_figure

NOT_A_FORMULA = r"$\nonsense{$"


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(100)
    codes = np.arange(90) % 3
    points = 4 * np.eye(3)[codes, :2] + rng.normal(size=(90, 2))
    X = pd.DataFrame(points, columns=[NOT_A_FORMULA, "b"])
    labels = np.array(["_hidden", NOT_A_FORMULA, "plain"])[codes]
    return UM2LClassifier(n_metrics=1, alpha=0.01, random_state=100).fit(X, labels)


def test_categories_are_plotted_in_labelled_rows():
    rng = np.random.default_rng(100)
    names = np.array([NOT_A_FORMULA, "b", "c"])
    items = pd.DataFrame({"kind": names[np.arange(120) % 3], "x": rng.random(120)})
    pairs = np.transpose(np.triu_indices(120, 1))
    linked = (np.ptp(pairs, axis=1) % 3 == 0) & (np.ptp(items["x"].to_numpy()[pairs], axis=1) < 0.1)
    model = UM2LPairs(items, n_metrics=1, random_state=100).fit(pairs[linked])
    (axes,) = plot_maps(model).axes
    axes.figure.draw_without_rendering()
    shown, (x, y) = items.iloc[item_map(model, 0).positions], axes.collections[0].get_offsets().T
    rows = np.array([label.get_text() for label in axes.get_yticklabels()])
    assert list(rows[np.abs(y[:, None] - axes.get_yticks()).argmin(axis=1)]) == list(shown["kind"])
    assert np.corrcoef(x, shown["x"])[0, 1] == pytest.approx(1)


def test_a_map_that_would_mislead_is_not_plotted():
    X = np.random.default_rng(100).normal(size=(300, 6))
    model = UM2LClassifier(n_metrics=1, alpha=0.001, random_state=100)
    figure = plot_maps(model.fit(X, (X > 0) @ 2 ** np.arange(6)))
    (axes,) = figure.axes
    assert not axes.collections and not figure.legends
    assert axes.texts[0].get_text().split() == NO_MAP.split()


def test_the_bars_are_the_columns_shares(model):
    (axes,) = plot_reasons(model).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    weights = model.importances_.loc[0, names]
    np.testing.assert_allclose([bar.get_width() for bar in axes.patches], weights / weights.sum())


def test_every_class_is_in_the_legend(model):
    (legend,) = plot_maps(model).legends
    assert {text.get_text() for text in legend.get_texts()} == set(model.classes_)


@pytest.mark.parametrize("plot", [plot_reasons, plot_maps, plot_convergence])
def test_figures_are_saved_twice_and_names_stay_text(model, plot, tmp_path):
    save_figure(plot(model), tmp_path / "figure")
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == {"figure.pdf": b"%PDF", "figure.png": b"\x89PNG"}


def test_held_out_scores_are_plotted_only_where_there_are_some(model, monkeypatch):
    untested = clone(model).fit(np.eye(4), [0, 0, 1, 1])
    review_of(untested, n_folds=0)
    with pytest.raises(ValueError, match="no held-out scores"):
        plot_held_out(untested)
    folds = {
        "model": [1, 0.8],
        "one_metric": [1, 0.8],
        "euclidean": [0.7, 0.7],
        "chance": [0.3, 0.5],
    }
    monkeypatch.setitem(model.metadata_, "held_out", {"measure": "accuracy", "folds": folds})
    widths = [bar.get_width() for bar in plot_held_out(model).axes[0].patches]
    assert widths == pytest.approx([0.9, 0.9, 0.7, 0.4])
