import errno
import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from um2l import UM2LClassifier, load_model
from um2l.files.hdf5 import read_tree, write_tree

QUICK = {"n_metrics": 2, "alpha": 0.01}


def mixed(X, index):
    frame = pd.DataFrame(X, index=index).add_prefix("a/b é ")
    return frame.assign(kind=np.where(X[:, 0] > 2, "<b>x</b>", None))


@pytest.mark.parametrize(
    "store",
    [
        np.asarray,
        sparse.csr_array,
        lambda X: mixed(X, [f"{i:03}" for i in range(90)]),
        lambda X: mixed(X, np.arange(90)[::-1] + 2**60),
        lambda X: mixed(X, pd.date_range("2020-01-01", periods=90)),
    ],
    ids=["array", "sparse", "text ids", "large ids", "dates as ids"],
)
def test_a_loaded_model_answers_alike(task, blobs, store, tmp_path, caplog):
    X, labels = store(blobs[0]), np.array(["x", "y", "z"])[blobs[1]]
    model = task.fit(X, labels, **QUICK)
    model.metadata_["a/b"] = {"score": 0.5}
    model.save(tmp_path / "model.h5")
    assert "holds your 90 items" in caplog.text
    loaded = load_model(tmp_path / "model.h5")
    np.testing.assert_array_equal(task.predict(loaded, X, labels), task.predict(model, X, labels))
    ids = np.arange(90) if model.item_ids_ is None else model.item_ids_.to_numpy()
    for ask in (
        lambda m: m.explain(ids.reshape(-1, 2), values=True),
        lambda m: m.neighbors_of(ids[:4]),
    ):
        pd.testing.assert_frame_equal(ask(loaded), ask(model), check_exact=True)
    assert vars(loaded).keys() == vars(model).keys()
    assert loaded.metadata_ == model.metadata_
    assert (loaded.alpha, loaded.objective_) == (0.01, model.objective_)


def test_without_items_no_id_is_in_the_file(task, blobs, tmp_path):
    frame = pd.DataFrame(blobs[0], index=[f"secret{i}" for i in range(90)])
    model = task.fit(frame, blobs[1], **QUICK)
    model.save(tmp_path / "model.h5", include_items=False)
    assert b"secret" not in (tmp_path / "model.h5").read_bytes()
    loaded, pair = load_model(tmp_path / "model.h5"), [["secret1", "secret2"]]
    assert loaded.pair_distance(pair, items=frame) == model.pair_distance(pair)
    with pytest.raises(ValueError, match="saved without its items"):
        loaded.kneighbors(frame)


@pytest.fixture
def saved(blobs, tmp_path):
    model = UM2LClassifier(**QUICK, random_state=0).fit(*blobs)
    model.save(tmp_path / "model.h5")
    return model, tmp_path / "model.h5"


def flip_a_stored_value(path):
    content = bytearray(path.read_bytes())
    content[content.index(read_tree(path)["fit"]["history"].tobytes())] ^= 1
    path.write_bytes(content)


def point_elsewhere(path):
    with h5py.File(path, "a") as file:
        file["extra"] = h5py.ExternalLink("other.h5", "/")


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda path: path.write_bytes(path.read_bytes()[:3000]), "truncated"),
        (lambda path: path.write_bytes(b""), "truncated"),
        (flip_a_stored_value, "damaged"),
        (point_elsewhere, "points outside"),
        (lambda path: path.write_bytes(pickle.dumps(print)), "not a um2l model"),
        (lambda path: write_tree(path, {"weights": np.ones(3)}), "not a um2l model"),
        (lambda path: write_tree(path, read_tree(path) | {"estimator": "os"}), "damaged"),
        (lambda path: write_tree(path, read_tree(path) | {"format_version": 3}), "newer um2l"),
    ],
)
def test_bad_files_say_what_they_are(saved, spoil, message):
    spoil(saved[1])
    with pytest.raises(ValueError, match=message):
        load_model(saved[1])


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_save_leaves_the_earlier_file_whole(saved, monkeypatch, failure):
    model, path = saved
    before, write = path.read_bytes(), Path.write_bytes

    def write_half(self, content):
        write(self, content[:1000])
        raise failure

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(type(failure)):
        model.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
