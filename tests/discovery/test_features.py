import numpy as np
import pytest
from scipy import sparse

from um2l import UM2LTriplets
from um2l.discovery import overlapping_groups, top_features


@pytest.mark.parametrize("by", ["weight", "shared"])
def test_each_reason_is_led_by_its_planted_feature(people, by):
    top = top_features(people[1], 1, by=by)
    assert top["reason"].tolist() == [0, 1]
    assert set(top["feature"]) == {"age", "height"}


@pytest.mark.parametrize("form", ["sparse", "dense", "blanks"])
def test_shared_scores_equal_their_definition(form):
    rng = np.random.default_rng(100)
    X = rng.random((40, 8)) * (rng.random((40, 8)) < 0.4)
    if form == "blanks":
        X[3, 2] = np.nan
    triplets = np.array([rng.choice(40, 3, replace=False) for _ in range(300)])
    model = UM2LTriplets(
        sparse.csr_array(X) if form == "sparse" else X,
        n_metrics=3,
        alpha=1e-4,
        rank="diagonal",
        solver_options={"search": False},
        random_state=100,
    ).fit(triplets)
    centred = np.nan_to_num(X - np.nanmean(X, axis=0)) * model.feature_scales_
    products = centred[triplets[:, 0]] * centred[triplets[:, 1]]
    reasons = model.explain(triplets[:, :2])["reason"].to_numpy()
    top = top_features(model, 8, by="shared", names=range(8))
    assert top["reason"].nunique() > 1
    for reason, listed in top.groupby("reason"):
        expected = products[reasons == reason].mean(0) - products[reasons != reason].mean(0)
        assert listed["feature"].tolist() == np.argsort(-expected)[: sum(expected > 0)].tolist()
        assert listed["score"].tolist() == pytest.approx(sorted(expected[expected > 0])[::-1])


@pytest.mark.parametrize("by", ["weight", "shared"])
def test_a_group_is_led_by_what_its_members_hold(clubs, by):
    members, model = clubs
    top = top_features(model, 1, by=by, names=list("abcdef")).set_index("reason")["feature"]
    found = overlapping_groups(model).iloc[:, model.n_metrics_ :]
    clubs_of = (members.astype(int) @ found.to_numpy()).argmax(axis=0)
    assert top[found.columns].tolist() == ["abc"[club] for club in clubs_of]


def test_bad_requests_name_their_cause(people):
    with pytest.raises(ValueError, match="by must be"):
        top_features(people[1], by="size")
    with pytest.raises(ValueError, match="3 features"):
        top_features(people[1], names=["a", "b"])
