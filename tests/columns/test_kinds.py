import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from um2l import UM2LClassifier
from um2l.columns.base import MAX_CELL_LENGTH
from um2l.columns.reading import type_frame, type_like, type_table
from um2l.columns.table import TypedTable
from um2l.columns.tags import MAX_TAGS
from um2l.columns.topics import Topics
from um2l.columns.vector import MAX_WIDTH
from um2l.files.hdf5 import read_tree, write_tree

N = 300
RNG = np.random.default_rng(0)
SYLLABLES = ["ka", "ri", "mo", "ten", "sa", "lu", "vas", "mi", "re", "dor"]
WORDS = ["".join(RNG.choice(SYLLABLES, size)) for size in RNG.integers(2, 5, 400)]
HOBBIES = ["chess", "choir", "darts", "ice hockey", "poker", "salsa"]


def some(make, n=N):
    return [make() for _ in range(n)]


def phrase(n_words):
    return " ".join(RNG.choice(WORDS, n_words))


def hobbies():
    return sorted(RNG.choice(HOBBIES, RNG.integers(1, 4), replace=False).tolist())


def column(cells, kind=None):
    return type_table(pd.DataFrame({"x": cells}), kind and {"x": kind}).columns[0]


def n_shared(cells, cut, kind="text"):
    tokens = column(cells, kind).tokens(cut)
    return len(set(tokens[[0]].indices) & set(tokens[[1]].indices))


LOOKS = {
    "names": ("text", some(lambda: phrase(2).title())),
    "repeated names": ("text", some(lambda: phrase(2), 120) * 3),
    "surname first": (
        "text",
        some(lambda: f"{RNG.choice(WORDS[:40])}, {RNG.choice(WORDS[40:80])}"),
    ),
    "e-mail": ("text", [f"person{n}@corp.example" for n in RNG.integers(0, 500, N)]),
    "addresses": ("text", some(lambda: f"{RNG.integers(99)} {phrase(1)} Road, {WORDS[0]}")),
    "prose": ("text", some(lambda: f"{phrase(20)}, however, {phrase(9)}; {phrase(20)}.")),
    "Chinese": ("text", some(lambda: "".join(RNG.choice(list("张王李赵伟芳娜敏静丽强磊"), 3)))),
    "models": ("text", [f"{WORDS[n][:3]}-TS{n}W" for n in range(N)]),
    "towns": ("category", some(lambda: RNG.choice(["Austin, TX", "Dallas, TX", "Reno, NV"]))),
    "phones": ("category", [f"+44 20 7946 {n:04}" for n in RNG.integers(0, 900, N)]),
    "postcodes": ("category", [f"SW{n % 20}A {n % 9}AB" for n in RNG.integers(0, 900, N)]),
    "durations": ("category", ["45:10", "3:20"] * 9),
    "row codes": ("left out", [f"C{n:03}" for n in range(N)]),
    "hashes": ("left out", some(lambda: RNG.bytes(16).hex())),
    **{
        f"tags at {mark!r}": ("tags", some(lambda mark=mark: mark.join(hobbies())))
        for mark in (";", " | ", ", ", "\n")
    },
    "lists": ("tags", some(hobbies)),
    "sets": ("tags", some(lambda: set(hobbies()))),
    "written lists": ("tags", some(lambda: str(hobbies()))),
    "Arrow lists": ("tags", pd.arrays.ArrowExtensionArray(pa.array(some(hobbies)))),
    "lists of ids": ("tags", some(lambda: RNG.integers(9, size=RNG.integers(1, 4)).tolist())),
    "times": ("time", ["09:23", "9:05:30 PM", "", "11pm"] + ["23:59"] * 20),
    "time objects": ("time", [datetime.time(9, 5), None, datetime.time(0, 0)]),
    "arrays": ("vector", [None, *RNG.normal(size=(9, 4))]),
    "written vectors": ("vector", ["[0.1, 0.2]", "", "[1e-3 -2. ]"]),
    "Arrow vectors": (
        "vector",
        pd.arrays.ArrowExtensionArray(pa.array([[1, 2], None, [3, 4]], pa.list_(pa.float32(), 2))),
    ),
}


@pytest.mark.parametrize("looks", LOOKS)
def test_a_kind_is_recognised_told_and_kept_for_new_rows(looks, tmp_path):
    kind, cells = LOOKS[looks]
    frame = pd.DataFrame({"x": cells, "size": 1.5})
    table, rows = type_table(frame).learn(), np.arange(len(frame))
    assert table.columns[0].kind == kind
    assert "'x'" in table.notes[0]
    encoded = table.encoded()
    assert encoded.shape[1] == len(table.feature_names)

    write_tree(tmp_path / "table.h5", table.to_tree())
    restored = TypedTable.from_tree(read_tree(tmp_path / "table.h5"), None)
    assert restored.describe(rows, "x").tolist() == table.describe(rows, "x").tolist()
    for row in range(3):
        joined = restored.joined(type_like(restored, frame.iloc[[row]]))
        np.testing.assert_allclose(joined.encoded(), encoded[[*rows, row]], atol=1e-6)
    blank = type_like(restored, pd.DataFrame({"x": [None], "size": 1.5}))
    assert np.isnan(blank.encoded()[0, :-1]).all()
    assert blank.describe(rows[:1], "x").tolist() == [""]
    assert restored.without_rows().encoded().shape == (0, encoded.shape[1])


@pytest.mark.parametrize(
    ("cells", "cut", "count"),
    [
        (["Café MÜLLER Straße", "cafe, muller (strasse)"], "words", 3),
        (["北京大学图书馆", "北京的大学"], "words", 2),
        (["हिन्दी भाषा", "हिन्दी किताब"], "words", 1),
        (["Panasonic KX-TS108W", "phone kxts108w."], "digits", 1),
        (["smith", "smyth"], "pieces", 2),
        (["smith", "smyth"], "words", 0),
        (["n/a", "n/a"], "pieces", 0),
    ],
)
def test_texts_share_tokens_in_any_script(cells, cut, count):
    assert n_shared(cells, cut) == count


def test_tokens_are_sparse_counts_and_a_tag_is_one():
    tokens = column(["a b a", None], "text").tokens("words")
    assert (tokens.shape, tokens.dtype, sorted(tokens.data)) == ((2, 2**30), np.float32, [1, 2])
    assert n_shared(["Ice  Hockey; ice tea", "ice;ice hockey."], "words", "tags") == 1


def test_topics_are_learned_once_on_demand_and_from_the_training_rows(monkeypatch, tmp_path):
    fit, seen = Topics.fit, []
    monkeypatch.setattr(Topics, "fit", lambda c, width: seen.append(c.shape[0]) or fit(c, width))
    frame = pd.DataFrame({"x": some(lambda: phrase(3), 100) + some(lambda: phrase(60), 200)})
    table = type_table(frame).learn(np.arange(100))
    write_tree(tmp_path / "table.h5", table.to_tree())
    assert table.columns[0].is_short and len(table.sources) and not seen
    np.testing.assert_array_equal(table.take(slice(5)).encoded(), table.encoded()[:5])
    assert seen == [100]
    assert not type_table(frame).learn().columns[0].is_short


def test_a_code_of_very_many_values_is_a_category_with_few_indicators():
    codes = [f"H{n}" for n in RNG.permutation(np.r_[0:20_000, 0:20_000, [7] * 9])]
    table = type_table(pd.DataFrame({"x": codes})).learn()
    assert table.feature_names.tolist() == ["x=H7"]
    assert table.columns[0].categorical.tolist() == codes
    new = type_like(table, pd.DataFrame({"x": [codes[0].lower(), "H7"]}))
    assert new.columns[0].categorical.tolist() == [codes[0], "H7"]


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", [bool, int, str])
def test_dummies_give_the_clean_column_and_keep_their_features(drop_first, dtype):
    clean = pd.DataFrame(
        {"home_city": RNG.choice(["a", "new_york", "c"], N), "home_type": RNG.choice([*"xyz"], N)}
    )
    flags = {"has_pool": RNG.random(N) < 0.3, "has_lift": RNG.random(N) < 0.3}
    frame = pd.get_dummies(clean, drop_first=drop_first).assign(**flags)
    table = type_table(frame.astype(dtype)).learn()
    dummies = [each for each in table.columns if each.kind == "dummies"]
    assert [each.label for each in dummies] == ["home_city", "home_type"]
    for each in dummies:
        assert (pd.factorize(each.categorical)[0] == pd.factorize(clean[each.label])[0]).all()
    if dtype is not str:
        assert table.feature_names.tolist() == frame.columns.tolist()
        np.testing.assert_array_equal(table.encoded(), frame)
        odd = type_like(table, frame.head(1) | True)
        assert odd.encoded().all() and odd.columns[0].categorical.isna().all()


def test_times_meet_at_midnight_and_places_at_the_date_line():
    before, after, noon = column(["23:50", "12:10 am", "12:00 PM"]).points
    assert np.linalg.norm(before - after) < 0.1 and noon == pytest.approx([-1, 0])
    frame = pd.DataFrame({"homeLng": ["179,9", "-179,9", ""], "n": 1, "homeLat": [10, 10, 5]})
    table = type_table(frame).learn()
    place = next(each for each in table.columns if each.kind == "place")
    assert place.names == ["homeLat", "homeLng"]
    assert np.linalg.norm(place.points[0] - place.points[1]) < 0.01
    assert np.isnan(place.points[2]).all()
    np.testing.assert_array_equal(type_like(table, frame).encoded(), table.encoded())
    with pytest.raises(ValueError, match=r"'homeLat' holds '95'.*degrees"):
        type_like(table, frame.assign(homeLat=95))


def test_a_place_needs_degrees_and_may_be_declared():
    assert type_table(pd.DataFrame({"lat": [120, 300], "long": [0, 1]})).columns[0].kind == "number"
    frame = pd.DataFrame({"y": [1.0, 2.0], "x": [3.0, 4.0]})
    assert type_table(frame, {"x": "place", "y": "place"}).columns[0].names == ["y", "x"]


@pytest.mark.parametrize(
    ("cells", "kind", "cause"),
    [
        (["a b", "c" * (MAX_CELL_LENGTH + 1)], None, "row 1.*limit is 1,000,000"),
        ([["a"] * (MAX_TAGS + 1)], None, "limit is 10,000 tags"),
        ([np.zeros(MAX_WIDTH + 1)], None, "limit is 65,536"),
        ([[0.5, 1.0], [0.5]], None, "row 1, where a vector of 2 numbers"),
        (["[0.5, 1]", "[2, 3]", "soon"], None, "'soon' at row 2"),
        ([[0.5, np.inf]], None, "infinity"),
        (["09:00", "10:30", "late"], None, "'late' at row 2, where a time"),
        ([1.0], "place", "place alone"),
        ([1.0], "txt", "kind of column 'x' must be one of"),
        ([["a"], ["b"]], "category", "nested"),
    ],
)
def test_limits_and_bad_cells_are_named(cells, kind, cause):
    with pytest.raises(ValueError, match=cause):
        column(cells, kind)


def test_declared_blanks_hold_in_every_kind_and_for_new_rows(tmp_path):
    frame = pd.DataFrame(
        {
            "number": [-999, 3, 4],
            "written": ["-999.0", "3.5", "Unknown"],
            "town": ["unknown", "a", "a"],
            "since": pd.to_datetime(["1900-01-01", "2020-01-01", "2021-01-01"]),
        }
    )
    table = type_frame(frame, missing=["-999", "unknown", "1900-01-01"]).learn()
    write_tree(tmp_path / "table.h5", table.to_tree())
    restored = TypedTable.from_tree(read_tree(tmp_path / "table.h5"), None)
    for each in table, type_like(restored, frame):
        assert np.isnan(each.encoded()).sum(axis=1).tolist() == [4, 0, 1]


@pytest.mark.parametrize("kind", ["text", "tags", "time", "place", "vector"])
def test_the_classifier_learns_from_each_kind_beside_useless_names(kind):
    rng, labels = np.random.default_rng(1), np.arange(N) % 2
    telling = {
        "text": {"x": [" ".join(rng.choice(WORDS[40 * y : 40 * y + 50], 30)) for y in labels]},
        "tags": {"x": [f"{HOBBIES[y]};{rng.choice(HOBBIES[2:])}" for y in labels]},
        "time": {"x": [f"{(12 * y + rng.integers(-3, 3)) % 24}:30" for y in labels]},
        "place": {"lat": rng.uniform(-50, 50, N), "lon": 180 * labels + rng.uniform(-50, 50, N)},
        "vector": {"x": list(rng.normal(size=(N, 20)) + 1.5 * labels[:, None])},
    }
    frame = pd.DataFrame({"name": LOOKS["names"][1], "noise": rng.normal(size=N), **telling[kind]})
    model = UM2LClassifier(n_metrics=1, random_state=0).fit(frame[:200], labels[:200])
    assert model.table_.columns[-1].kind == kind
    assert model.score(frame[200:], labels[200:]) > 0.95
    assert model.column_weights_.sum().idxmax() in telling[kind]
    assert "(" in model.explain([[0, 1]], values=True)["apart_in"][0]
