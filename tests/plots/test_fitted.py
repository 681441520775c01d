import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from um2l import UM2LClassifier
from um2l.evaluation.pictures import item_map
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


def test_a_map_of_two_columns_keeps_every_distance(model):
    view = item_map(model, 0)
    pairs = view.positions[np.column_stack(np.triu_indices(90, 1))]
    np.testing.assert_allclose(pdist(view.points), model.pair_distance(pairs), atol=1e-4)
    assert view.spread_shown == pytest.approx(1)
    across = model.items_[view.positions, list(model.feature_names_in_).index(view.axis_names[0])]
    assert np.corrcoef(across, view.points[:, 0])[0, 1] > 0.8


def test_the_bars_are_the_columns_shares(model):
    (axes,) = plot_reasons(model).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    weights = model.column_weights_.loc[0, names]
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
    with pytest.raises(ValueError, match="no held-out scores"):
        plot_held_out(model)
    folds = {
        "model": [1, 0.8],
        "one_metric": [1, 0.8],
        "euclidean": [0.7, 0.7],
        "chance": [0.3, 0.5],
    }
    monkeypatch.setitem(model.metadata_, "held_out", {"measure": "accuracy", "folds": folds})
    widths = [bar.get_width() for bar in plot_held_out(model).axes[0].patches]
    assert widths == pytest.approx([0.9, 0.7, 0.4])
