import numpy as np
import pytest
from scipy import sparse

from um2l import UM2LClassifier, UM2LPairs, load_model
from um2l.datasets.ego_networks import make_ego_network
from um2l.discovery import overlapping_groups
from um2l.discovery.groups import link_shares, members_by_lift
from um2l.scores.sets import f1

# Two triangles that meet in item 2; item 5 has no link.
BOW_TIE = np.array([[0, 1], [0, 2], [1, 2], [2, 3], [2, 4], [3, 4]])


def test_an_item_between_two_groups_is_in_both_and_a_loner_in_none():
    shares = link_shares(BOW_TIE, np.repeat([0, 1], 3), n_reasons=3, n_items=6)
    assert shares[:, 0].tolist() == [1, 1, 0.5, 0, 0, 0]

    def groups(steps, lift):
        members = members_by_lift(shares, BOW_TIE, steps, lift)
        return [np.flatnonzero(group).tolist() for group in members.T]

    assert groups(0, 1) == [[0, 1, 2], [2, 3, 4], []]
    assert groups(0, 1.5) == [[0, 1], [3, 4], []]
    # One step gives item 3 a sixth of group 0, whose average share is 5/12.
    assert groups(1, 0.39)[0] == [0, 1, 2, 3, 4]
    assert groups(1, 0.41)[0] == [0, 1, 2]


def test_planted_circles_are_found_with_their_overlap():
    data = make_ego_network(120, 3, random_state=100)
    model = UM2LPairs(
        sparse.eye_array(120),
        n_metrics=3,
        rank="diagonal",
        penalty="identity",
        alpha=2e-4,
        solver_options={"search": False},
        random_state=100,
    ).fit(data["friendships"])
    groups = overlapping_groups(model, lift=0.7)
    assert f1(groups.T, data["circles"]) > 0.8
    assert (groups.sum(axis=1) > 1)[data["circles"].sum(axis=0) > 1].mean() > 0.6


def test_a_model_s_groups_follow_its_metrics_as_in_its_reasons(clubs):
    members, model = clubs
    found = overlapping_groups(model)
    assert found.shape[1] == len(model.reasons_) == model.n_metrics_ + len(members)
    assert f1(found.iloc[:, model.n_metrics_ :].T, members) > 0.95


def test_groups_are_by_id_and_follow_the_links_given(people):
    table, model = people
    assert overlapping_groups(model).index.equals(table.index)
    link = [["p3", "p7"]]
    members = overlapping_groups(model, link).stack()
    reason = model.explain(link)["reason"][0]
    assert list(members.index[members]) == [("p3", reason), ("p7", reason)]


def test_bad_requests_name_their_cause(people, tmp_path):
    table, model = people
    with pytest.raises(ValueError, match="nobody"):
        overlapping_groups(model, [["p3", "nobody"]])
    with pytest.raises(ValueError, match="steps"):
        overlapping_groups(model, steps=-1)
    with pytest.raises(ValueError, match="lift"):
        overlapping_groups(model, lift=0)
    model.save(tmp_path / "model.h5", include_items=False)
    with pytest.raises(ValueError, match="include_items"):
        overlapping_groups(load_model(tmp_path / "model.h5"))
    classifier = UM2LClassifier(n_metrics=1, alpha=0.01).fit(table, table["age"] > 0.5)
    with pytest.raises(ValueError, match="links="):
        overlapping_groups(classifier)
