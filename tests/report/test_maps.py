import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from um2l import UM2LPairs
from um2l.evaluation import maps
from um2l.evaluation.maps import item_map
from um2l.evaluation.pictures import column_shares

N = 200
PAIRS = np.transpose(np.triu_indices(N, 1))


def fitted(items, is_link):
    return UM2LPairs(pd.DataFrame(items), n_metrics=1, random_state=100).fit(PAIRS[is_link])


def gaps(values):
    return pdist(np.reshape(values, (N, -1)))


def test_dots_that_look_near_follow_the_planted_rule(model, people):
    views = {view.rows_by: view for view in (item_map(model, metric) for metric in range(2))}
    assert set(views) == {"", "hobby"}
    for view in views.values():
        assert len(view.positions) >= 140
        assert (
            pdist(people[[view.across.name]].iloc[view.positions])[view.looks_near()].max() < 0.04
        )
    bands = ((1 - views["hobby"].points[:, 1]) * 3).astype(int)
    hobbies = people["hobby"].iloc[views["hobby"].positions]
    assert list(np.array(views["hobby"].rows)[bands]) == list(hobbies)


def test_places_lie_by_longitude_and_latitude_and_blanks_lie_nowhere():
    places = np.random.default_rng(100).uniform([-10, 0], [10, 40], (N, 2))
    is_link = gaps(places) < 3
    places[:30] = np.nan
    view = item_map(fitted({"lat": places[:, 0], "lon": places[:, 1]}, is_link), 0)
    assert (view.across.name, view.up.name) == ("lon", "lat")
    assert view.height == pytest.approx(0.5, abs=0.05)
    assert list(view.positions) == list(range(30, N))
    assert np.corrcoef(view.points[:, 0], places[30:, 1])[0, 1] == pytest.approx(1)


def test_four_numbers_get_no_map():
    values = np.random.default_rng(100).random((N, 4))
    assert item_map(fitted(values, gaps(values) < 0.3), 0) is None


def test_names_that_share_no_word_get_no_map():
    letters = np.random.default_rng(100).choice(list("abcdefghijklmnop"), (N // 2, 8))
    names = [f"{''.join(letters[n // 2])} {n}" for n in range(N)]
    assert item_map(fitted({"name": names}, gaps(np.arange(N) // 2) == 0), 0) is None


def test_a_category_that_links_must_match_has_rows_however_low_it_ranks(model, monkeypatch):
    shares = column_shares(model)
    metric = shares["hobby"].idxmax()
    monkeypatch.setattr(maps, "column_shares", lambda _: shares.assign(hobby=0.0))
    assert item_map(model, metric).rows_by == "hobby"


def test_a_category_with_too_many_values_for_rows_is_not_laid_on_one_line():
    codes, x = np.arange(N) % 40, np.random.default_rng(100).random(N)
    model = fitted({"code": pd.Categorical(codes), "x": x}, (gaps(codes) == 0) & (gaps(x) < 0.3))
    assert item_map(model, 0) is None
