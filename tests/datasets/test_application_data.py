import zipfile

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from um2l.datasets.ego_networks import read_ego_network
from um2l.datasets.pictures import make_digit_pairs, read_pictures
from um2l.datasets.programmes import read_programmes


def written(folder, *texts):
    files = [folder / str(number) for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, "utf-8")
    return files


def test_an_ego_s_ids_become_positions(tmp_path):
    texts = "30 1 0\n10 0 0\n20 0 1\n", "20 30\n30 20\n", "circle0\t10\t20\ncircle1\t30\n"
    data = read_ego_network(written(tmp_path, *texts))
    assert data["profiles"].tolist() == [[1, 0], [0, 0], [0, 1]]
    assert data["friendships"].tolist() == [[0, 2]]
    assert data["circles"].tolist() == [[False, True, True], [True, False, False]]


def test_the_parts_of_a_session_make_one_class(tmp_path):
    sessions = ["Nets&nbsp;II (Vision)", "Bandits", "Nets (Text)", "Deep"]
    records = [f"Title\naddress\n{session}\nAbstract\n" for session in sessions]
    files = written(tmp_path, "\n".join(records[:3]), records[3])
    data = read_programmes(files, renamed={"Nets": "Deep"})
    assert [data["classes"][y] for y in data["y"]] == ["Deep", "Bandits", "Deep", "Deep"]
    assert data["texts"][0] == "Title. Abstract"


def test_pictures_follow_the_table_and_give_their_cells_moments(tmp_path):
    stripes = np.zeros((63, 84), np.uint8)
    stripes[:9, :6] = 200  # half of the first cell
    with zipfile.ZipFile(tmp_path / "pictures.zip", "w") as archive:
        for name, pixels in (("a.png", stripes * 0), ("b.png", stripes)):
            with archive.open(name, "w") as file:
                Image.fromarray(pixels).save(file, "png")
    [table] = written(tmp_path, "name,sea,trees\nb.png,1,1\na.png,0,1\n")
    data = read_pictures([table, tmp_path / "pictures.zip"])
    assert data["X"].shape == (2, 294)
    assert data["X"][0, [0, 3, 147, 150]] == pytest.approx([100, 0, 100, 0], abs=1)
    assert data["labels"].tolist() == [[True, True], [False, True]]
    assert [picture.any() for picture in data["pictures"]] == [True]


def test_a_digit_pair_is_labelled_with_the_digits_that_it_shows():
    data, digits = make_digit_pairs(60, random_state=100), load_digits()
    digit_of = {image.tobytes(): y for image, y in zip(digits.images, digits.target, strict=True)}
    pixels = data["X"].reshape(60, 8, 16)
    for picture, labels in zip(pixels, data["labels"], strict=True):
        shown = {digit_of[half.tobytes()] for half in np.hsplit(picture, 2)}
        assert shown == set(np.flatnonzero(labels))
    assert ((data["pictures"] < 255) == (pixels[data["labels"].sum(axis=1) > 1] > 0)).all()
