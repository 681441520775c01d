import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from um2l.baselines import EGO, KM, MMTSNE, MVTE, SCA, SP
from um2l.datasets.linkage import make_linked_items


@pytest.fixture(params=[KM, SP, EGO, SCA, MVTE, MMTSNE])
def case(request):
    data = make_linked_items(60, 2, view_size=3, random_state=100)
    items = np.column_stack([data.items, np.ones(60)])
    model = request.param(items=items, n_metrics=2, random_state=0)
    quick = {"n_init": 1, "max_iter": 20}
    model.set_params(**{name: quick[name] for name in model.get_params() if name in quick})
    if request.param in (MVTE, MMTSNE):
        return model, data.sample_triplets(80, random_state=0), None
    return model, *data.sample_pairs(400, random_state=0)


def test_a_clone_and_a_pickle_give_the_same_finite_scores(case):
    model, rows, y = case
    with pytest.raises(NotFittedError):
        model.decision_function(rows)
    scores = model.fit(rows, y).decision_function(rows)
    assert scores.shape == (len(rows),)
    assert np.isfinite(scores).all()
    assert set(model.deciding_reason(rows)) <= {0, 1}
    for twin in clone(model).fit(rows, y), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(twin.decision_function(rows), scores)


def test_bad_input_is_named(case):
    model, rows, y = case
    for bad, message in [(rows + 30, "60 items"), (rows - 30, "60 items"), (rows / 2, "positions")]:
        with pytest.raises(ValueError, match=message):
            model.fit(bad, y).decision_function(bad)
    with pytest.raises(ValueError, match="n_metrics"):
        model.set_params(n_metrics=0).fit(rows, y)


@pytest.mark.parametrize("method", [SP, EGO, SCA])
@pytest.mark.parametrize(("y", "message"), [([1, 1], "both"), ([1, 2], "link"), ([1], "2 pairs")])
def test_bad_labels_are_named(method, y, message):
    with pytest.raises(ValueError, match=message):
        method(np.eye(4)).fit([[0, 1], [2, 3]], y)
